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

# The kernels' tests, compiled for 64-bit and 32-bit ARM and run under emulation.
ARM_FLAGS = -O2 -D_GNU_SOURCE -I$(abs_srcdir) -I$(abs_srcdir)/tests/filters/cross
ARM_KERNELS = $(addprefix $(abs_srcdir)/,$(filter %.c,$(KERNEL_SOURCES)))
ARM_FILES = $(addprefix $(abs_srcdir)/,dsp/kernels/isa.c dsp/base/arena.c tests/support/check.c)
EXTRA_DIST += tests/filters/cross/cmocka.h
check-arm:
	@set -e; for target in aarch64-linux-gnu arm-linux-gnueabihf; do \
		rm -rf arm-objects; mkdir -p arm-objects/baseline arm-objects/neon; \
		cc="$$target-gcc $(ARM_FLAGS)"; \
		(cd arm-objects/baseline && $$cc $(libbaseline_a_CFLAGS) -c $(ARM_KERNELS)); \
		test $$target = aarch64-linux-gnu || \
			(cd arm-objects/neon && $$cc $(NEON_CFLAGS) -c $(ARM_KERNELS)); \
		for test in $(abs_srcdir)/tests/*/test_*kernels.c; do \
			$$cc -static -o arm-objects/test $$test $(ARM_FILES) arm-objects/*/*.o -lm; \
			qemu-$${target%%-*} arm-objects/test; \
		done; \
	done; rm -r arm-objects
