bin_PROGRAMS += gjbeam
gjbeam_SOURCES = \
	cli/audio_in.c cli/audio_in.h \
	cli/command.h \
	cli/help.c cli/help.h \
	cli/main.c \
	cli/options.c cli/options.h \
	cli/print.c cli/print.h \
	cli/progress.c cli/progress.h
gjbeam_LDADD = $(DSP_LIBS) $(SNDFILE_LIBS) $(JANSSON_LIBS)

include cli/remote/local.mk
