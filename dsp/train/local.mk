libdsp_a_SOURCES += \
	dsp/train/lapack.c dsp/train/lapack.h \
	dsp/train/recording.h \
	dsp/train/train.c dsp/train/train.h \
	dsp/train/wiener.c
