# Systems for 32-bit ARM do not assume NEON, so it is picked at run time. It flushes denormals, as
# the engine does anyway, and for that gcc uses it only with this option. Sums keep their order.
NEON_CFLAGS = $(KERNEL_CFLAGS) -DGJ_ISA_SUFFIX=neon -DGJ_VECTOR_BYTES=16 \
	-march=armv7-a -mfpu=neon-vfpv4 -funsafe-math-optimizations -fno-associative-math

if ARM_32
KERNEL_ARCHIVES += libneon.a
libneon_a_SOURCES = $(KERNEL_SOURCES)
libneon_a_CFLAGS = $(NEON_CFLAGS)
endif
