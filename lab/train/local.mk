liblab_a_SOURCES += \
	lab/train/lapack.c lab/train/lapack.h \
	lab/train/recording.h \
	lab/train/train.c lab/train/train.h \
	lab/train/wiener_hopf.c
