noinst_LIBRARIES += liblab.a
liblab_a_SOURCES =

include lab/measure/local.mk
include lab/network/local.mk
include lab/scene/local.mk
include lab/train/local.mk

LAB_LIBS = liblab.a $(DSP_LIBS)
