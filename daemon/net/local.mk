noinst_LIBRARIES += libnet.a
libnet_a_SOURCES = \
	daemon/net/address.c daemon/net/address.h \
	daemon/net/certificate.c daemon/net/certificate.h \
	daemon/net/guard.c daemon/net/guard.h \
	daemon/net/http.c daemon/net/http.h \
	daemon/net/listener.c daemon/net/listener.h \
	daemon/net/loop.c daemon/net/loop.h \
	daemon/net/osc_socket.c daemon/net/osc_socket.h \
	daemon/net/response.c daemon/net/response.h \
	daemon/net/server.c daemon/net/server.h \
	daemon/net/site.c daemon/net/site.h \
	daemon/net/websocket.c daemon/net/websocket.h

NET_LIBS = libnet.a libweb.a $(LWS_LIBS) $(OPENSSL_LIBS)
