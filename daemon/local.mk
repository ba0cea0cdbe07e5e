include daemon/net/local.mk

noinst_LIBRARIES += libdaemon.a
libdaemon_a_SOURCES = \
	daemon/answers.c daemon/answers.h \
	daemon/audio/builder.c daemon/audio/builder.h \
	daemon/audio/monitor.c daemon/audio/monitor.h \
	daemon/audio/pipeline.c daemon/audio/pipeline.h \
	daemon/audio/recorder.c daemon/audio/recorder.h \
	daemon/audio/strain.c daemon/audio/strain.h \
	daemon/audio/tuner.c daemon/audio/tuner.h \
	daemon/autostart.c daemon/autostart.h \
	daemon/checks.c daemon/checks.h \
	daemon/config/command_line.c daemon/config/command_line.h \
	daemon/config/config.c daemon/config/config.h \
	daemon/config/options.c daemon/config/options.h \
	daemon/config/overrides.c daemon/config/overrides.h \
	daemon/config/reload.c daemon/config/reload.h \
	daemon/daemon.c daemon/daemon.h \
	daemon/jack/backend.c daemon/jack/backend.h \
	daemon/jack/client.c daemon/jack/client.h \
	daemon/jack/errand.c daemon/jack/errand.h \
	daemon/jack/graph.c daemon/jack/graph.h \
	daemon/jack/library.c daemon/jack/library.h \
	daemon/jack/links.c daemon/jack/links.h \
	daemon/jack/microphone.c daemon/jack/microphone.h \
	daemon/jack/patchbay.c daemon/jack/patchbay.h \
	daemon/jack/registry.c daemon/jack/registry.h \
	daemon/jack/routing.c daemon/jack/routing.h \
	daemon/log.c daemon/log.h \
	daemon/relaunch.c daemon/relaunch.h \
	daemon/rewire.c daemon/rewire.h \
	daemon/state/listing.c daemon/state/listing.h \
	daemon/state/mute_mark.c daemon/state/mute_mark.h \
	daemon/state/pairing.c daemon/state/pairing.h \
	daemon/state/recording.c daemon/state/recording.h \
	daemon/state/state.c daemon/state/state.h \
	daemon/state/store.c daemon/state/store.h \
	daemon/status.c daemon/status.h \
	daemon/wiring/choice.c daemon/wiring/choice.h \
	daemon/wiring/layout.c daemon/wiring/layout.h \
	daemon/wiring/survey.c daemon/wiring/survey.h \
	daemon/wiring/wiring.c daemon/wiring/wiring.h \
	daemon/worker.c daemon/worker.h

DAEMON_LIBS = libdaemon.a $(NET_LIBS) liblab.a $(PROTOCOL_LIBS) \
	$(JACK_LIBS) $(PIPEWIRE_LIBS) $(SNDFILE_LIBS) $(SYSTEMD_LIBS) $(INIH_LIBS)

bin_PROGRAMS += gjbeamd
gjbeamd_SOURCES = daemon/main.c
gjbeamd_LDADD = $(DAEMON_LIBS)
