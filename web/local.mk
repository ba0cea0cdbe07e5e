# The page, as a C table in libweb.a.

PAGE_FILES = \
	web/audio/howl.js \
	web/audio/player.js \
	web/connection.js \
	web/controls/compare.js \
	web/controls/drag.js \
	web/controls/fader.js \
	web/controls/field.js \
	web/controls/panel.js \
	web/controls/picker.js \
	web/controls/scale.js \
	web/dom.js \
	web/events.js \
	web/format.js \
	web/icon.svg \
	web/index.html \
	web/main.js \
	web/messages.js \
	web/meters/bands.js \
	web/meters/calm.js \
	web/meters/levels.js \
	web/meters/polar.js \
	web/meters/readings.js \
	web/meters/trace.js \
	web/settings.js \
	web/style/base.css \
	web/style/controls.css \
	web/style/meters.css \
	web/tokens.js \
	web/views/aim.js \
	web/views/beam.js \
	web/views/checks.js \
	web/views/header.js \
	web/views/listen.js \
	web/views/live.js \
	web/views/pairing.js \
	web/views/presets.js \
	web/views/recordings.js \
	web/views/scene.js \
	web/views/setup.js \
	web/views/tune.js \
	web/views/wiring.js

noinst_LIBRARIES += libweb.a
libweb_a_SOURCES = web/assets.h
nodist_libweb_a_SOURCES = web-assets.c

web-assets.c: web/embed.sh web/local.mk $(PAGE_FILES)
	$(AM_V_GEN)$(SHELL) $(srcdir)/web/embed.sh $(srcdir) $(PAGE_FILES) >$@.tmp && mv $@.tmp $@

CLEANFILES += web-assets.c
EXTRA_DIST += $(PAGE_FILES) web/embed.sh web/types.d.ts \
	eslint.config.js package.json package-lock.json tsconfig.json
