#include "dsp/filters/adapter/resampler.h"

#include "dsp/base/divisor.h"

#include <math.h>

// Every usual pair of rates has fewer phases. Any other is rounded to these, 60 dB down.
enum { MOST_ROWS = 1024 };

// A sinc under a Hann window. `cutoff` is in cycles per input sample.
static double low_pass(double time, double reach, double cutoff)
{
    if (fabs(time) >= reach)
        return 0;
    const double angle = 2 * M_PI * cutoff * time, window = cos(M_PI / 2 * time / reach);
    return 2 * cutoff * (angle == 0 ? 1 : sin(angle) / angle) * window * window;
}

void gj_resampler_init(struct gj_resampler *resampler, const struct gj_resampler_setup *setup,
                       struct gj_arena *arena)
{
    const int divisor = gj_common_divisor(setup->in_rate, setup->out_rate);
    const int in_ticks = setup->out_rate / divisor;
    const int skipped = (int)fmax(0, setup->delay - setup->reach);
    const size_t span = (size_t)ceil(setup->delay + setup->reach) - skipped;
    *resampler = (struct gj_resampler){
        .kernels = gj_taps_kernels_for(gj_isa_best()),
        .width = (span + GJ_TAPS_ALIGN - 1) / GJ_TAPS_ALIGN * GJ_TAPS_ALIGN,
        .n_rows = in_ticks < MOST_ROWS ? in_ticks : MOST_ROWS,
        .skipped = skipped,
        .in_ticks = in_ticks,
        .out_ticks = setup->in_rate / divisor,
    };
    gj_history_init(&resampler->input, arena, resampler->width + skipped + GJ_MAX_CHUNK);
    resampler->table = GJ_TAKE(arena, float, resampler->n_rows * resampler->width);
    if (arena->failed)
        return;

    // The band ends early enough that little is left to alias, however short the filter.
    const double nyquist = 0.5 * fmin(1, (double)setup->out_rate / setup->in_rate);
    const double cutoff = nyquist - 0.25 / setup->reach;
    float *tap = resampler->table;
    for (int row = 0; row < resampler->n_rows; row++) {
        const double newest = (double)row / resampler->n_rows + skipped - setup->delay;
        for (size_t age = resampler->width; age-- > 0;)
            *tap++ = (float)low_pass(newest + (double)age, setup->reach, cutoff);
    }
}

void gj_resampler_reset(struct gj_resampler *resampler)
{
    gj_history_clear(&resampler->input);
    resampler->due = 0;
}

size_t gj_resampler_due(const struct gj_resampler *resampler, size_t n_in)
{
    const int ticks = (int)n_in * resampler->in_ticks - resampler->due;
    return ticks > 0 ? (size_t)(ticks + resampler->out_ticks - 1) / resampler->out_ticks : 0;
}

void gj_resampler_run(struct gj_resampler *resampler, const float *in, size_t n_in, float *out,
                      size_t n_out)
{
    gj_history_push(&resampler->input, in, n_in);
    const int period = resampler->in_ticks, whole = resampler->out_ticks / period;
    const int part = resampler->out_ticks % period;
    const bool exact = resampler->n_rows == period;

    // Offset 0 is the window that ends with the last input of the previous call.
    int offset = (resampler->due + period) / period, ticks = (resampler->due + period) % period;
    struct gj_phase phases[GJ_MAX_CHUNK];
    for (size_t i = 0; i < n_out; i++) {
        phases[i] = (struct gj_phase){exact ? ticks : ticks * MOST_ROWS / period, offset};
        ticks += part;
        offset += whole + (ticks >= period);
        ticks -= ticks >= period ? period : 0;
    }
    resampler->due += (int)n_out * resampler->out_ticks - (int)n_in * period;

    const float *const past =
        gj_history_last(&resampler->input, resampler->width + resampler->skipped + n_in);
    resampler->kernels->resample(out, phases, n_out, past, resampler->table, resampler->width);
}
