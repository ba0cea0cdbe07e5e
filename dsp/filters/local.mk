libdsp_a_SOURCES += dsp/filters/filter.h
libdsp_a_SOURCES += dsp/filters/spectral.c dsp/filters/sum.c dsp/filters/table.c
