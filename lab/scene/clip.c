#include "lab/scene/clip.h"

#include "dsp/kernels/array.h"
#include "lab/scene/interpolator.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool gj_clip_extend(struct gj_clip *clip, size_t count, struct gj_error *error)
{
    if (count == 0)
        return true;
    float *samples = realloc(clip->samples, (clip->n_frames + count) * sizeof *samples);
    if (!samples)
        return gj_fail(error, "out of memory");
    memset(samples + clip->n_frames, 0, count * sizeof *samples);
    *clip = (struct gj_clip){samples, clip->n_frames + count};
    return true;
}

bool gj_clip_append(struct gj_clip *clip, const float *samples, size_t count,
                    struct gj_error *error)
{
    if (!gj_clip_extend(clip, count, error))
        return false;
    if (count > 0)
        memcpy(clip->samples + clip->n_frames - count, samples, count * sizeof *samples);
    return true;
}

bool gj_clip_resample(struct gj_clip *clip, int from_rate, int to_rate, struct gj_error *error)
{
    if (from_rate == to_rate)
        return true;
    struct gj_interpolator interpolator;
    if (!gj_interpolator_init(&interpolator, from_rate, to_rate, error))
        return false;
    struct gj_clip converted = {0};
    const bool done =
        gj_clip_extend(&converted, (clip->n_frames * to_rate + from_rate - 1) / from_rate, error);
    if (done) {
        gj_interpolator_read(&interpolator, clip, false, 0, converted.samples, converted.n_frames);
        gj_clip_free(clip);
        *clip = converted;
    }
    gj_interpolator_free(&interpolator);
    return done;
}

double gj_clip_variance(const struct gj_clip *clip)
{
    double sum = 0, squares = 0;
    for (size_t i = 0; i < clip->n_frames; i++) {
        const double sample = clip->samples[i];
        sum += sample;
        squares += sample * sample;
    }
    const double count = (double)clip->n_frames;
    return fmax(0, squares - sum * sum / count) / count;
}

void gj_clip_scale(const struct gj_clip *clip, double gain)
{
    if (gain != 1)
        gj_array_kernels_for(gj_isa_best())
            ->scale(clip->samples, clip->samples, (float)gain, clip->n_frames);
}

void gj_clip_free(struct gj_clip *clip)
{
    free(clip->samples);
    *clip = (struct gj_clip){0};
}
