libdsp_a_SOURCES += \
	dsp/engine/chain.c dsp/engine/chain.h \
	dsp/engine/engine.c dsp/engine/engine.h \
	dsp/engine/gain_frame.c dsp/engine/gain_frame.h \
	dsp/engine/handover.c dsp/engine/handover.h \
	dsp/engine/reporter.c dsp/engine/reporter.h \
	dsp/engine/resets.c dsp/engine/resets.h \
	dsp/engine/switcher.c dsp/engine/switcher.h
