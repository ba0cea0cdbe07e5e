noinst_LIBRARIES += libprotocol.a
libprotocol_a_SOURCES = \
	protocol/allowance.h \
	protocol/change.c \
	protocol/commands.c protocol/commands.h \
	protocol/commands_presets.c \
	protocol/commands_recordings.c \
	protocol/control.c protocol/control.h \
	protocol/decode.c protocol/decode.h \
	protocol/describe.c protocol/describe.h \
	protocol/feed.c protocol/feed.h \
	protocol/files.c protocol/files.h \
	protocol/host.h \
	protocol/jsonrpc.c protocol/jsonrpc.h \
	protocol/listen.c protocol/listen.h \
	protocol/locate.c protocol/locate.h \
	protocol/meters.c protocol/meters.h \
	protocol/metrics.c protocol/metrics.h \
	protocol/osc.c protocol/osc.h \
	protocol/osc_output.c protocol/osc_output.h \
	protocol/osc_packet.c protocol/osc_packet.h \
	protocol/osc_pattern.c protocol/osc_pattern.h \
	protocol/osc_space.c protocol/osc_space.h \
	protocol/oscquery.c protocol/oscquery.h \
	protocol/parameters.c protocol/parameters.h \
	protocol/preset_file.c \
	protocol/presets.c protocol/presets.h \
	protocol/range.c protocol/range.h \
	protocol/rpc.c protocol/rpc.h \
	protocol/text.c protocol/text.h \
	protocol/tickets.c protocol/tickets.h \
	protocol/token.c protocol/token.h \
	protocol/values.c protocol/values.h \
	protocol/weights_file.c protocol/weights_file.h

PROTOCOL_LIBS = libprotocol.a $(DSP_LIBS) $(JANSSON_LIBS) $(LIBLO_LIBS)
