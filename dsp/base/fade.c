#include "dsp/base/fade.h"

#include "dsp/base/buffers.h"

void gj_fade_init(struct gj_fade *fade, float value)
{
    *fade = (struct gj_fade){gj_signal_kernels_for(gj_isa_best()), value, value, 1, 1};
}

void gj_fade_to(struct gj_fade *fade, float to, int length)
{
    if (to == fade->to)
        return;
    float now = 0;
    fade->kernels->curve(&now, fade->from, fade->to, fade->position, fade->length, 1);
    *fade = (struct gj_fade){fade->kernels, now, to, 0, length};
}

void gj_fade_in(struct gj_fade *fade, int wait, int length)
{
    *fade = (struct gj_fade){fade->kernels, 0, 1, -wait, length};
}

const float *gj_fade_blend(const struct gj_fade *fade, const float *at_0, const float *at_1,
                           float *scratch, size_t n_frames)
{
    if (gj_fade_settled(fade) && (fade->to == 0 || fade->to == 1))
        return fade->to == 0 ? at_0 : at_1;
    float weights[GJ_MAX_CHUNK];
    fade->kernels->curve(weights, fade->from, fade->to, fade->position, fade->length, n_frames);
    fade->kernels->blend(scratch, at_0, at_1, weights, n_frames);
    return scratch;
}

const float *gj_fade_scale(const struct gj_fade *fade, const float *samples, float *scratch,
                           size_t n_frames)
{
    if (gj_fade_settled(fade) && fade->to == 1)
        return samples;
    float gains[GJ_MAX_CHUNK];
    fade->kernels->curve(gains, fade->from, fade->to, fade->position, fade->length, n_frames);
    for (size_t i = 0; i < n_frames; i++)
        scratch[i] = gains[i] * samples[i];
    return scratch;
}
