libdsp_a_SOURCES += \
	dsp/stages/echo/correlator.c dsp/stages/echo/correlator.h \
	dsp/stages/echo/delay_finder.c dsp/stages/echo/delay_finder.h \
	dsp/stages/echo/distortion.c dsp/stages/echo/distortion.h \
	dsp/stages/echo/drift.c dsp/stages/echo/drift.h \
	dsp/stages/echo/echo.c dsp/stages/echo/echo.h \
	dsp/stages/echo/feedback.c dsp/stages/echo/feedback.h \
	dsp/stages/echo/feeds.c dsp/stages/echo/feeds.h \
	dsp/stages/echo/howl.c dsp/stages/echo/howl.h \
	dsp/stages/echo/meter.c dsp/stages/echo/meter.h \
	dsp/stages/echo/panning.c dsp/stages/echo/panning.h \
	dsp/stages/echo/path.c dsp/stages/echo/path.h \
	dsp/stages/echo/report.h \
	dsp/stages/echo/shifter.c dsp/stages/echo/shifter.h \
	dsp/stages/echo/supervisor.c dsp/stages/echo/supervisor.h \
	dsp/stages/echo/whitener.c dsp/stages/echo/whitener.h
