noinst_LIBRARIES += libprotocol.a
libprotocol_a_SOURCES = \
	protocol/files.c protocol/files.h \
	protocol/locate.c protocol/locate.h
