ENGINE_TESTS = \
	tests/engine/test_array_texts \
	tests/engine/test_arrays \
	tests/engine/test_controls \
	tests/engine/test_enhancer \
	tests/engine/test_enhancer_kernels \
	tests/engine/test_faults \
	tests/engine/test_handover \
	tests/engine/test_kernels \
	tests/engine/test_leveller \
	tests/engine/test_meter \
	tests/engine/test_tracker \
	tests/engine/test_pair \
	tests/engine/test_network \
	tests/engine/test_analysis_kernels \
	tests/engine/test_path \
	tests/engine/test_realtime \
	tests/engine/test_rooms
check_PROGRAMS += $(ENGINE_TESTS)
TESTS += $(ENGINE_TESTS)
EXTRA_DIST += tests/engine/score-suites.sh tests/engine/network.outputs \
	tests/engine/enhancer.outputs

check_LIBRARIES += libenginerig.a
libenginerig_a_SOURCES = \
	tests/engine/rig.c tests/engine/rig.h \
	tests/engine/shuffle.c tests/engine/shuffle.h
ENGINE_TEST_LIBS = libenginerig.a $(TEST_LIBS) $(LAB_LIBS) $(SNDFILE_LIBS)

tests_engine_test_array_texts_LDADD = $(ENGINE_TEST_LIBS)
tests_engine_test_arrays_LDADD = $(ENGINE_TEST_LIBS)
tests_engine_test_controls_LDADD = $(ENGINE_TEST_LIBS)
tests_engine_test_enhancer_LDADD = $(ENGINE_TEST_LIBS)
tests_engine_test_enhancer_kernels_LDADD = $(ENGINE_TEST_LIBS)
tests_engine_test_faults_LDADD = $(ENGINE_TEST_LIBS)
tests_engine_test_handover_LDADD = $(ENGINE_TEST_LIBS)
tests_engine_test_kernels_LDADD = $(ENGINE_TEST_LIBS)
tests_engine_test_leveller_LDADD = $(ENGINE_TEST_LIBS) $(EBUR128_LIBS)
tests_engine_test_meter_LDADD = $(ENGINE_TEST_LIBS)
tests_engine_test_path_LDADD = $(ENGINE_TEST_LIBS)
tests_engine_test_realtime_LDADD = $(ENGINE_TEST_LIBS) -ldl
tests_engine_test_rooms_LDADD = $(ENGINE_TEST_LIBS)
tests_engine_test_tracker_LDADD = $(ENGINE_TEST_LIBS)
tests_engine_test_pair_LDADD = $(ENGINE_TEST_LIBS)
tests_engine_test_network_LDADD = $(ENGINE_TEST_LIBS)
tests_engine_test_analysis_kernels_LDADD = $(ENGINE_TEST_LIBS)

.PHONY: check-noise-hour
check-long: check-noise-hour
check-noise-hour: tests/engine/test_rooms
	tests/engine/test_rooms 60
