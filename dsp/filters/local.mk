libdsp_a_SOURCES += dsp/filters/filter.h
libdsp_a_SOURCES += dsp/filters/sum.c dsp/filters/table.c
libdsp_a_SOURCES += \
	dsp/filters/spectral/change.c dsp/filters/spectral/change.h \
	dsp/filters/spectral/convolver.c dsp/filters/spectral/convolver.h \
	dsp/filters/spectral/learner.c dsp/filters/spectral/learner.h \
	dsp/filters/spectral/spectral.c

# Models, and what they share.
libdsp_a_SOURCES += \
	dsp/filters/bayes.c \
	dsp/filters/features.c dsp/filters/features.h \
	dsp/filters/fir.c \
	dsp/filters/hebbian.c \
	dsp/filters/host.c \
	dsp/filters/load.c dsp/filters/load.h \
	dsp/filters/model.h \
	dsp/filters/network.c dsp/filters/network.h \
	dsp/filters/pace.c dsp/filters/pace.h \
	dsp/filters/perceptron.c \
	dsp/filters/plan.c dsp/filters/plan.h \
	dsp/filters/pwl.c \
	dsp/filters/rbf.c \
	dsp/filters/regression.c dsp/filters/regression.h \
	dsp/filters/resampler.c dsp/filters/resampler.h \
	dsp/filters/rls.c dsp/filters/rls.h \
	dsp/filters/superdirective.c \
	dsp/filters/volterra.c \
	dsp/filters/weights.c dsp/filters/weights.h
