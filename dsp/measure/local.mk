libdsp_a_SOURCES += \
	dsp/measure/bands.c dsp/measure/bands.h \
	dsp/measure/line_array.c dsp/measure/line_array.h \
	dsp/measure/meters.c dsp/measure/meters.h \
	dsp/measure/trial.c dsp/measure/trial.h
