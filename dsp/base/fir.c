#include "dsp/base/fir.h"

#include "dsp/base/buffers.h"

#include <string.h>

void gj_fir_init(struct gj_fir *fir, struct gj_arena *arena, size_t most_taps, int fade_frames)
{
    *fir = (struct gj_fir){
        .old.reversed = GJ_TAKE(arena, float, most_taps + GJ_FIR_STEP),
        .now.reversed = GJ_TAKE(arena, float, most_taps + GJ_FIR_STEP),
        .next.reversed = GJ_TAKE(arena, float, most_taps + GJ_FIR_STEP),
        .fade_frames = fade_frames,
    };
    gj_fade_init(&fir->fade, 1);
}

void gj_fir_advance(struct gj_fir *fir, size_t n_frames)
{
    gj_fade_advance(&fir->fade, n_frames);
    if (!fir->pending || !gj_fade_settled(&fir->fade))
        return;
    const struct gj_fir_taps spare = fir->old;
    fir->old = fir->now;
    fir->now = fir->next;
    fir->next = spare;
    fir->pending = false;
    gj_fade_in(&fir->fade, 0, fir->fade_frames);
}

void gj_fir_set(struct gj_fir *fir, const float *taps, size_t count, size_t delay)
{
    fir->pending = count > 0 || fir->now.count > 0 || delay != fir->now.delay;
    float *reversed = fir->next.reversed;
    const size_t padding = (GJ_FIR_STEP - count % GJ_FIR_STEP) % GJ_FIR_STEP;
    for (size_t i = 0; i < padding; i++)
        reversed[i] = 0;
    fir->fade.kernels->reverse(reversed + padding, taps, count);
    fir->next = (struct gj_fir_taps){reversed, padding + count, delay};
    gj_fir_advance(fir, 0);
}

void gj_fir_settle(struct gj_fir *fir)
{
    gj_fade_finish(&fir->fade);
    gj_fir_advance(fir, 0);
    gj_fade_finish(&fir->fade);
}

// `samples` points at the input for the first frame, before any delay.
static const float *run_taps(const struct gj_fir *fir, const struct gj_fir_taps *taps,
                             const float *samples, float *scratch, size_t n_frames)
{
    samples -= taps->delay;
    if (taps->count == 0)
        return samples;
    fir->fade.kernels->fir(scratch, samples - (taps->count - 1), taps->reversed, taps->count,
                           n_frames);
    return scratch;
}

const float *gj_fir_run(const struct gj_fir *fir, const struct gj_history *history, float *scratch,
                        size_t n_frames)
{
    const float *samples = gj_history_last(history, n_frames);
    const float *now = run_taps(fir, &fir->now, samples, scratch, n_frames);
    if (gj_fade_settled(&fir->fade))
        return now;

    if (now != scratch)
        memcpy(scratch, now, n_frames * sizeof *now);
    const size_t left = (size_t)(fir->fade.length - fir->fade.position);
    const size_t fading = left < n_frames ? left : n_frames;
    float old_scratch[GJ_CHUNK_ROOM];
    const float *old = run_taps(fir, &fir->old, samples, old_scratch, fading);
    return gj_fade_blend(&fir->fade, old, scratch, scratch, fading);
}
