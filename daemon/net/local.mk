noinst_LIBRARIES += libnet.a
libnet_a_SOURCES = \
	daemon/net/access.c daemon/net/access.h \
	daemon/net/address.c daemon/net/address.h \
	daemon/net/certificate.c daemon/net/certificate.h \
	daemon/net/cookie.c daemon/net/cookie.h \
	daemon/net/download.c daemon/net/download.h \
	daemon/net/http.c daemon/net/http.h \
	daemon/net/http_response.c daemon/net/http_response.h \
	daemon/net/listener.c daemon/net/listener.h \
	daemon/net/loop.c daemon/net/loop.h \
	daemon/net/osc_socket.c daemon/net/osc_socket.h \
	daemon/net/server.c daemon/net/server.h \
	daemon/net/server_options.c daemon/net/server_options.h \
	daemon/net/site.c daemon/net/site.h \
	daemon/net/websocket.c daemon/net/websocket.h

NET_LIBS = libnet.a libweb.a $(LWS_LIBS) $(OPENSSL_LIBS)
