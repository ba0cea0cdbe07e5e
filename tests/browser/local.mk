BROWSER_TESTS = \
	tests/browser/array.test.js \
	tests/browser/connection.test.js \
	tests/browser/control.test.js \
	tests/browser/inputs.test.js \
	tests/browser/library.test.js \
	tests/browser/proxy.test.js \
	tests/browser/quality.test.js \
	tests/browser/setup.test.js

TESTS += $(BROWSER_TESTS)
EXTRA_DIST += $(BROWSER_TESTS) tests/browser/browser.js tests/browser/engines.js \
	tests/browser/look.js tests/browser/webdriver.js

# Needs firefox-esr, webkit2gtk-driver, xvfb and xauth. The browsers get a network with only
# loopback; tests claim JACK's names through the network, so they get their own /dev/shm too.
.PHONY: check-browsers
check-browsers: gjbeamd$(EXEEXT)
	GJBEAM_BUILD=$(abs_builddir) unshare -rnm sh -c \
		'ip link set lo up && mount -t tmpfs tmpfs /dev/shm && \
		xvfb-run -a -s "-screen 0 1280x1024x24" node $(srcdir)/tests/browser/engines.js'
