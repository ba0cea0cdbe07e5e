liblab_a_SOURCES += \
	lab/measure/diagnosis.c lab/measure/diagnosis.h \
	lab/measure/line_array.c lab/measure/line_array.h \
	lab/measure/meters.c lab/measure/meters.h \
	lab/measure/trial.c lab/measure/trial.h

EXTRA_DIST += lab/measure/kurtosis.py lab/measure/measured_rooms.py lab/measure/word_errors.py
