FILTER_TESTS = \
	tests/filters/test_adapter \
	tests/filters/test_kernels \
	tests/filters/test_models \
	tests/filters/test_regression \
	tests/filters/test_stability \
	tests/filters/test_train
FILTER_JS_TESTS = tests/filters/protection.test.js tests/filters/train.test.js
check_PROGRAMS += $(FILTER_TESTS)
TESTS += $(FILTER_TESTS) $(FILTER_JS_TESTS)
EXTRA_DIST += $(FILTER_JS_TESTS)

check_LIBRARIES += libfilterrig.a
libfilterrig_a_SOURCES = tests/filters/normal_equations.h tests/filters/rig.c tests/filters/rig.h
FILTER_TEST_LIBS = libfilterrig.a $(TEST_LIBS) liblab.a $(PROTOCOL_LIBS) $(SNDFILE_LIBS)

tests_filters_test_adapter_LDADD = $(FILTER_TEST_LIBS)
tests_filters_test_kernels_LDADD = $(FILTER_TEST_LIBS)
tests_filters_test_models_LDADD = $(FILTER_TEST_LIBS)
tests_filters_test_regression_LDADD = $(FILTER_TEST_LIBS)
tests_filters_test_stability_LDADD = $(FILTER_TEST_LIBS)
tests_filters_test_train_LDADD = $(FILTER_TEST_LIBS)

.PHONY: check-long check-rls-hour check-arm
check-long: check-rls-hour
check-rls-hour: tests/filters/test_stability
	tests/filters/test_stability 60

# The kernels' tests, compiled for NEON and run under emulation.
ARM_CC = aarch64-linux-gnu-gcc
ARM_RUN = qemu-aarch64
ARM_TESTS = $(wildcard $(srcdir)/tests/*/test_*kernels.c)
ARM_FILES = $(filter %.c,$(KERNEL_SOURCES)) dsp/kernels/isa.c dsp/base/arena.c tests/support/check.c
EXTRA_DIST += tests/filters/cross/cmocka.h
CLEANFILES += test-arm
check-arm:
	@set -e; for test in $(ARM_TESTS); do \
		$(ARM_CC) -O2 -static -D_GNU_SOURCE -I$(srcdir) -I$(srcdir)/tests/filters/cross \
			$(libbaseline_a_CFLAGS) -o test-arm $$test $(addprefix $(srcdir)/,$(ARM_FILES)) -lm; \
		$(ARM_RUN) ./test-arm; \
	done
