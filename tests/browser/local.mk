BROWSER_TESTS = \
	tests/browser/connection.test.js \
	tests/browser/control.test.js \
	tests/browser/library.test.js \
	tests/browser/quality.test.js \
	tests/browser/setup.test.js

TESTS += $(BROWSER_TESTS)
EXTRA_DIST += $(BROWSER_TESTS) tests/browser/browser.js tests/browser/look.js
