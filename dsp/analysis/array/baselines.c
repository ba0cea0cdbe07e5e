#include "dsp/analysis/array/baselines.h"

#include "dsp/base/scalar.h"
#include "dsp/base/settings.h"

#include <string.h>
#include <sys/param.h>

#define SHORTEST_SHARE 0.45 // of the longest baseline: a shorter one would blur the peak
#define LINE_MARGIN 1.2     // sound goes round a case, and takes longer

// Of each higher elevation. Reverberation fits those better, and so can a tilted array's mirror
// image.
#define HANDICAP 0.06F

// In steps. A whole turn leaves room in the fit for a peak's shoulders.
enum { LEAST_PERIOD = 16, MOST_PERIOD = 112 };

static const double elevations_deg[GJ_ELEVATIONS] = {0, 32, 50};

double gj_baselines_elevation_deg(int index)
{
    return elevations_deg[index];
}

static double span_m(const struct gj_geometry *geometry, int first, int second)
{
    const double *a = geometry->places_m[first], *b = geometry->places_m[second];
    return hypot(a[0] - b[0], a[1] - b[1]);
}

// Returns their mean square length.
static double choose_lines(struct gj_baselines *baselines, const struct gj_geometry *geometry)
{
    bool taken[GJ_MOST_MICROPHONES][GJ_MOST_MICROPHONES] = {0};
    double longest_m = 0, squares = 0;
    while (baselines->count < MIN(GJ_MOST_BASELINES, geometry->count)) {
        struct gj_baseline *line = &baselines->lines[baselines->count];
        double best_m = 0;
        for (int second = 1; second < geometry->count; second++) {
            for (int first = 0; first < second; first++) {
                if (taken[first][second] || span_m(geometry, first, second) <= best_m)
                    continue;
                best_m = span_m(geometry, first, second);
                line->first = first;
                line->second = second;
            }
        }
        longest_m = fmax(longest_m, best_m);
        if (best_m <= SHORTEST_SHARE * longest_m)
            break;
        taken[line->first][line->second] = true;
        squares += best_m * best_m;
        baselines->count++;
    }
    return squares / baselines->count;
}

void gj_baselines_init(struct gj_baselines *baselines, const struct gj_geometry *geometry,
                       double step_s)
{
    const struct gj_extent extent = gj_geometry_extent(geometry);
    *baselines = (struct gj_baselines){.compass = {extent.round, extent.axis_deg, extent.length_m},
                                       .elevations = extent.round ? GJ_ELEVATIONS : 1};
    const double step_m = step_s * GJ_SOUND_M_PER_S, square = choose_lines(baselines, geometry);
    if (extent.round) {
        const int half = (int)lround(M_PI * sqrt(square / 2) / step_m);
        baselines->period = MAX(LEAST_PERIOD, MIN(2 * half, MOST_PERIOD));
        baselines->reach = baselines->period / 2;
        baselines->compass.metres = baselines->period * step_m / (2 * M_PI);
    } else {
        baselines->reach = MIN(GJ_GCC_REACH - 2, (int)(LINE_MARGIN * extent.length_m / step_m) + 1);
    }
    for (int elevation = 0; elevation < baselines->elevations; elevation++) {
        for (int step = 0; step < GJ_GCC_STEPS; step++) {
            double leads_s[GJ_MOST_MICROPHONES];
            gj_compass_leads(&baselines->compass, geometry, (step - GJ_GCC_REACH) * step_s,
                             gj_baselines_elevation_deg(elevation), leads_s);
            for (struct gj_baseline *line = baselines->lines;
                 line < baselines->lines + baselines->count; line++) {
                const double lag = (leads_s[line->second] - leads_s[line->first]) / step_s;
                line->lags[elevation][step] =
                    gj_clip((float)lag, 1 - GJ_GCC_REACH, GJ_GCC_REACH - 1);
            }
        }
    }
}

void gj_baselines_add(const struct gj_baselines *baselines, int line,
                      const float lags[GJ_GCC_STEPS], float fits[GJ_ELEVATIONS][GJ_GCC_STEPS])
{
    const int reach = baselines->period ? baselines->reach : GJ_GCC_REACH;
    for (int elevation = 0; elevation < baselines->elevations; elevation++) {
        const float *places = baselines->lines[line].lags[elevation];
        for (int step = GJ_GCC_REACH - reach; step <= GJ_GCC_REACH + reach; step++) {
            const float place = places[step] + GJ_GCC_REACH;
            const int below = (int)place;
            fits[elevation][step] +=
                lags[below] + (place - (float)below) * (lags[below + 1] - lags[below]);
        }
    }
}

void gj_baselines_finish(const struct gj_baselines *baselines,
                         float fits[GJ_ELEVATIONS][GJ_GCC_STEPS], float fit[GJ_GCC_STEPS])
{
    memcpy(fit, fits[0], sizeof fits[0]);
    for (int elevation = 1; elevation < baselines->elevations; elevation++)
        for (int step = 0; step < GJ_GCC_STEPS; step++)
            fit[step] =
                gj_larger(fit[step], fits[elevation][step] *= 1 - HANDICAP * (float)elevation);
    for (int way = baselines->reach + 1; baselines->period && way <= GJ_GCC_REACH; way++) {
        fit[GJ_GCC_REACH + way] = fit[GJ_GCC_REACH + way - baselines->period];
        fit[GJ_GCC_REACH - way] = fit[GJ_GCC_REACH - way + baselines->period];
    }
}
