# Each plug-in holds its own copy of the library, so that it loads from wherever it is put.
PLUGIN_COMMON = plugin/plugin.c plugin/plugin.h plugin/ports.c plugin/ports.h
PLUGIN_LINKING = $(SHARED_LINKING) -Wl,--version-script=$(srcdir)/plugin/exports.map
plugin/%.o: AM_CFLAGS += $(SHARED_COMPILING)

ladspa_PROGRAMS = plugin/gjbeam.so
plugin_gjbeam_so_SOURCES = plugin/ladspa.c $(PLUGIN_COMMON)
plugin_gjbeam_so_LDADD = $(DSP_LIBS)
plugin_gjbeam_so_LDFLAGS = $(PLUGIN_LINKING)

# The bundle is described by a program, which a cross build cannot run.
if !CROSS_COMPILING
bundledir = $(lv2dir)/gjbeam.lv2
bundle_PROGRAMS = plugin/gjbeam.lv2/gjbeam.so
bundle_DATA = plugin/gjbeam.lv2/manifest.ttl plugin/gjbeam.lv2/gjbeam.ttl
plugin_gjbeam_lv2_gjbeam_so_SOURCES = plugin/lv2.c $(PLUGIN_COMMON)
plugin_gjbeam_lv2_gjbeam_so_LDADD = $(DSP_LIBS)
plugin_gjbeam_lv2_gjbeam_so_LDFLAGS = $(PLUGIN_LINKING)

noinst_PROGRAMS += plugin/describe_lv2
plugin_describe_lv2_SOURCES = plugin/describe_lv2.c plugin/ports.c plugin/ports.h
plugin_describe_lv2_LDADD = $(DSP_LIBS)
endif

plugin/gjbeam.lv2/%.ttl: plugin/describe_lv2$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $< $* >$@.tmp && mv $@.tmp $@

PLUGIN_FILL = $(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(SED) 's|@ladspadir[@]|$(ladspadir)|; s|@pkgdatadir[@]|$(pkgdatadir)|' $< >$@

pkgdata_DATA = plugin/gjbeam-alsa.conf plugin/gjbeam-pipewire.conf plugin/gjbeam-pipewire-speakers.conf
plugin/gjbeam-%.conf: plugin/%.conf.in Makefile
	$(PLUGIN_FILL)

bin_SCRIPTS = plugin/gjbeam-pipewire
plugin/gjbeam-pipewire: plugin/gjbeam-pipewire.in Makefile
	$(PLUGIN_FILL) && chmod +x $@

CLEANFILES += $(bundle_DATA) $(pkgdata_DATA) plugin/gjbeam-pipewire
EXTRA_DIST += plugin/alsa.conf.in plugin/pipewire.conf.in plugin/pipewire-speakers.conf.in \
	plugin/gjbeam-pipewire.in plugin/exports.map
