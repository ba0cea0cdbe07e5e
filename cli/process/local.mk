gjbeam_SOURCES += \
	cli/process/batch.c cli/process/batch.h \
	cli/process/checkup.c cli/process/checkup.h \
	cli/process/cleaning.c cli/process/cleaning.h \
	cli/process/loudness.c cli/process/loudness.h \
	cli/process/mastering.c cli/process/mastering.h \
	cli/process/meter_log.c cli/process/meter_log.h \
	cli/process/process.c \
	cli/process/rehearsal.c cli/process/rehearsal.h \
	cli/process/replacing.c cli/process/replacing.h \
	cli/process/resampler.c cli/process/resampler.h
gjbeam_LDADD += $(SOXR_LIBS) $(EBUR128_LIBS)
