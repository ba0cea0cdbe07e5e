check_PROGRAMS += tests/plugin/test_plugin
TESTS += tests/plugin/test_plugin tests/plugin/hosts.test.js
EXTRA_DIST += tests/plugin/hosts.test.js
tests_plugin_test_plugin_SOURCES = tests/plugin/test_plugin.c plugin/ladspa.c $(PLUGIN_COMMON)
tests_plugin_test_plugin_LDADD = $(TEST_LIBS) $(DSP_LIBS)
tests_plugin_test_plugin_LDFLAGS = $(AM_LDFLAGS) \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=aligned_alloc,--wrap=free,--wrap=pthread_mutex_lock
