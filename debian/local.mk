EXTRA_DIST += debian/changelog debian/control debian/copyright debian/gjbeam.postinst debian/rules \
	debian/source/format
