libdsp_a_SOURCES += \
	dsp/base/arena.c dsp/base/arena.h \
	dsp/base/bands.c dsp/base/bands.h \
	dsp/base/biquad.h \
	dsp/base/buffers.h \
	dsp/base/clock.h \
	dsp/base/compass.c dsp/base/compass.h \
	dsp/base/cues.h \
	dsp/base/delays.c dsp/base/delays.h \
	dsp/base/denormals.h \
	dsp/base/divisor.h \
	dsp/base/error.c dsp/base/error.h \
	dsp/base/fade.c dsp/base/fade.h \
	dsp/base/fft.c dsp/base/fft.h \
	dsp/base/filterbank.c dsp/base/filterbank.h \
	dsp/base/fir.c dsp/base/fir.h \
	dsp/base/geometry.c dsp/base/geometry.h \
	dsp/base/grid.c dsp/base/grid.h \
	dsp/base/history.c dsp/base/history.h \
	dsp/base/mixing.c dsp/base/mixing.h \
	dsp/base/observation.h \
	dsp/base/random.h \
	dsp/base/realtime.h \
	dsp/base/ring.c dsp/base/ring.h \
	dsp/base/scalar.h \
	dsp/base/settings.c dsp/base/settings.h \
	dsp/base/transform.c dsp/base/transform.h \
	dsp/base/weights_reader.c dsp/base/weights_reader.h
