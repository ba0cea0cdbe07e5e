#include "dsp/stages/steer.h"
#include "dsp/base/delays.h"

#include <math.h>

enum { MOST_REACH = 16 };

// Up to this the two delays move evenly, which leaves the talker's own as it is. Beyond it they
// keep the talker from coming out later than one in front.
#define EVEN_LEAD_S 1e-4

#define FADE_S 0.01

// A windowed sinc, as wide as the delay lets it be on both sides.
static void set_delay(struct gj_fir *fir, double frames)
{
    if (fabs(frames - round(frames)) < 1e-4) {
        gj_fir_set(fir, NULL, 0, (size_t)round(frames));
        return;
    }
    const int reach = (int)fmin(MOST_REACH, floor(frames) + 1);
    const int first = (int)frames + 1 - reach;
    float taps[2 * MOST_REACH], total = 0;
    for (int i = 0; i < 2 * reach; i++) {
        const double x = M_PI * (first + i - frames);
        taps[i] = (float)(sin(x) / x * (0.5 + 0.5 * cos(x / (reach + 0.5))));
        total += taps[i];
    }
    for (int i = 0; i < 2 * reach; i++)
        taps[i] /= total;
    gj_fir_set(fir, taps, 2 * (size_t)reach, (size_t)first);
}

void gj_steer_to(struct gj_steer *steer, double lead_s, int headroom)
{
    if (lead_s == steer->lead_s && headroom == steer->headroom)
        return;
    steer->lead_s = lead_s;
    steer->headroom = headroom;
    const double lead = fabs(lead_s) * steer->rate;
    const double later = fmax(headroom - lead + fmin(lead, EVEN_LEAD_S * steer->rate) / 2,
                              fmin(headroom, GJ_INTERPOLATOR_FRAMES));
    set_delay(&steer->fir[lead_s < 0], later);
    set_delay(&steer->fir[lead_s >= 0], later + lead);
}

void gj_steer_init(struct gj_steer *steer, struct gj_arena *arena, const struct gj_grid *grid,
                   int n_paths)
{
    *steer = (struct gj_steer){.signal = gj_signal_kernels_for(gj_isa_best()), .rate = grid->rate};
    const size_t reach = gj_grid_frames(grid, gj_lead_s(90, GJ_MAX_SPACING_CM / 100)) +
                         GJ_INTERPOLATOR_FRAMES + MOST_REACH + GJ_FIR_STEP;
    for (int mic = 0; mic < 2; mic++) {
        gj_fir_init(&steer->fir[mic], arena, 2 * MOST_REACH, (int)gj_grid_frames(grid, FADE_S));
        for (int path = 0; path < n_paths; path++)
            gj_history_init(&steer->mics[path][mic], arena, reach + GJ_MAX_CHUNK);
    }
}

void gj_steer_run(const struct gj_steer *steer, int path, float *sum, float *difference,
                  size_t n_frames)
{
    float scratch[2][GJ_CHUNK_ROOM];
    const float *first = gj_fir_run(&steer->fir[0], &steer->mics[path][0], scratch[0], n_frames);
    const float *second = gj_fir_run(&steer->fir[1], &steer->mics[path][1], scratch[1], n_frames);
    steer->signal->mix(sum, first, 0.5F, second, 0.5F, n_frames);
    steer->signal->mix(difference, first, 0.5F, second, -0.5F, n_frames);
}

void gj_steer_advance(struct gj_steer *steer, size_t n_frames)
{
    for (int mic = 0; mic < 2; mic++)
        gj_fir_advance(&steer->fir[mic], n_frames);
}
