libdsp_a_SOURCES += \
	dsp/kalman/convolver.c dsp/kalman/convolver.h \
	dsp/kalman/learner.c dsp/kalman/learner.h \
	dsp/kalman/process_noise.c dsp/kalman/process_noise.h
