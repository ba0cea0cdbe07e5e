TEST_EXTENSIONS = .js
JS_LOG_COMPILER = $(top_srcdir)/tests/support/run-js.sh
AM_TESTS_ENVIRONMENT = GJBEAM_BUILD='$(abs_top_builddir)'; export GJBEAM_BUILD;
EXTRA_DIST += \
	tests/support/daemon.js \
	tests/support/jack.js \
	tests/support/osc.js \
	tests/support/processes.js \
	tests/support/rpc.js \
	tests/support/run-js.sh
