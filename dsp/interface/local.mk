libdsp_a_SOURCES += dsp/interface/driver.c dsp/interface/driver.h
