gjbeam_SOURCES += \
	cli/remote/browser.c cli/remote/browser.h \
	cli/remote/buttons.c \
	cli/remote/desktop.c \
	cli/remote/get.c \
	cli/remote/link.c cli/remote/link.h \
	cli/remote/pair.c \
	cli/remote/preset.c \
	cli/remote/qr.c cli/remote/qr.h \
	cli/remote/reach.c cli/remote/reach.h \
	cli/remote/record.c \
	cli/remote/remote.c cli/remote/remote.h \
	cli/remote/set.c \
	cli/remote/show.c cli/remote/show.h \
	cli/remote/status.c \
	cli/remote/watch.c \
	cli/remote/wire.c
gjbeam_LDADD += $(LWS_LIBS) $(QRENCODE_LIBS)
