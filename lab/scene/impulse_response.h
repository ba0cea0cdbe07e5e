// The impulse responses from one place to the two microphones.
#pragma once

#include "lab/scene/clip.h"

// Starts zeroed.
struct gj_response_pair {
    struct gj_clip taps[2]; // equally long
    int lead;               // taps that come before time zero
};

// Each microphone hears the sound so many frames late. A whole delay is exact.
bool gj_response_of_delays(struct gj_response_pair *response, const double delays[2],
                           struct gj_error *error);

// Convolves `sound`, which begins at frame `start`, and adds the result to the two clips. What
// falls beyond their ends is lost, unless they are `looped`.
bool gj_response_apply(const struct gj_response_pair *response, const struct gj_clip *sound,
                       size_t start, const struct gj_clip heard[2], bool looped,
                       struct gj_error *error);

void gj_response_free(struct gj_response_pair *response);
