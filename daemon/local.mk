include daemon/net/local.mk

noinst_LIBRARIES += libdaemon.a
libdaemon_a_SOURCES = \
	daemon/builder.c daemon/builder.h \
	daemon/checks.c daemon/checks.h \
	daemon/client.c daemon/client.h \
	daemon/command_line.c daemon/command_line.h \
	daemon/config.c daemon/config.h \
	daemon/connection.c daemon/connection.h \
	daemon/daemon.c daemon/daemon.h \
	daemon/graph.c daemon/graph.h \
	daemon/host.c daemon/host.h \
	daemon/listing.c daemon/listing.h \
	daemon/log.c daemon/log.h \
	daemon/monitor.c daemon/monitor.h \
	daemon/options.c daemon/options.h \
	daemon/overrides.c daemon/overrides.h \
	daemon/pairing.c daemon/pairing.h \
	daemon/patchbay.c daemon/patchbay.h \
	daemon/pipeline.c daemon/pipeline.h \
	daemon/recorder.c daemon/recorder.h \
	daemon/recording.c daemon/recording.h \
	daemon/relaunch.c daemon/relaunch.h \
	daemon/reload.c daemon/reload.h \
	daemon/state.c daemon/state.h \
	daemon/status.c daemon/status.h \
	daemon/store.c daemon/store.h \
	daemon/tuner.c daemon/tuner.h \
	daemon/wiring.c daemon/wiring.h \
	daemon/worker.c daemon/worker.h

DAEMON_LIBS = libdaemon.a $(NET_LIBS) $(PROTOCOL_LIBS) \
	$(JACK_LIBS) $(SNDFILE_LIBS) $(SYSTEMD_LIBS) $(INIH_LIBS)

bin_PROGRAMS += gjbeamd
gjbeamd_SOURCES = daemon/main.c
gjbeamd_LDADD = $(DAEMON_LIBS)
