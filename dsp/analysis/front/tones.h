// Finds steady tones that come from the front: a held note, or a test signal. They fill too few
// bins to lead a frame, and a canceller could remove one through the smallest leak.
#pragma once

#include "dsp/analysis/gcc_phat.h"

enum { GJ_MOST_TONES = 8, GJ_TONE_REACH = 2 }; // a tone spills this many bins either way

struct gj_tones {
    int count;
    size_t bins[GJ_MOST_TONES];
    unsigned char *age; // by bin: frames for which a peak has been in front
};

void gj_tones_init(struct gj_tones *tones, struct gj_arena *arena, const struct gj_gcc *gcc);

// `front_s` is the largest delay that counts as in front.
GJ_REALTIME void gj_tones_find(struct gj_tones *tones, const struct gj_grid *grid,
                               const struct gj_gcc *gcc, float front_s);
