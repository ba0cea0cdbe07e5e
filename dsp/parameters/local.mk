libdsp_a_SOURCES += \
	dsp/parameters/arrays.c dsp/parameters/arrays.h \
	dsp/parameters/assign.c dsp/parameters/assign.h \
	dsp/parameters/builtin_presets.c dsp/parameters/builtin_presets.h \
	dsp/parameters/decode.c dsp/parameters/decode.h \
	dsp/parameters/parameters.c dsp/parameters/parameters.h \
	dsp/parameters/parse.c dsp/parameters/parse.h \
	dsp/parameters/range.c dsp/parameters/range.h \
	dsp/parameters/value_set.c dsp/parameters/value_set.h
