noinst_LIBRARIES += libprotocol.a
libprotocol_a_SOURCES = \
	protocol/control/allowance.h \
	protocol/control/change.c \
	protocol/control/commands.c protocol/control/commands.h \
	protocol/control/commands_fade.c \
	protocol/control/commands_presets.c \
	protocol/control/commands_recordings.c \
	protocol/control/control.c protocol/control/control.h \
	protocol/control/describe.c protocol/control/describe.h \
	protocol/control/provider.h \
	protocol/control/lock.c protocol/control/lock.h \
	protocol/control/meter_reading.c protocol/control/meter_reading.h \
	protocol/control/metrics.c protocol/control/metrics.h \
	protocol/control/port_names.c protocol/control/port_names.h \
	protocol/control/presets.c protocol/control/presets.h \
	protocol/control/ramps.c protocol/control/ramps.h \
	protocol/control/text.c protocol/control/text.h \
	protocol/control/values.c protocol/control/values.h \
	protocol/osc/osc.c protocol/osc/osc.h \
	protocol/osc/osc_output.c protocol/osc/osc_output.h \
	protocol/osc/osc_packet.c protocol/osc/osc_packet.h \
	protocol/osc/osc_pattern.c protocol/osc/osc_pattern.h \
	protocol/osc/osc_space.c protocol/osc/osc_space.h \
	protocol/osc/oscquery.c protocol/osc/oscquery.h \
	protocol/rpc/feed.c protocol/rpc/feed.h \
	protocol/rpc/jsonrpc.c protocol/rpc/jsonrpc.h \
	protocol/rpc/listen.c protocol/rpc/listen.h \
	protocol/rpc/rpc.c protocol/rpc/rpc.h \
	protocol/rpc/tickets.c protocol/rpc/tickets.h \
	protocol/stored/files.c protocol/stored/files.h \
	protocol/stored/locate.c protocol/stored/locate.h \
	protocol/stored/preset_file.c \
	protocol/stored/token.c protocol/stored/token.h \
	protocol/stored/weights_file.c protocol/stored/weights_file.h

PROTOCOL_LIBS = libprotocol.a $(DSP_LIBS) $(JANSSON_LIBS) $(LIBLO_LIBS)
