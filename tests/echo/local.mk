ECHO_TESTS = \
	tests/echo/test_cancelling \
	tests/echo/test_convolver \
	tests/echo/test_feedback \
	tests/echo/test_kernels \
	tests/echo/test_late_feed \
	tests/echo/test_meter \
	tests/echo/test_safety
check_PROGRAMS += $(ECHO_TESTS)
TESTS += $(ECHO_TESTS)

check_LIBRARIES += libechocall.a
libechocall_a_SOURCES = tests/echo/call.c tests/echo/call.h
ECHO_TEST_LIBS = libechocall.a $(TEST_LIBS) $(LAB_LIBS) $(SNDFILE_LIBS)

tests_echo_test_cancelling_LDADD = $(ECHO_TEST_LIBS)
tests_echo_test_convolver_LDADD = $(ECHO_TEST_LIBS)
tests_echo_test_feedback_LDADD = $(ECHO_TEST_LIBS)
tests_echo_test_kernels_LDADD = $(ECHO_TEST_LIBS)
tests_echo_test_late_feed_LDADD = $(ECHO_TEST_LIBS)
tests_echo_test_meter_LDADD = $(ECHO_TEST_LIBS)
tests_echo_test_safety_LDADD = $(ECHO_TEST_LIBS)

.PHONY: check-long check-monitoring-long
check-long: check-monitoring-long
check-monitoring-long: tests/echo/test_late_feed
	tests/echo/test_late_feed 600
