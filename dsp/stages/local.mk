libdsp_a_SOURCES += \
	dsp/stages/blocker.c dsp/stages/blocker.h \
	dsp/stages/guard.c dsp/stages/guard.h \
	dsp/stages/inputs.c dsp/stages/inputs.h \
	dsp/stages/leveller.c dsp/stages/leveller.h \
	dsp/stages/minimum_phase.c dsp/stages/minimum_phase.h \
	dsp/stages/output.c dsp/stages/output.h \
	dsp/stages/overlap_add.c dsp/stages/overlap_add.h \
	dsp/stages/postfilter.c dsp/stages/postfilter.h \
	dsp/stages/steer.c dsp/stages/steer.h
