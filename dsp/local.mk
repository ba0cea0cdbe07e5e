noinst_LIBRARIES += libdsp.a
libdsp_a_SOURCES = \
	dsp/analysis.c dsp/analysis.h \
	dsp/arena.c dsp/arena.h \
	dsp/canceller.c dsp/canceller.h \
	dsp/chain.c dsp/chain.h \
	dsp/clock.h \
	dsp/denormals.h \
	dsp/divisor.h \
	dsp/engine.c dsp/engine.h \
	dsp/error.c dsp/error.h \
	dsp/fade.c dsp/fade.h \
	dsp/fft.c dsp/fft.h \
	dsp/fir.c dsp/fir.h \
	dsp/grid.c dsp/grid.h \
	dsp/handover.c dsp/handover.h \
	dsp/history.c dsp/history.h \
	dsp/random.h \
	dsp/realtime.h \
	dsp/report.c dsp/report.h \
	dsp/ring.c dsp/ring.h \
	dsp/scalar.h \
	dsp/settings.c dsp/settings.h \
	dsp/switcher.c dsp/switcher.h \
	dsp/transform.c dsp/transform.h \
	dsp/front/inputs.c dsp/front/inputs.h \
	dsp/front/steer.c dsp/front/steer.h \
	dsp/protect/blocker.c dsp/protect/blocker.h \
	dsp/protect/direction.c dsp/protect/direction.h \
	dsp/protect/guard.c dsp/protect/guard.h \
	dsp/protect/leak.c dsp/protect/leak.h \
	dsp/protect/polarity.c dsp/protect/polarity.h \
	dsp/protect/spacing.c dsp/protect/spacing.h \
	dsp/protect/talker.c dsp/protect/talker.h \
	dsp/protect/tones.c dsp/protect/tones.h \
	dsp/protect/verdict.c dsp/protect/verdict.h \
	dsp/post/make_up.c dsp/post/make_up.h \
	dsp/post/minimum_phase.c dsp/post/minimum_phase.h \
	dsp/post/output.c dsp/post/output.h \
	dsp/post/postfilter.c dsp/post/postfilter.h \
	dsp/post/wiener.c dsp/post/wiener.h \
	dsp/watch/aimer.c dsp/watch/aimer.h \
	dsp/watch/bearing.c dsp/watch/bearing.h \
	dsp/watch/reporter.c dsp/watch/reporter.h

include dsp/kernels/local.mk
include dsp/filters/local.mk
include dsp/measure/local.mk
include dsp/scene/local.mk
include dsp/train/local.mk

DSP_LIBS = libdsp.a $(KERNEL_ARCHIVES) $(FFTW_LIBS) -lm
