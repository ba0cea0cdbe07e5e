libdsp_a_SOURCES += \
	dsp/analysis/analysis.c dsp/analysis/analysis.h \
	dsp/analysis/array/array.c dsp/analysis/array/array.h \
	dsp/analysis/array/baselines.c dsp/analysis/array/baselines.h \
	dsp/analysis/array/health.c dsp/analysis/array/health.h \
	dsp/analysis/calibration.h \
	dsp/analysis/evidence.h \
	dsp/analysis/framer.c dsp/analysis/framer.h \
	dsp/analysis/front/front.c dsp/analysis/front/front.h \
	dsp/analysis/front/presence.c dsp/analysis/front/presence.h \
	dsp/analysis/front/tones.c dsp/analysis/front/tones.h \
	dsp/analysis/front/wiener.c dsp/analysis/front/wiener.h \
	dsp/analysis/gcc_phat.c dsp/analysis/gcc_phat.h \
	dsp/analysis/localiser.c dsp/analysis/localiser.h \
	dsp/analysis/make_up.c dsp/analysis/make_up.h \
	dsp/analysis/pair.c dsp/analysis/pair.h \
	dsp/analysis/pair_report.h \
	dsp/analysis/reports/directions.c dsp/analysis/reports/directions.h \
	dsp/analysis/reports/gain_meter.c dsp/analysis/reports/gain_meter.h \
	dsp/analysis/reports/report.c dsp/analysis/reports/report.h \
	dsp/analysis/rtf.c dsp/analysis/rtf.h \
	dsp/analysis/signals.h \
	dsp/analysis/spacing.c dsp/analysis/spacing.h \
	dsp/analysis/tracker.c dsp/analysis/tracker.h \
	dsp/analysis/voice/features.c dsp/analysis/voice/features.h \
	dsp/analysis/voice/network.c dsp/analysis/voice/network.h \
	dsp/analysis/voice/voice.c dsp/analysis/voice/voice.h

NETWORK_WEIGHTS = dsp/analysis/voice/network.weights
nodist_libdsp_a_SOURCES += network-weights.c

network-weights.c: $(NETWORK_WEIGHTS) dsp/embed.sh
	$(EMBED) $(srcdir)/$(NETWORK_WEIGHTS) dsp/analysis/voice/network.h gj_network_weights \
		>$@.tmp && mv $@.tmp $@

CLEANFILES += network-weights.c
EXTRA_DIST += $(NETWORK_WEIGHTS)
