AC_PREREQ([2.69])
AC_INIT([gjbeam], [0.3.0])
AC_CONFIG_SRCDIR([dsp/gjbeam.h])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_CANONICAL_HOST
AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_SED
AC_SYS_LARGEFILE
PKG_PROG_PKG_CONFIG

AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])
AS_CASE([$host_cpu-$host_os], [arm*-*hf], [arm_32=yes], [arm_32=no])
AM_CONDITIONAL([ARM_32], [test "$arm_32" = yes])
AM_CONDITIONAL([CROSS_COMPILING], [test "$cross_compiling" = yes])

# Debian 12's versions are the oldest that are tested.
PKG_CHECK_MODULES([FFTW], [fftw3f >= 3.3.9])
PKG_CHECK_MODULES([LAPACKE], [lapacke >= 3.9 blas])
PKG_CHECK_MODULES([SNDFILE], [sndfile >= 1.1.0])
PKG_CHECK_MODULES([SOXR], [soxr >= 0.1.3])
PKG_CHECK_MODULES([EBUR128], [libebur128 >= 1.2.6])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.14])
PKG_CHECK_MODULES([LIBLO], [liblo >= 0.31])
PKG_CHECK_MODULES([JACK], [jack >= 0.125])
PKG_CHECK_MODULES([PIPEWIRE], [libpipewire-0.3 >= 0.3.65])
PKG_CHECK_MODULES([LWS], [libwebsockets >= 4.1])
PKG_CHECK_MODULES([OPENSSL], [openssl >= 3.0])
PKG_CHECK_MODULES([SYSTEMD], [libsystemd >= 249])
PKG_CHECK_MODULES([INIH], [inih >= 53])
PKG_CHECK_MODULES([QRENCODE], [libqrencode >= 4.0])
PKG_CHECK_MODULES([LV2], [lv2 >= 1.18])
PKG_CHECK_MODULES([CMOCKA], [cmocka >= 1.1.5], [],
                  [AC_MSG_WARN([cmocka 1.1.5 not found: make check will not build])])
AC_CHECK_HEADER([ladspa.h], [], [AC_MSG_ERROR([ladspa.h not found: install the LADSPA SDK])])
AC_CHECK_LIB([fftw3f_threads], [fftwf_make_planner_thread_safe], [:],
             [AC_MSG_ERROR([FFTW was built without --enable-threads])], [$FFTW_LIBS -lm -pthread])

# Some 32-bit processors leave 64-bit atomics to a library.
AC_MSG_CHECKING([for what 64-bit atomics need])
AC_LINK_IFELSE([AC_LANG_PROGRAM([_Atomic long long count;], [return (int)++count;])],
               [ATOMIC_LIBS=], [ATOMIC_LIBS=-latomic])
AC_MSG_RESULT([${ATOMIC_LIBS:-nothing}])
AC_SUBST([ATOMIC_LIBS])

AC_ARG_ENABLE([werror],
  [AS_HELP_STRING([--enable-werror], [strict warnings as errors, for development])])
# Clang warns of every `omp simd` loop that a sanitizer or -O0 keeps it from vectorising.
WARNING_CFLAGS="-Wall -Wextra -Wno-pass-failed"
AS_IF([test "$enable_werror" = yes], [
  WARNING_CFLAGS="$WARNING_CFLAGS -Werror -Wshadow -Wstrict-prototypes -Wmissing-prototypes"
  WARNING_CFLAGS="$WARNING_CFLAGS -Wformat=2 -Wundef -Wvla -Wwrite-strings -Wfloat-conversion"])
AC_SUBST([WARNING_CFLAGS])

AC_ARG_WITH([systemdsystemunitdir],
  [AS_HELP_STRING([--with-systemdsystemunitdir=DIR],
                  [where system units go @<:@PREFIX/lib/systemd/system@:>@])],
  [], [with_systemdsystemunitdir='${prefix}/lib/systemd/system'])
AC_SUBST([systemdsystemunitdir], [$with_systemdsystemunitdir])

AC_ARG_WITH([ladspadir],
  [AS_HELP_STRING([--with-ladspadir=DIR], [where the LADSPA plug-in goes @<:@LIBDIR/ladspa@:>@])],
  [], [with_ladspadir='${libdir}/ladspa'])
AC_SUBST([ladspadir], [$with_ladspadir])

AC_ARG_WITH([lv2dir],
  [AS_HELP_STRING([--with-lv2dir=DIR], [where the LV2 bundle goes @<:@LIBDIR/lv2@:>@])],
  [], [with_lv2dir='${libdir}/lv2'])
AC_SUBST([lv2dir], [$with_lv2dir])

AC_CONFIG_FILES([Makefile gjbeam.pc:dsp/interface/gjbeam.pc.in])
AC_OUTPUT
