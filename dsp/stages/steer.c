#include "dsp/stages/steer.h"
#include "dsp/base/delays.h"

#include <math.h>

enum { MOST_REACH = 16 };

// Up to this the delays move evenly, which leaves the talker's own as it is. Beyond it they
// keep the talker from coming out later than one in front.
#define EVEN_LEAD_S 1e-4

#define FADE_S 0.01
#define MEND_FADE_S 0.02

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

void gj_steer_to(struct gj_steer *steer, const struct gj_cues *cues, int headroom)
{
    const double rate = steer->grid.rate, *leads_s = cues->leads_s;
    double first_s = leads_s[0], last_s = leads_s[0];
    for (int mic = 1; mic < steer->count; mic++) {
        first_s = fmax(first_s, leads_s[mic]);
        last_s = fmin(last_s, leads_s[mic]);
    }
    const double span = (first_s - last_s) * rate;
    const double later = fmax(headroom - span + fmin(span, EVEN_LEAD_S * rate) / 2,
                              fmin(headroom, GJ_INTERPOLATOR_FRAMES));
    steer->lead_s = cues->lead_s;
    steer->headroom = headroom;
    for (int mic = 0; mic < steer->count; mic++) {
        const double delay = later + (leads_s[mic] - last_s) * rate;
        if (delay != steer->delays[mic])
            set_delay(&steer->fir[mic], delay);
        steer->delays[mic] = delay;
    }
}

void gj_steer_init(struct gj_steer *steer, struct gj_arena *arena, const struct gj_grid *grid,
                   int count, int n_paths, size_t past)
{
    *steer = (struct gj_steer){.signal = gj_signal_kernels_for(gj_isa_best()),
                               .array = gj_array_kernels_for(gj_isa_best()),
                               .grid = *grid,
                               .count = count};
    gj_fade_init(&steer->fade, 1);
    const size_t reach = gj_grid_frames(grid, gj_lead_s(90, GJ_MAX_SPACING_CM / 100)) +
                         GJ_INTERPOLATOR_FRAMES + MOST_REACH + GJ_FIR_STEP;
    for (int mic = 0; mic < count; mic++) {
        gj_fir_init(&steer->fir[mic], arena, 2 * MOST_REACH, (int)gj_grid_frames(grid, FADE_S));
        for (int path = 0; path < n_paths; path++)
            gj_history_init(&steer->mics[path][mic], arena, past + reach + GJ_MAX_CHUNK);
    }
}

void gj_steer_mend(struct gj_steer *steer, const struct gj_cues *cues)
{
    bool same = true;
    for (int row = 0; row < steer->count; row++)
        for (int mic = 0; mic < steer->count; mic++)
            same &= steer->now.rows[row][mic] == cues->mixing.rows[row][mic];
    if (same || !gj_fade_settled(&steer->fade))
        return;
    steer->old = steer->now;
    steer->now = cues->mixing;
    gj_fade_in(&steer->fade, 0, (int)gj_grid_frames(&steer->grid, MEND_FADE_S));
}

void gj_steer_settle(struct gj_steer *steer)
{
    gj_fade_finish(&steer->fade);
    for (int mic = 0; mic < steer->count; mic++)
        gj_fir_settle(&steer->fir[mic]);
}

static void mix(const struct gj_steer *steer, float *to, const float *weights,
                const float *const *aligned, size_t n_frames)
{
    const int second = steer->count > 1;
    steer->signal->mix(to, aligned[0], weights[0], aligned[second], second ? weights[1] : 0,
                       n_frames);
    for (int mic = 2; mic < steer->count; mic++)
        if (weights[mic] != 0)
            steer->array->add_scaled(to, aligned[mic], weights[mic], n_frames);
}

void gj_steer_run(const struct gj_steer *steer, int path, float rows[][GJ_CHUNK_ROOM], int n_rows,
                  size_t n_frames)
{
    float scratch[GJ_MOST_MICROPHONES][GJ_CHUNK_ROOM], old[GJ_MAX_CHUNK];
    const float *aligned[GJ_MOST_MICROPHONES] = {0};
    for (int mic = 0; mic < steer->count; mic++)
        aligned[mic] =
            gj_fir_run(&steer->fir[mic], &steer->mics[path][mic], scratch[mic], n_frames);
    for (int row = 0; row < n_rows; row++) {
        mix(steer, rows[row], steer->now.rows[row], aligned, n_frames);
        if (gj_fade_settled(&steer->fade))
            continue;
        mix(steer, old, steer->old.rows[row], aligned, n_frames);
        gj_fade_blend(&steer->fade, old, rows[row], rows[row], n_frames);
    }
}

void gj_steer_advance(struct gj_steer *steer, size_t n_frames)
{
    gj_fade_advance(&steer->fade, n_frames);
    for (int mic = 0; mic < steer->count; mic++)
        gj_fir_advance(&steer->fir[mic], n_frames);
}
