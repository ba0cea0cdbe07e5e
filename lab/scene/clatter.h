// Everyday noises, synthesised: things that are struck and ring.
#pragma once

#include "lab/scene/clip.h"

#include <stdint.h>

enum gj_clatter {
    GJ_CLATTER_KEYBOARD, // words typed in bursts
    GJ_CLATTER_DISHES,   // cups and cutlery, now and then
};

// Fills the clip, which must be silent.
void gj_clatter_make(const struct gj_clip *clip, enum gj_clatter clatter, int rate, uint64_t seed);
