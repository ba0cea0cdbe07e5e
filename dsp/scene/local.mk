libdsp_a_SOURCES += \
	dsp/scene/clip.c dsp/scene/clip.h \
	dsp/scene/demo.c dsp/scene/demo.h \
	dsp/scene/interpolator.c dsp/scene/interpolator.h \
	dsp/scene/response.c dsp/scene/response.h \
	dsp/scene/room.c dsp/scene/room.h \
	dsp/scene/scene.c dsp/scene/scene.h \
	dsp/scene/source.c dsp/scene/source.h \
	dsp/scene/speech.c dsp/scene/speech.h
