// All that the audio callback runs at one sample rate: the engine, the demo's scene, and the tap
// through which the control thread sees the audio.
#pragma once

#include "dsp/base/ring.h"
#include "dsp/interface/driver.h"

// The last two carry the demo's slaved path, the noise alone.
enum tap_channel {
    TAP_IN_1,
    TAP_IN_2, // and so on, of which a pipeline fills its `n_inputs`
    TAP_OUT = GJ_MOST_MICROPHONES,
    TAP_NOISE,
    TAP_DRY,
    TAP_CLEANED,
    TAP_SPEAKER_1,
    TAP_SPEAKER_2,
    TAP_SLAVE_DRY,
    TAP_SLAVE_CLEANED,
    N_TAP_CHANNELS
};

enum { TAP_BLOCK_FRAMES = 1024 };

struct tap_block {
    size_t n_frames;
    float channels[N_TAP_CHANNELS][TAP_BLOCK_FRAMES];
};

struct pipeline {
    int rate;
    struct gj_geometry geometry; // of no microphones, unless it runs an array
    int n_inputs;                // at least two
    struct gj_driver *driver;
    struct gj_demo *demo; // or NULL

    // These only grow.
    _Atomic uint64_t frames, busy_ns;
    _Atomic uint64_t frames_late;       // they took longer to process than they last
    _Atomic uint64_t frames_not_tapped; // the control thread was too slow for them

    struct gj_arena arena;
    int n_channels;
    struct gj_ring tap[N_TAP_CHANNELS];
    struct tap_block block;                                  // the audio thread's own
    float demo_noise[GJ_MOST_MICROPHONES][TAP_BLOCK_FRAMES]; // likewise
    float slave_out[TAP_BLOCK_FRAMES];                       // which nobody hears
};

// Not on the audio thread. With two paths it runs the demo. NULL, with the cause, on failure.
struct pipeline *pipeline_create(const struct gj_engine_setup *setup, struct gj_error *error);

// Once the audio thread has left. Accepts NULL.
void pipeline_destroy(struct pipeline *pipeline);

// `ports` has its first input, both outputs and no `dry`. An array's missing input is silence, and
// a pair's makes it one microphone.
GJ_REALTIME void pipeline_process(struct pipeline *pipeline, const struct gj_buffers *ports,
                                  size_t n_frames);

// Control thread. Takes the oldest tapped frames; false if there are none.
bool pipeline_read_tap(struct pipeline *pipeline, struct tap_block *block);
