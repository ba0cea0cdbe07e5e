libdsp_a_SOURCES += \
	dsp/measure/bands.c dsp/measure/bands.h \
	dsp/measure/meters.c dsp/measure/meters.h
