// The recurrent network that knows a voice. lab/network/model.py is the same network, and trains
// it.
//
//     bands -> encoder -> squeeze -> entry -> LSTM -> LSTM -> exit -> context -.
//                 '-----------------------------------------------------------+-> decoder -.
//     .-------------------------------------------------------------------------------------'
//     '-> mixer -> mixer -> mixer -> heads
//
// All but the layers from the entry to the exit treat every band alike. A mixer also hears two
// other bands, and a gated average of the band's own past: the minimal GRU (Feng and others, 2024).
#pragma once

#include "dsp/analysis/voice/features.h"

// Shares are of the power, in the frame of GJ_HINDSIGHT_FRAMES ago.
enum gj_band_output {
    GJ_GAIN_NOW,      // for the 8 ms to come
    GJ_GAIN_PAST,     // for that earlier frame
    GJ_WANTED_SHARE,  // the voices to keep, in the canceller's output
    GJ_STEERED_SHARE, // the voice that is steered to, in the sum
    GJ_OTHER_SHARE,   // any other voice, in the sum
    GJ_BAND_OUTPUTS,
};

// How surely each is sounding now.
enum gj_frame_output {
    GJ_WANTED_VOICE_NOW,
    GJ_STEERED_VOICE_NOW,
    GJ_OTHER_VOICE_NOW,
    GJ_FRAME_OUTPUTS
};

enum { GJ_HINDSIGHT_FRAMES = 2, GJ_LSTM_LAYERS = 2, GJ_LSTM_CELLS = 128 };
enum { GJ_MIXERS = 3, GJ_REMEMBERED_CHANNELS = 8 };

// All from 0 to 1.
struct gj_network_outputs {
    float bands[GJ_BAND_OUTPUTS][GJ_MASK_BANDS];
    float frame[GJ_FRAME_OUTPUTS];
};

struct gj_affine {
    struct gj_dense matrix;
    float *bias;
};

struct gj_network {
    const struct gj_recurrent_kernels *kernels;
    struct gj_pointwise encoder, squeeze, decoder, mixers[GJ_MIXERS], heads;
    struct gj_affine entry, exit;
    struct gj_lstm {
        struct gj_dense input;
        struct gj_affine recurrent;
        float hidden[GJ_LSTM_CELLS], cell[GJ_LSTM_CELLS], gates[4 * GJ_LSTM_CELLS];
    } layers[GJ_LSTM_LAYERS];
    // Training decodes every other frame, so odd and even frames each have their own.
    float memories[2][GJ_MIXERS][GJ_REMEMBERED_CHANNELS * GJ_MASK_BANDS];
    bool odd, prepared;
    struct gj_network_outputs outputs;
};

// The file dsp/analysis/voice/network.weights.
extern const unsigned char gj_network_weights[];
extern const size_t gj_network_weights_size;

// With the weights that are compiled in. A failure shows in the arena.
void gj_network_init(struct gj_network *network, struct gj_arena *arena);

// Takes other weights, in the format that lab/network/export.py writes. False, with nothing
// changed, if their size is wrong.
bool gj_network_load(struct gj_network *network, const unsigned char *weights, size_t size);

// Forgets all that it has heard.
GJ_REALTIME void gj_network_restart(struct gj_network *network);

// Keeps that share of its memory.
GJ_REALTIME void gj_network_fade(struct gj_network *network, float kept);

// The part of the next step that needs no input. It may be called early to spread the work.
GJ_REALTIME void gj_network_prepare(struct gj_network *network);

GJ_REALTIME void gj_network_step(struct gj_network *network,
                                 const struct gj_network_inputs *inputs);
