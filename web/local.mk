# The page, as a C table in libweb.a.

PAGE_FILES = \
	web/index.html

noinst_LIBRARIES += libweb.a
libweb_a_SOURCES = web/assets.h
nodist_libweb_a_SOURCES = web-assets.c

web-assets.c: web/embed.sh web/local.mk $(PAGE_FILES)
	$(AM_V_GEN)$(SHELL) $(srcdir)/web/embed.sh $(srcdir) $(PAGE_FILES) >$@.tmp && mv $@.tmp $@

CLEANFILES += web-assets.c
EXTRA_DIST += $(PAGE_FILES) web/embed.sh web/types.d.ts \
	eslint.config.js package.json package-lock.json tsconfig.json
