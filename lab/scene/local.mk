liblab_a_SOURCES += \
	lab/scene/clatter.c lab/scene/clatter.h \
	lab/scene/clip.c lab/scene/clip.h \
	lab/scene/demo.c lab/scene/demo.h \
	lab/scene/demo_scenes.c lab/scene/demo_scenes.h \
	lab/scene/impulse_response.c lab/scene/impulse_response.h \
	lab/scene/interpolator.c lab/scene/interpolator.h \
	lab/scene/room.c lab/scene/room.h \
	lab/scene/scene.c lab/scene/scene.h \
	lab/scene/source.c lab/scene/source.h \
	lab/scene/speech.c lab/scene/speech.h
