noinst_LIBRARIES += libdsp.a
libdsp_a_SOURCES = \
	dsp/arena.c dsp/arena.h \
	dsp/canceller.c dsp/canceller.h \
	dsp/engine.c dsp/engine.h \
	dsp/error.c dsp/error.h \
	dsp/fft.c dsp/fft.h \
	dsp/history.c dsp/history.h \
	dsp/random.h \
	dsp/realtime.h \
	dsp/report.c dsp/report.h \
	dsp/ring.c dsp/ring.h \
	dsp/settings.c dsp/settings.h

include dsp/kernels/local.mk
include dsp/filters/local.mk
include dsp/measure/local.mk
include dsp/scene/local.mk
include dsp/train/local.mk

DSP_LIBS = libdsp.a $(KERNEL_ARCHIVES) $(FFTW_LIBS) -lm
