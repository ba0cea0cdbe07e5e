#include "lab/scene/interpolator.h"

#include "dsp/base/divisor.h"
#include "dsp/kernels/array.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

// Odd ratios take the nearest earlier phase, which errs by less than -60 dB.
enum { MAX_PHASES = 2048 };

// Ends the window's transition band at the Nyquist frequency.
static const double BANDWIDTH = 0.92;

double gj_sinc(double x, double bandwidth)
{
    if (fabs(x) >= GJ_SINC_REACH)
        return 0;
    const double turn = M_PI * x / GJ_SINC_REACH;
    const double blackman = 0.42 + 0.5 * cos(turn) + 0.08 * cos(2 * turn);
    return x == 0 ? bandwidth : blackman * sin(M_PI * bandwidth * x) / (M_PI * x);
}

bool gj_interpolator_init(struct gj_interpolator *interpolator, int from_rate, int to_rate,
                          struct gj_error *error)
{
    assert(from_rate > 0 && to_rate > 0);
    const int divisor = gj_common_divisor(from_rate, to_rate);
    const double stretch = fmax(1, (double)from_rate / to_rate);
    const int reach = (int)ceil(GJ_SINC_REACH * stretch);
    const int n_phases = MIN(to_rate / divisor, (int)ceil(MAX_PHASES / stretch));
    float *table = malloc(sizeof *table * n_phases * 2 * reach);
    *interpolator = (struct gj_interpolator){.kernels = gj_array_kernels_for(gj_isa_best()),
                                             .up = to_rate / divisor,
                                             .down = from_rate / divisor,
                                             .n_phases = n_phases,
                                             .n_taps = 2 * reach,
                                             .table = table};
    if (!table)
        return gj_fail(error, "out of memory");
    for (int phase = 0; phase < n_phases; phase++)
        for (int tap = 1 - reach; tap <= reach; tap++) {
            const double x = tap - (double)phase / n_phases;
            *table++ = (float)(gj_sinc(x / stretch, BANDWIDTH) / stretch);
        }
    return true;
}

void gj_interpolator_free(struct gj_interpolator *interpolator)
{
    free(interpolator->table);
    interpolator->table = NULL;
}

// The part of the kernel that overlaps the clip, when its first tap lies on frame `start`.
static float overlap(const struct gj_interpolator *interpolator, const float *taps,
                     const struct gj_clip *clip, int64_t start)
{
    const int64_t from = MAX(start, 0);
    const int64_t to = MIN(start + interpolator->n_taps, (int64_t)clip->n_frames);
    if (from >= to)
        return 0;
    return interpolator->kernels->dot(taps + (from - start), clip->samples + from, to - from);
}

void gj_interpolator_read(const struct gj_interpolator *interpolator, const struct gj_clip *clip,
                          bool looped, uint64_t first, float *out, size_t count)
{
    const int up = interpolator->up, down = interpolator->down;
    const int64_t length = (int64_t)clip->n_frames;
    int64_t start = (int64_t)(first * down / up) + 1 - interpolator->n_taps / 2;
    int fraction = (int)(first * down % up);
    if (looped)
        start = (start + length) % length;
    for (size_t i = 0; i < count; i++) {
        const int phase =
            interpolator->n_phases == up ? fraction : fraction * interpolator->n_phases / up;
        const float *taps = interpolator->table + phase * interpolator->n_taps;
        out[i] = overlap(interpolator, taps, clip, start);
        if (looped)
            out[i] += overlap(interpolator, taps, clip, start - length);
        for (fraction += down; fraction >= up; fraction -= up)
            start++;
        if (looped && start >= length)
            start -= length;
    }
}
