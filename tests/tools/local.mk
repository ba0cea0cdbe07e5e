TOOLS_TESTS = \
	tests/tools/test_array_kernels \
	tests/tools/test_demo \
	tests/tools/test_diagnosis \
	tests/tools/test_meters \
	tests/tools/test_scene
tests_tools_test_array_kernels_LDADD = $(TEST_LIBS) $(LAB_LIBS)
tests_tools_test_demo_LDADD = $(TEST_LIBS) $(LAB_LIBS) $(SNDFILE_LIBS)
tests_tools_test_diagnosis_LDADD = $(TEST_LIBS) $(LAB_LIBS)
tests_tools_test_meters_LDADD = $(TEST_LIBS) $(LAB_LIBS)
tests_tools_test_scene_LDADD = $(TEST_LIBS) $(LAB_LIBS) $(SNDFILE_LIBS)

TOOLS_JS_TESTS = \
	tests/tools/arrays.test.js \
	tests/tools/assistants.test.js \
	tests/tools/checks.test.js \
	tests/tools/files.test.js \
	tests/tools/finishing.test.js \
	tests/tools/measure.test.js \
	tests/tools/papers.test.js \
	tests/tools/pattern.test.js \
	tests/tools/process.test.js \
	tests/tools/simulate.test.js \
	tests/tools/speakers.test.js \
	tests/tools/usage.test.js \
	tests/tools/videos.test.js

check_PROGRAMS += $(TOOLS_TESTS)
TESTS += $(TOOLS_TESTS) $(TOOLS_JS_TESTS)
EXTRA_DIST += $(TOOLS_JS_TESTS) tests/tools/huge.test.js tests/tools/media.js tests/tools/tool.js

.PHONY: check-long check-tools-long
check-long: check-tools-long
check-tools-long: gjbeam$(EXEEXT)
	GJBEAM_BUILD=. node $(srcdir)/tests/tools/huge.test.js
	GJBEAM_BUILD=. GJBEAM_LONG=1 node $(srcdir)/tests/tools/papers.test.js
