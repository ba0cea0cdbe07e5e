# libFuzzer targets. `make check-fuzz` builds them with clang in fuzz/, and runs each for
# FUZZ_SECONDS. An input that fails is left in fuzz/build/, to be given to its target again.
FUZZ_SECONDS = 300
FUZZ_CFLAGS = -O1 -g -Wno-pass-failed \
	-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
FUZZ_TARGETS = \
	tests/fuzz/config tests/fuzz/files tests/fuzz/library tests/fuzz/osc tests/fuzz/pattern \
	tests/fuzz/rpc tests/fuzz/state tests/fuzz/weights
FUZZ_LIBS = libfakeprovider.a $(DAEMON_LIBS)
$(FUZZ_TARGETS): AM_LDFLAGS += -fsanitize=fuzzer

EXTRA_PROGRAMS += $(FUZZ_TARGETS)
tests_fuzz_config_LDADD = $(FUZZ_LIBS)
tests_fuzz_files_SOURCES = tests/fuzz/files.c $(FILE_SOURCES) cli/help.c cli/options.c
tests_fuzz_files_LDADD = $(gjbeam_LDADD)
tests_fuzz_library_LDADD = $(FUZZ_LIBS)
tests_fuzz_osc_LDADD = $(FUZZ_LIBS)
tests_fuzz_pattern_LDADD = $(FUZZ_LIBS)
tests_fuzz_rpc_LDADD = $(FUZZ_LIBS)
tests_fuzz_state_LDADD = $(FUZZ_LIBS)
tests_fuzz_weights_LDADD = $(FUZZ_LIBS)
EXTRA_DIST += tests/fuzz/fuzz.h tests/fuzz/seeds.sh

.PHONY: check-fuzz run-fuzz replay-fuzz fuzz-seeds
check-long: check-fuzz

# From a copy of the sources, since a tree that is configured in place allows no second build.
check-fuzz:
	$(MKDIR_P) fuzz/build && $(MAKE) distdir distdir=fuzz/source
	cd fuzz/build && ../source/configure --quiet CC=clang CFLAGS='$(FUZZ_CFLAGS)'
	$(MAKE) -C fuzz/build run-fuzz

fuzz-seeds:
	$(srcdir)/tests/fuzz/seeds.sh corpus

run-fuzz: $(FUZZ_TARGETS) fuzz-seeds
	for target in $(notdir $(FUZZ_TARGETS)); do \
		tests/fuzz/$$target -max_total_time=$(FUZZ_SECONDS) -timeout=10 -max_len=10000 \
			-artifact_prefix=$$target- -verbosity=0 -print_final_stats=1 corpus/$$target || exit; \
	done

# In any clang build with sanitizers: runs the seeds alone, so that the targets keep working.
replay-fuzz: $(FUZZ_TARGETS) fuzz-seeds
	for target in $(notdir $(FUZZ_TARGETS)); do tests/fuzz/$$target corpus/$$target/* || exit; done

distclean-local:
	rm -rf fuzz corpus
