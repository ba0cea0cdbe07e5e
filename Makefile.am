# One build for the whole tree. Each folder lists its own files in a local.mk.

AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir) -I$(top_builddir) \
	$(FFTW_CFLAGS) $(LAPACKE_CFLAGS) $(SNDFILE_CFLAGS) $(JANSSON_CFLAGS) $(LIBLO_CFLAGS) \
	$(JACK_CFLAGS) $(LWS_CFLAGS) $(SYSTEMD_CFLAGS) $(INIH_CFLAGS) $(QRENCODE_CFLAGS) \
	$(OPENSSL_CFLAGS) $(PIPEWIRE_CFLAGS:-I%=-isystem%) $(LV2_CFLAGS) $(CMOCKA_CFLAGS) \
	$(SOXR_CFLAGS) $(EBUR128_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread -fopenmp-simd -fno-math-errno -fno-trapping-math $(WARNING_CFLAGS)
AM_LDFLAGS = -Wl,--as-needed
ARFLAGS = cr

bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
noinst_LIBRARIES =
TESTS =
BUILT_SOURCES =
CLEANFILES = $(EXTRA_PROGRAMS)
EXTRA_DIST = COPYING quickstart

include dsp/local.mk
include plugin/local.mk
include lab/local.mk
include protocol/local.mk
include web/local.mk
include daemon/local.mk
include cli/local.mk
include systemd/local.mk
include man/local.mk
include docs/local.mk
include debian/local.mk
include tests/local.mk
