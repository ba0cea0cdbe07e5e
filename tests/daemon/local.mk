TEST_EXTENSIONS = .js
JS_LOG_COMPILER = $(top_srcdir)/tests/support/run-js.sh
AM_TESTS_ENVIRONMENT = GJBEAM_BUILD='$(abs_top_builddir)'; export GJBEAM_BUILD;
EXTRA_DIST += \
	tests/support/daemon.js \
	tests/support/desktop.js \
	tests/support/jack.js \
	tests/support/osc.js \
	tests/support/processes.js \
	tests/support/rpc.js \
	tests/support/run-js.sh

check_PROGRAMS += tests/daemon/test_choice tests/daemon/test_config tests/daemon/test_strain
check_PROGRAMS += tests/daemon/probe tests/daemon/gjbeamd-faulty
tests_daemon_test_choice_SOURCES = tests/daemon/test_choice.c
tests_daemon_test_choice_LDADD = $(DAEMON_LIBS) $(TEST_LIBS)
tests_daemon_test_config_SOURCES = tests/daemon/test_config.c
tests_daemon_test_config_LDADD = $(DAEMON_LIBS) $(TEST_LIBS)
tests_daemon_test_strain_SOURCES = tests/daemon/test_strain.c
tests_daemon_test_strain_LDADD = $(DAEMON_LIBS) $(TEST_LIBS)
tests_daemon_probe_SOURCES = tests/daemon/probe.c
tests_daemon_probe_LDADD = $(JACK_LIBS) $(SNDFILE_LIBS)
tests_daemon_gjbeamd_faulty_SOURCES = daemon/main.c tests/daemon/faults.c
tests_daemon_gjbeamd_faulty_LDADD = $(DAEMON_LIBS)
tests_daemon_gjbeamd_faulty_LDFLAGS = $(AM_LDFLAGS) \
	-Wl,--wrap=jack_client_close,--wrap=jack_port_get_buffer,--wrap=sd_notify \
	-Wl,--wrap=fsync,--wrap=gj_file_read,--wrap=pread,--wrap=write \
	-Wl,--wrap=gj_driver_set,--wrap=gj_driver_process

DAEMON_JS_TESTS = \
	tests/daemon/arrays.test.js \
	tests/daemon/audio.test.js \
	tests/daemon/devices.test.js \
	tests/daemon/microphone.test.js \
	tests/daemon/mute.test.js \
	tests/daemon/options.test.js \
	tests/daemon/recording.test.js \
	tests/daemon/recovery.test.js \
	tests/daemon/speakers.test.js \
	tests/daemon/state.test.js \
	tests/daemon/upgrade.test.js \
	tests/daemon/wiring.test.js
TESTS += tests/daemon/test_choice tests/daemon/test_config tests/daemon/test_strain
TESTS += $(DAEMON_JS_TESTS)
EXTRA_DIST += $(DAEMON_JS_TESTS) tests/daemon/rig.js tests/daemon/state-0.1.0 \
	tests/daemon/state-0.2.0

DAEMON_TEST_TOOLS = gjbeamd gjbeam tests/daemon/probe tests/daemon/gjbeamd-faulty

# An array live against the file tool, 50 kills of each server, and 200 kills during saves.
check-long: check-daemon-long
check-daemon-long: $(DAEMON_TEST_TOOLS)
	for test in audio recovery state; do \
		GJBEAM_BUILD=$(abs_top_builddir) GJBEAM_LONG=1 node $(srcdir)/tests/daemon/$$test.test.js || exit; \
	done
.PHONY: check-daemon-long

EXTRA_DIST += tests/daemon/timing.js
bench-daemon: gjbeamd tests/daemon/probe
	$(AM_TESTS_ENVIRONMENT) node $(srcdir)/tests/daemon/timing.js
.PHONY: bench-daemon
