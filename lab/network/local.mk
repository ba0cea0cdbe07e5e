# Built only for training: see docs/network.md.
EXTRA_PROGRAMS += lab/network/extract lab/network/enhancer/taps
SCRIPTED = lab/network/scripted.c lab/network/scripted.h
lab_network_extract_SOURCES = lab/network/extract.c $(SCRIPTED)
lab_network_enhancer_taps_SOURCES = lab/network/enhancer/taps.c $(SCRIPTED)
lab_network_enhancer_taps_LDADD = $(DSP_LIBS)
lab_network_extract_LDADD = $(DSP_LIBS)

EXTRA_DIST += mypy.ini ruff.toml \
	lab/network/corpus.py lab/network/examples.py lab/network/export.py lab/network/install.py \
	lab/network/loss.py \
	lab/network/model.py lab/network/noises.py lab/network/recipe lab/network/rooms.py \
	lab/network/scenes.py lab/network/soap.py lab/network/train.py lab/network/voices.py \
	lab/network/loudspeakers.py lab/network/sources.py \
	lab/network/enhancer/__init__.py \
	lab/network/enhancer/checkpoint.py lab/network/enhancer/examples.py \
	lab/network/enhancer/export.py lab/network/enhancer/fused.c lab/network/enhancer/fused.py \
	lab/network/enhancer/install.py lab/network/enhancer/judge.py lab/network/enhancer/loss.py lab/network/enhancer/model.py \
	lab/network/enhancer/muon.py lab/network/enhancer/products.c lab/network/enhancer/products.h \
	lab/network/enhancer/signals.py lab/network/enhancer/train.py
