// The engine at 16 kHz with its tracker on a script, as training plays its scenes. The slaved path
// takes what is not wanted.
#pragma once

#include "dsp/engine/chain.h"

enum { SCRIPTED_RATE = 16000, SCRIPTED_TICK = 64 };

struct scripted {
    struct gj_arena arena;
    struct gj_chain chain;
    struct gj_handover handover;
};

// With the post-filter off. `self` starts zeroed. False if there is no such filter, or no memory.
bool scripted_init(struct scripted *self, const char *filter, const char *delay_ms);

void scripted_direct(struct scripted *self, float lead_s, bool keep_every_voice);

// One tick of the buffers, from frame `offset` on.
void scripted_run(struct scripted *self, const struct gj_buffers *paths, size_t offset);
