libdsp_a_SOURCES += dsp/measure/bands.h dsp/measure/meters.h
