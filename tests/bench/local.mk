
# The peers are linked into this program alone, and only `make bench` builds it.
EXTRA_PROGRAMS += bench-speed
bench_speed_SOURCES = \
	tests/bench/library.c tests/bench/library.h \
	tests/bench/measure.c tests/bench/measure.h \
	tests/bench/ours.c tests/bench/ours.h \
	tests/bench/peers.c tests/bench/peers.h \
	tests/bench/speed.c \
	tests/echo/call.c tests/echo/call.h
bench_speed_LDADD = bench-webrtc.o liblab.a $(PROTOCOL_LIBS) $(SNDFILE_LIBS) \
	-lliquid -lwebrtc_audio_processing -lstdc++
EXTRA_DIST += tests/bench/webrtc.cc
CLEANFILES += bench-webrtc.o

# By hand, so that nothing else needs a C++ compiler.
bench-webrtc.o: tests/bench/webrtc.cc tests/bench/peers.h
	$(AM_V_GEN)c++ -O2 -I$(top_srcdir) $$($(PKG_CONFIG) --cflags webrtc-audio-processing) -c -o $@ $<

.PHONY: bench bench-engine
bench: bench-engine
bench-engine: bench-speed gjbeam
	./bench-speed $(SECTIONS)
	@if grep -qw avx512vl /proc/cpuinfo; then GJBEAM_ISA=avx2 ./bench-speed $(SECTIONS); fi

EXTRA_PROGRAMS += tests/bench/control_load
tests_bench_control_load_LDADD = $(PROTOCOL_LIBS) $(JACK_LIBS)
EXTRA_DIST += tests/bench/control.js

.PHONY: bench-control
bench-control: gjbeamd tests/bench/control_load
	$(AM_TESTS_ENVIRONMENT) node $(srcdir)/tests/bench/control.js

EXTRA_DIST += tests/bench/commands.sh
.PHONY: bench-commands
bench: bench-commands
bench-commands: all
	$(srcdir)/tests/bench/commands.sh ./gjbeam
