#!/bin/sh
# Usage: embed.sh WEIGHTS
# Prints the C array that network.h declares.
set -eu

bytes=$(od -An -v -tx1 "$1")
echo '#include "dsp/analysis/voice/network.h"'
echo 'const unsigned char gj_network_weights[] = {'
echo "$bytes" | sed 's/[0-9a-f][0-9a-f]/0x&,/g'
echo '};'
echo 'const size_t gj_network_weights_size = sizeof gj_network_weights;'
