AC_PREREQ([2.69])
AC_INIT([gjbeam], [0.1.0])
AC_CONFIG_SRCDIR([dsp/engine/engine.h])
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
AM_CONDITIONAL([CROSS_COMPILING], [test "$cross_compiling" = yes])

PKG_CHECK_MODULES([FFTW], [fftw3f])
PKG_CHECK_MODULES([LAPACKE], [lapacke blas])
PKG_CHECK_MODULES([SNDFILE], [sndfile])
PKG_CHECK_MODULES([JANSSON], [jansson])
PKG_CHECK_MODULES([LIBLO], [liblo])
PKG_CHECK_MODULES([JACK], [jack])
PKG_CHECK_MODULES([PIPEWIRE], [libpipewire-0.3])
PKG_CHECK_MODULES([LWS], [libwebsockets])
PKG_CHECK_MODULES([OPENSSL], [openssl])
PKG_CHECK_MODULES([SYSTEMD], [libsystemd])
PKG_CHECK_MODULES([INIH], [inih])
PKG_CHECK_MODULES([QRENCODE], [libqrencode])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [],
                  [AC_MSG_WARN([cmocka not found: make check will not build])])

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

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
