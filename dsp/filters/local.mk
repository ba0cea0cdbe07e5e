libdsp_a_SOURCES += \
	dsp/filters/adapter/adapter.c \
	dsp/filters/adapter/load.c dsp/filters/adapter/load.h \
	dsp/filters/adapter/model.h \
	dsp/filters/adapter/pace.c dsp/filters/adapter/pace.h \
	dsp/filters/adapter/plan.c dsp/filters/adapter/plan.h \
	dsp/filters/adapter/resampler.c dsp/filters/adapter/resampler.h \
	dsp/filters/adapter/weights.c dsp/filters/adapter/weights.h \
	dsp/filters/canceller.c dsp/filters/canceller.h \
	dsp/filters/filter.h \
	dsp/filters/joint.c dsp/filters/joint.h \
	dsp/filters/papers/bayes.c \
	dsp/filters/papers/features.c dsp/filters/papers/features.h \
	dsp/filters/papers/fir.c \
	dsp/filters/papers/hebbian.c \
	dsp/filters/papers/hidden_layer.c dsp/filters/papers/hidden_layer.h \
	dsp/filters/papers/perceptron.c \
	dsp/filters/papers/pwl.c \
	dsp/filters/papers/rbf.c \
	dsp/filters/papers/regression.c dsp/filters/papers/regression.h \
	dsp/filters/papers/rls.c dsp/filters/papers/rls.h \
	dsp/filters/papers/superdirective.c \
	dsp/filters/papers/volterra.c \
	dsp/filters/spectral.c \
	dsp/filters/sum.c \
	dsp/filters/table.c
