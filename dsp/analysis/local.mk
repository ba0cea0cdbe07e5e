libdsp_a_SOURCES += \
	dsp/analysis/analysis.c dsp/analysis/analysis.h \
	dsp/analysis/direction.c dsp/analysis/direction.h \
	dsp/analysis/leak.c dsp/analysis/leak.h \
	dsp/analysis/polarity.c dsp/analysis/polarity.h \
	dsp/analysis/reports/aimer.c dsp/analysis/reports/aimer.h \
	dsp/analysis/reports/bearing.c dsp/analysis/reports/bearing.h \
	dsp/analysis/reports/report.c dsp/analysis/reports/report.h \
	dsp/analysis/spacing.c dsp/analysis/spacing.h \
	dsp/analysis/talker.c dsp/analysis/talker.h \
	dsp/analysis/tones.c dsp/analysis/tones.h \
	dsp/analysis/verdict.c dsp/analysis/verdict.h
