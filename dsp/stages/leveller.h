// Holds voices at one loudness, with no delay. It measures them as ITU-R BS.1770 does, but only
// while a wanted voice speaks, and remembers the loudness of each place that it has heard one in.
#pragma once

#include "dsp/base/biquad.h"
#include "dsp/base/cues.h"
#include "dsp/base/fade.h"
#include "dsp/base/grid.h"

enum { GJ_LEVELLER_PLACES = 6, GJ_LEVELLER_HOPS = 64 };

struct gj_leveller {
    struct gj_grid grid;
    float target; // the mean square after weighting; 0 is off
    struct gj_biquad weighting[2];
    double energy; // of this hop
    float moment;  // the mean square of the last tenth of a second

    struct gj_place {
        double lead_s;
        float recent[GJ_LEVELLER_HOPS]; // mean squares of the last hops of speech
        int hops;                       // of speech; stops rising when the usual one is known
        int next;
        float usual;
    } places[GJ_LEVELLER_PLACES]; // the one in use first, and then by how lately they were
    float gain_db;
    struct gj_fade gain;
};

void gj_leveller_init(struct gj_leveller *leveller, const struct gj_grid *grid);

// 0 is off.
GJ_REALTIME void gj_leveller_retune(struct gj_leveller *leveller, double level_lufs);

// Whether it is on, or has yet to fade out.
GJ_REALTIME bool gj_leveller_busy(const struct gj_leveller *leveller);

// Measures a chunk of the main path.
GJ_REALTIME void gj_leveller_listen(struct gj_leveller *leveller, const float *voice,
                                    size_t n_frames);

// Once a hop: sets `gain`.
GJ_REALTIME void gj_leveller_follow(struct gj_leveller *leveller, const struct gj_cues *cues);
