FILE_SOURCES = \
	cli/files/audio_format.c cli/files/audio_format.h \
	cli/files/audio_in.c cli/files/audio_in.h \
	cli/files/audio_out.c cli/files/audio_out.h \
	cli/files/channels.c cli/files/channels.h \
	cli/files/contents.c cli/files/contents.h \
	cli/files/decoder.c cli/files/decoder.h \
	cli/files/encoder.c cli/files/encoder.h \
	cli/files/ffmpeg.c cli/files/ffmpeg.h \
	cli/files/header_length.c cli/files/header_length.h \
	cli/files/output_file.c cli/files/output_file.h \
	cli/files/scene_parts.c cli/files/scene_parts.h \
	cli/files/svg.c cli/files/svg.h \
	cli/files/tags.c cli/files/tags.h \
	cli/files/tracks.c cli/files/tracks.h

bin_PROGRAMS += gjbeam
gjbeam_SOURCES = $(FILE_SOURCES) \
	cli/command.h \
	cli/commands/measure.c \
	cli/commands/measure_report.c cli/commands/measure_report.h \
	cli/commands/pattern.c \
	cli/commands/polar.c cli/commands/polar.h \
	cli/commands/simulate.c \
	cli/commands/source_spec.c cli/commands/source_spec.h \
	cli/commands/train.c \
	cli/commands/tuning.c cli/commands/tuning.h \
	cli/help.c cli/help.h \
	cli/main.c \
	cli/options.c cli/options.h \
	cli/parallel.c cli/parallel.h \
	cli/print.c cli/print.h \
	cli/progress.c cli/progress.h
gjbeam_LDADD = liblab.a $(PROTOCOL_LIBS) $(SNDFILE_LIBS)

include cli/process/local.mk
include cli/remote/local.mk
include cli/reproduce/local.mk
