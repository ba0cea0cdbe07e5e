// Makes the sound: a network that takes out what the cancellers have left. Every half hop it hears
// the signals, weighs its own finding against the voice network's gains, and has two outputs.
//
// `now` is a gain for each bin, to filter the next half hop with. `late` is a complex filter on the
// frame just heard, which mixes the canceller's output with the sum, the difference and the past.
#pragma once

#include "dsp/base/buffers.h"
#include "dsp/base/filterbank.h"
#include "dsp/base/grid.h"
#include "dsp/base/transform.h"
#include "dsp/enhancer/network.h"
#include "dsp/enhancer/treble.h"

// Runs of samples, lined up in time. Those that are NULL count as silence.
struct gj_enhancer_signals {
    struct gj_enhancer_path_signals {
        const float *output, *sum, *difference; // the first is the canceller's
    } paths[GJ_MAX_PATHS];
    const float *ahead; // the sum, from a few milliseconds later
    const float *echo;  // what was taken out of the sum
    const float *feed;  // of the loudspeakers, as late as their echo if that is known
    bool keep_every_voice;
    // The voice network's, in the bands of filterbank.h: for the next half hop, and for a hop ago.
    const float *gains_now, *gains_past;
    float hindsight; // how far toward the second the signals lie, from 0 to 1
};

struct gj_enhancer {
    struct gj_transform transform; // of two hops
    size_t bins;                   // all, but for the one at the Nyquist frequency
    float *window;
    struct gj_filterbank bank;
    float floor;

    struct gj_enhancer_spectra spectra[GJ_MAX_PATHS]; // the slaved path has only the parts
    struct gj_enhancer_means means;
    struct gj_enhancer_network network;
    struct gj_treble treble;
    float *power; // of the canceller's output
    float *gains;
    struct gj_spectrum filtered;
};

// A failure shows in the arena.
void gj_enhancer_init(struct gj_enhancer *enhancer, struct gj_arena *arena,
                      const struct gj_grid *grid, int n_paths);

// Forgets all that it has heard.
GJ_REALTIME void gj_enhancer_restart(struct gj_enhancer *enhancer);

// Takes the main path's frame of two hops, and runs the network.
GJ_REALTIME void gj_enhancer_hear(struct gj_enhancer *enhancer,
                                  const struct gj_enhancer_signals *signals);

// The gains of `now`, for each bin and the Nyquist frequency. They last until the next call.
GJ_REALTIME const float *gj_enhancer_now(struct gj_enhancer *enhancer);

// A path's frame after the filter of `late`, still under the window. It lasts until the next call.
GJ_REALTIME const float *gj_enhancer_late(struct gj_enhancer *enhancer, int path,
                                          const struct gj_enhancer_signals *signals);
