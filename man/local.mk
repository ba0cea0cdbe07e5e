# The manual pages and the completion both read the programs' --help, and so stay true.

if !CROSS_COMPILING
man1_MANS = man/gjbeam.1 man/gjbeamd.1 man/gjbeam-pipewire.1
endif

man/gjbeam.1: gjbeam$(EXEEXT)
man/gjbeamd.1: gjbeamd$(EXEEXT)
man/gjbeam-pipewire.1: plugin/gjbeam-pipewire
man/%.1: man/%.1.in man/generate.sh man/help-to-roff.awk
	$(AM_V_GEN)$(MKDIR_P) man && \
		$(SHELL) $(srcdir)/man/generate.sh ./$(filter %$* %$*$(EXEEXT),$^) $< >$@.tmp && \
		$(SED) -e 's|@docdir[@]|$(docdir)|; s|@pkgsysconfdir[@]|$(pkgsysconfdir)|' \
			-e 's|@VERSION[@]|$(VERSION)|' $@.tmp >$@ && rm $@.tmp

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = man/completion/gjbeam man/completion/gjbeamd

CLEANFILES += $(man1_MANS)
EXTRA_DIST += man/gjbeam.1.in man/gjbeamd.1.in man/gjbeam-pipewire.1.in man/generate.sh \
	man/help-to-roff.awk
