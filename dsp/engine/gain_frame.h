// What the gain meter sees of the chain: the enhancer's last frame, or else the analysis's.
#pragma once

#include "dsp/analysis/reports/gain_meter.h"
#include "dsp/engine/chain.h"

// After a run of the analysis.
GJ_REALTIME void gj_gain_frame_take(struct gj_gain_frame *frame, const struct gj_chain *chain);
