noinst_LIBRARIES += libdsp.a
libdsp_a_SOURCES =
nodist_libdsp_a_SOURCES =

EMBED = $(AM_V_GEN)$(SHELL) $(srcdir)/dsp/embed.sh
EXTRA_DIST += dsp/embed.sh

include dsp/base/local.mk
include dsp/engine/local.mk
include dsp/kalman/local.mk
include dsp/enhancer/local.mk
include dsp/stages/local.mk
include dsp/stages/echo/local.mk
include dsp/analysis/local.mk
include dsp/filters/local.mk
include dsp/kernels/local.mk
include dsp/kernels/arm.mk
include dsp/parameters/local.mk
include dsp/interface/local.mk

DSP_LIBS = libdsp.a $(KERNEL_ARCHIVES) -lfftw3f_threads $(FFTW_LIBS) $(ATOMIC_LIBS) -lm

# One set of objects serves the programs, the library and the plug-ins. With hidden symbols, calls
# between them cost no more than in a program.
SHARED_COMPILING = -fPIC -fvisibility=hidden
dsp/%.o: AM_CFLAGS += $(SHARED_COMPILING)

# Never unloaded, since FFTW keeps a pointer into a library that we load: see base/fft.c.
SHARED_LINKING = $(AM_LDFLAGS) -shared -Wl,-z,nodelete
