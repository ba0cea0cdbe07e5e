pkgsysconfdir = $(sysconfdir)/$(PACKAGE)
systemduserunitdir = $(prefix)/lib/systemd/user
sysusersdir = $(prefix)/lib/sysusers.d

systemdsystemunit_DATA = systemd/gjbeam.service systemd/gjbeam@.service systemd/gjbeam-jack@.service
systemduserunit_DATA = systemd/user/gjbeam.service
dist_sysusers_DATA = systemd/sysusers.d/gjbeam.conf
dist_pkglibexec_SCRIPTS = systemd/jack-on-card

launcherdir = $(datadir)/applications
icondir = $(datadir)/icons/hicolor/scalable/apps
launcher_DATA = systemd/gjbeam.desktop
icon_DATA = systemd/gjbeam.svg

systemd/gjbeam.svg: web/icon.svg
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $< >$@

# A line `@include NAME` in a unit stands for the file parts/NAME.
UNITS = $(systemdsystemunit_DATA) $(systemduserunit_DATA) $(launcher_DATA)
UNIT_PARTS = systemd/parts/account.conf systemd/parts/process.conf systemd/parts/supervision.conf

$(UNITS): %: %.in $(UNIT_PARTS) Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(SED) \
		$(foreach part,$(UNIT_PARTS),-e '/^@include $(notdir $(part))/r $(srcdir)/$(part)') \
		$(foreach dir,bindir docdir pkglibexecdir pkgsysconfdir,-e 's|@$(dir)@|$($(dir))|g') \
		-e '/^@include /d' $< >$@

CLEANFILES += $(UNITS) $(icon_DATA)
EXTRA_DIST += $(UNITS:=.in) $(UNIT_PARTS) $(addprefix systemd/etc/,$(EDITABLE_FILES))

# The user edits these. An install never overwrites one, and an uninstall leaves an edited one.
EDITABLE_FILES = gjbeam/gjbeam.conf avahi/services/gjbeam.service

install-data-local:
	for file in $(EDITABLE_FILES); do \
		target='$(DESTDIR)$(sysconfdir)'/$$file; \
		test -e "$$target" || $(INSTALL_DATA) -D $(srcdir)/systemd/etc/$$file "$$target" || exit; \
	done

uninstall-local:
	for file in $(EDITABLE_FILES); do \
		target='$(DESTDIR)$(sysconfdir)'/$$file; \
		! cmp -s $(srcdir)/systemd/etc/$$file "$$target" || rm "$$target"; \
	done
