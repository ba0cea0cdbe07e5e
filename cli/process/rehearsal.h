// A file has no deadline, so the engine hears its opening once before it cleans from the first
// frame.
#pragma once

#include "cli/files/channels.h"
#include "dsp/interface/driver.h"

// What was read for it, and is still to be cleaned. Starts zeroed.
struct opening {
    float *samples[MOST_PICKED];
    size_t n_frames;
};

// Free the opening after a failure too.
bool rehearse(struct opening *opening, struct gj_driver *driver, const struct gj_settings *settings,
              struct audio_in *in, const struct channel_choice *channels, struct gj_error *error);

void opening_free(struct opening *opening);
