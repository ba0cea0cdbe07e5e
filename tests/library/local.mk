LIBRARY_TESTS = tests/library/test_denormals tests/library/test_library
check_PROGRAMS += $(LIBRARY_TESTS) tests/library/fftw_neighbour
TESTS += $(LIBRARY_TESTS) tests/library/installed.test.js
EXTRA_DIST += tests/service/fresh-root.sh tests/library/installed.js tests/library/installed.test.js \
	tests/library/test_module.py
tests_library_test_denormals_LDADD = $(TEST_LIBS) -lm
tests_library_test_library_LDADD = $(TEST_LIBS) $(DSP_LIBS)
tests_library_fftw_neighbour_LDADD = $(FFTW_LIBS) -ldl
