libdsp_a_SOURCES += \
	dsp/stages/echo/echo.c dsp/stages/echo/echo.h \
	dsp/stages/echo/report.h
