libdsp_a_SOURCES += dsp/scene/demo.h
