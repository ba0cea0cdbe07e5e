libdsp_a_SOURCES += \
	dsp/enhancer/enhancer.c dsp/enhancer/enhancer.h \
	dsp/enhancer/load.c \
	dsp/enhancer/network.c dsp/enhancer/network.h \
	dsp/enhancer/treble.c dsp/enhancer/treble.h \
	dsp/enhancer/zones.h

nodist_libdsp_a_SOURCES += enhancer-weights.c

enhancer-weights.c: dsp/enhancer/enhancer.weights dsp/embed.sh
	$(EMBED) $(srcdir)/dsp/enhancer/enhancer.weights dsp/enhancer/network.h gj_enhancer_weights \
		>$@.tmp && mv $@.tmp $@

CLEANFILES += enhancer-weights.c
EXTRA_DIST += dsp/enhancer/enhancer.weights
