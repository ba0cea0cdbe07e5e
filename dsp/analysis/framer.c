#include "dsp/analysis/framer.h"

void gj_framer_init(struct gj_framer *framer, struct gj_arena *arena, double rate, size_t size,
                    size_t fall)
{
    gj_transform_init(&framer->transform, arena, size);
    gj_filterbank_init(&framer->bank, arena, rate, size);
    framer->window = gj_window_take(arena, size, fall);
    framer->power = GJ_TAKE(arena, float, framer->bank.bins);
    framer->spectrum = gj_spectrum_take(arena, framer->bank.bins);
}

void gj_framer_run(struct gj_framer *framer, const struct gj_history *history, size_t lag,
                   float powers[GJ_MASK_BANDS])
{
    const struct gj_transform *transform = &framer->transform;
    gj_transform_frame(transform, gj_history_last(history, transform->size + lag), framer->window,
                       framer->spectrum, framer->bank.bins);
    transform->kernels->power(framer->power, framer->spectrum, framer->bank.bins);
    gj_filterbank_gather(&framer->bank, powers, framer->power);
}
