# Every source in KERNEL_SOURCES is compiled once for each instruction set.
KERNEL_SOURCES = dsp/kernels/vector.h
KERNEL_SOURCES += dsp/kernels/array.c dsp/kernels/array.h
KERNEL_SOURCES += dsp/kernels/givens.c dsp/kernels/givens.h dsp/kernels/layer.c dsp/kernels/layer.h
KERNEL_SOURCES += dsp/kernels/shared.h dsp/kernels/taps.c dsp/kernels/taps.h
KERNEL_SOURCES += dsp/kernels/bins.c dsp/kernels/bins.h dsp/kernels/signal.c dsp/kernels/signal.h
KERNEL_SOURCES += dsp/kernels/echo.c dsp/kernels/echo.h
KERNEL_SOURCES += dsp/kernels/kalman.c dsp/kernels/kalman.h dsp/kernels/spatial.c dsp/kernels/spatial.h
KERNEL_SOURCES += dsp/kernels/joint.c dsp/kernels/joint.h
KERNEL_SOURCES += dsp/kernels/features.c dsp/kernels/features.h dsp/kernels/elementary.h
KERNEL_SOURCES += dsp/kernels/recurrent.c dsp/kernels/recurrent.h
KERNEL_SOURCES += dsp/kernels/enhancer.c dsp/kernels/enhancer.h dsp/kernels/integers.h
KERNEL_CFLAGS = $(AM_CFLAGS) -ffp-contract=fast

libdsp_a_SOURCES += dsp/kernels/isa.c dsp/kernels/isa.h

KERNEL_ARCHIVES = libbaseline.a
libbaseline_a_SOURCES = $(KERNEL_SOURCES)
libbaseline_a_CFLAGS = $(KERNEL_CFLAGS) -DGJ_ISA_SUFFIX=baseline -DGJ_VECTOR_BYTES=16

if X86_64
KERNEL_ARCHIVES += libavx2.a libavx512.a
libavx2_a_SOURCES = $(KERNEL_SOURCES)
libavx2_a_CFLAGS = $(KERNEL_CFLAGS) -DGJ_ISA_SUFFIX=avx2 -DGJ_VECTOR_BYTES=32 -mavx2 -mfma
libavx512_a_SOURCES = $(KERNEL_SOURCES)
libavx512_a_CFLAGS = $(KERNEL_CFLAGS) -DGJ_ISA_SUFFIX=avx512 -DGJ_VECTOR_BYTES=64 \
	-mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni -mfma
endif

noinst_LIBRARIES += $(KERNEL_ARCHIVES)
