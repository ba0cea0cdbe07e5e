noinst_LIBRARIES += libprotocol.a
libprotocol_a_SOURCES = \
	protocol/change.c \
	protocol/decode.c protocol/decode.h \
	protocol/files.c protocol/files.h \
	protocol/host.h \
	protocol/locate.c protocol/locate.h \
	protocol/meters.h \
	protocol/parameters.c protocol/parameters.h \
	protocol/preset_file.c \
	protocol/presets.c protocol/presets.h \
	protocol/range.c protocol/range.h \
	protocol/text.c protocol/text.h \
	protocol/token.c protocol/token.h \
	protocol/values.c protocol/values.h \
	protocol/weights_file.c protocol/weights_file.h

PROTOCOL_LIBS = libprotocol.a $(DSP_LIBS) $(JANSSON_LIBS) $(LIBLO_LIBS)
