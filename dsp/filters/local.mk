libdsp_a_SOURCES += dsp/filters/filter.h
libdsp_a_SOURCES += dsp/filters/spectral.c dsp/filters/sum.c dsp/filters/table.c
libdsp_a_SOURCES += dsp/filters/load.h dsp/filters/weights.h dsp/train/train.h
