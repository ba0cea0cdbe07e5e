bin_PROGRAMS += gjbeam
gjbeam_SOURCES = \
	cli/audio_format.c cli/audio_format.h \
	cli/audio_in.c cli/audio_in.h \
	cli/audio_out.c cli/audio_out.h \
	cli/command.h \
	cli/help.c cli/help.h \
	cli/main.c \
	cli/measure.c \
	cli/measure_report.c cli/measure_report.h \
	cli/options.c cli/options.h \
	cli/output_file.c cli/output_file.h \
	cli/parallel.c cli/parallel.h \
	cli/pattern.c \
	cli/polar.c cli/polar.h \
	cli/print.c cli/print.h \
	cli/process.c \
	cli/progress.c cli/progress.h \
	cli/scene_parts.c cli/scene_parts.h \
	cli/simulate.c \
	cli/source_spec.c cli/source_spec.h \
	cli/svg.c cli/svg.h \
	cli/train.c \
	cli/tuning.c cli/tuning.h
gjbeam_LDADD = $(PROTOCOL_LIBS) $(SNDFILE_LIBS)

include cli/remote/local.mk
include cli/reproduce/local.mk
