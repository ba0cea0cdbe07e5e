SERVICE_TESTS = \
	tests/service/pair.test.js \
	tests/service/remote.test.js \
	tests/service/shipped.test.js \
	tests/service/systemd.test.js
TESTS += $(SERVICE_TESTS)
EXTRA_DIST += $(SERVICE_TESTS) \
	tests/service/container.js \
	tests/service/container.sh \
	tests/service/outcome.js \
	tests/service/packages.test.js

EXTRA_PROGRAMS += tests/service/test_endurance
tests_service_test_endurance_LDADD = $(TEST_LIBS) liblab.a $(PROTOCOL_LIBS) $(SNDFILE_LIBS)

.PHONY: check-long check-endurance check-packages
check-long: check-endurance check-packages

check-endurance: tests/service/test_endurance$(EXEEXT)
	$< 24

check-packages:
	$(JS_LOG_COMPILER) $(srcdir)/tests/service/packages.test.js
