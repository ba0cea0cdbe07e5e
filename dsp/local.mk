noinst_LIBRARIES += libdsp.a
libdsp_a_SOURCES =

include dsp/base/local.mk
include dsp/engine/local.mk
include dsp/kalman/local.mk
include dsp/stages/local.mk
include dsp/stages/echo/local.mk
include dsp/analysis/local.mk
include dsp/filters/local.mk
include dsp/kernels/local.mk
include dsp/parameters/local.mk
include dsp/interface/local.mk

DSP_LIBS = libdsp.a $(KERNEL_ARCHIVES) $(FFTW_LIBS) -lm
