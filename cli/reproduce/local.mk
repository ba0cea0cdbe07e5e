gjbeam_SOURCES += \
	cli/reproduce/chart.c cli/reproduce/chart.h \
	cli/reproduce/experiment.h \
	cli/reproduce/girolami.c \
	cli/reproduce/learning.c \
	cli/reproduce/optimum.c cli/reproduce/optimum.h \
	cli/reproduce/reproduce.c \
	cli/reproduce/speech.c \
	cli/reproduce/textbook.c cli/reproduce/textbook.h \
	cli/reproduce/theory.c
