# Built only for training: see docs/network.md.
EXTRA_PROGRAMS += lab/network/extract
lab_network_extract_LDADD = $(DSP_LIBS)

EXTRA_DIST += mypy.ini ruff.toml \
	lab/network/corpus.py lab/network/examples.py lab/network/export.py lab/network/install.py \
	lab/network/loss.py \
	lab/network/model.py lab/network/noises.py lab/network/recipe lab/network/rooms.py \
	lab/network/scenes.py lab/network/soap.py lab/network/train.py lab/network/voices.py
