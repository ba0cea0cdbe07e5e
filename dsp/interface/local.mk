libdsp_a_SOURCES += \
	dsp/interface/calibration_text.c dsp/interface/calibration_text.h \
	dsp/interface/driver.c dsp/interface/driver.h \
	dsp/interface/gjbeam.c dsp/interface/instance.h \
	dsp/interface/meter_figures.h dsp/interface/queries.c

include_HEADERS = dsp/gjbeam.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = gjbeam.pc

# The same objects as the programs have. To automake, a shared object is a program that is linked
# with SHARED_LINKING. The first number rises when a change to gjbeam.h breaks its users' binaries.
SONAME = libgjbeam.so.0
execlibdir = $(libdir)
execlib_PROGRAMS = libgjbeam.so.0.0.0
libgjbeam_so_0_0_0_SOURCES =
libgjbeam_so_0_0_0_LDADD = $(DSP_LIBS)
libgjbeam_so_0_0_0_LDFLAGS = $(SHARED_LINKING) -Wl,-soname,$(SONAME) \
	-Wl,--undefined=gjbeam_create,--undefined=gjbeam_describe \
	-Wl,--version-script=$(srcdir)/dsp/interface/exports.map
EXTRA_DIST += dsp/interface/exports.map

# The Python module goes where the system's Python looks under this prefix. Without a Python, as in
# a package build, it goes where Debian's would.
PYTHON = /usr/bin/python3
pythondir = $(shell $(PYTHON) $(srcdir)/dsp/interface/python_folder.py '$(prefix)' 2>/dev/null || \
	echo '$(prefix)/lib/python3/dist-packages')
dist_python_DATA = dsp/interface/gjbeam.py
EXTRA_DIST += dsp/interface/python_folder.py

install-exec-hook:
	ln -sf $(execlib_PROGRAMS) '$(DESTDIR)$(libdir)/$(SONAME)'
	ln -sf $(SONAME) '$(DESTDIR)$(libdir)/libgjbeam.so'
	test -n '$(DESTDIR)' || test "$$(id -u)" != 0 || PATH="$$PATH:/sbin" ldconfig

uninstall-hook:
	rm -f '$(DESTDIR)$(libdir)/$(SONAME)' '$(DESTDIR)$(libdir)/libgjbeam.so'
