# Every page and figure, installed in the tree's own layout so that their links hold.
DOC_PATTERNS = *.md docs/*.md docs/*.png docs/*.svg docs/*/*.*
nobase_dist_doc_DATA = $(patsubst $(srcdir)/%,%,$(wildcard $(addprefix $(srcdir)/,$(DOC_PATTERNS))))
