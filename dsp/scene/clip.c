#include "dsp/scene/clip.h"

#include "dsp/scene/interpolator.h"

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

void gj_clip_free(struct gj_clip *clip)
{
    free(clip->samples);
    *clip = (struct gj_clip){0};
}
