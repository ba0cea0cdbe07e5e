check_LIBRARIES = libtestsupport.a
libtestsupport_a_SOURCES = tests/support/arrays.h tests/support/check.c tests/support/check.h
TEST_LIBS = libtestsupport.a $(CMOCKA_LIBS)

include tests/engine/local.mk
include tests/echo/local.mk
include tests/filters/local.mk
include tests/tools/local.mk
include tests/protocol/local.mk
include tests/daemon/local.mk
include tests/library/local.mk
include tests/plugin/local.mk
include tests/browser/local.mk
include tests/service/local.mk
include tests/bench/local.mk
include tests/fuzz/local.mk
