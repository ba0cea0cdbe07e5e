libdsp_a_SOURCES += \
	dsp/engine/chain.c dsp/engine/chain.h \
	dsp/engine/engine.c dsp/engine/engine.h \
	dsp/engine/handover.c dsp/engine/handover.h \
	dsp/engine/report.c dsp/engine/report.h \
	dsp/engine/settings.c dsp/engine/settings.h \
	dsp/engine/switcher.c dsp/engine/switcher.h
