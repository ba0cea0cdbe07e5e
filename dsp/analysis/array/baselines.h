// The steered response power of an array (SRP-PHAT; DiBiase, 2000): for each place, the mean of the
// GCC-PHATs of its longest baselines, each at the delay that the place would give it.
#pragma once

#include "dsp/base/arena.h"
#include "dsp/base/compass.h"
#include "dsp/base/geometry.h"

// Places are tried in steps of about 31 µs, this many either way.
enum { GJ_GCC_REACH = 64, GJ_GCC_STEPS = 2 * GJ_GCC_REACH + 1 };

enum { GJ_MOST_BASELINES = 6, GJ_ELEVATIONS = 3 };

struct gj_baselines {
    int count;
    struct gj_compass compass;
    int reach, period; // in steps: of the places that there are, and of a whole turn or 0
    int elevations;
    struct gj_baseline {
        int first, second;                       // microphones
        float lags[GJ_ELEVATIONS][GJ_GCC_STEPS]; // in steps, by which the second leads
    } lines[GJ_MOST_BASELINES];
};

// People speak from above an array that lies on a table.
GJ_REALTIME double gj_baselines_elevation_deg(int index);

void gj_baselines_init(struct gj_baselines *baselines, const struct gj_geometry *geometry,
                       double step_s);

// Adds one baseline's GCC-PHAT, which has lag 0 at its middle, to the fit of each place.
GJ_REALTIME void gj_baselines_add(const struct gj_baselines *baselines, int line,
                                  const float lags[GJ_GCC_STEPS],
                                  float fits[GJ_ELEVATIONS][GJ_GCC_STEPS]);

// The best over the elevations, continued round the circle.
GJ_REALTIME void gj_baselines_finish(const struct gj_baselines *baselines,
                                     float fits[GJ_ELEVATIONS][GJ_GCC_STEPS],
                                     float fit[GJ_GCC_STEPS]);
