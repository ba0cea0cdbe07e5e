libdsp_a_SOURCES += dsp/filters/filter.h
