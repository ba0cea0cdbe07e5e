check_LIBRARIES += libfakeprovider.a libjsoncheck.a liboscsender.a
libfakeprovider_a_SOURCES = tests/protocol/fake_provider.c tests/protocol/fake_provider.h
libjsoncheck_a_SOURCES = tests/protocol/json_check.c tests/protocol/json_check.h
liboscsender_a_SOURCES = tests/protocol/osc_sender.c tests/protocol/osc_sender.h
PROTOCOL_TEST_LIBS = libfakeprovider.a libjsoncheck.a $(TEST_LIBS) libnet.a $(PROTOCOL_LIBS)

PROTOCOL_TESTS = \
	tests/protocol/test_access \
	tests/protocol/test_osc \
	tests/protocol/test_presets \
	tests/protocol/test_rpc \
	tests/protocol/test_show \
	tests/protocol/test_text \
	tests/protocol/test_values
tests_protocol_test_access_LDADD = $(PROTOCOL_TEST_LIBS)
tests_protocol_test_osc_LDADD = liboscsender.a $(PROTOCOL_TEST_LIBS)
tests_protocol_test_presets_LDADD = $(PROTOCOL_TEST_LIBS)
tests_protocol_test_rpc_LDADD = $(PROTOCOL_TEST_LIBS)
tests_protocol_test_show_LDADD = liboscsender.a $(PROTOCOL_TEST_LIBS)
tests_protocol_test_text_LDADD = $(PROTOCOL_TEST_LIBS)
tests_protocol_test_values_LDADD = $(PROTOCOL_TEST_LIBS)

check_PROGRAMS += $(PROTOCOL_TESTS) tests/protocol/meters_page tests/protocol/parameters_page
TESTS += $(PROTOCOL_TESTS)

tests_protocol_meters_page_LDADD = $(PROTOCOL_LIBS)
tests_protocol_parameters_page_LDADD = $(PROTOCOL_LIBS)

.PHONY: parameters-page
parameters-page: tests/protocol/meters_page$(EXEEXT) tests/protocol/parameters_page$(EXEEXT)
	tests/protocol/meters_page >$(srcdir)/docs/meters.md
	tests/protocol/parameters_page >$(srcdir)/docs/parameters.md

PROTOCOL_JS = \
	tests/protocol/examples.test.js \
	tests/protocol/guards.test.js \
	tests/protocol/http.test.js \
	tests/protocol/live.test.js
TESTS += $(PROTOCOL_JS)
EXTRA_DIST += $(PROTOCOL_JS) tests/protocol/web.js
