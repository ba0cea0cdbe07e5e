#include "dsp/base/transform.h"

#include <math.h>
#include <string.h>

struct gj_spectrum gj_spectrum_take(struct gj_arena *arena, size_t bins)
{
    return (struct gj_spectrum){GJ_TAKE(arena, float, bins), GJ_TAKE(arena, float, bins)};
}

void gj_spectrum_clear(struct gj_spectrum spectrum, size_t bins)
{
    memset(spectrum.re, 0, bins * sizeof(float));
    memset(spectrum.im, 0, bins * sizeof(float));
}

void gj_spectrum_copy(struct gj_spectrum to, struct gj_spectrum from, size_t bins)
{
    memcpy(to.re, from.re, bins * sizeof(float));
    memcpy(to.im, from.im, bins * sizeof(float));
}

float *gj_window_take(struct gj_arena *arena, size_t size, size_t fall)
{
    float *window = GJ_TAKE(arena, float, size);
    const size_t rise = size - fall;
    for (size_t i = 0; window && i < size; i++) {
        const double part =
            i < rise ? ((double)i + 0.5) / (double)rise : ((double)(size - i) - 0.5) / (double)fall;
        window[i] = (float)(sin(M_PI / 2 * part) * M_PI / (double)size);
    }
    return window;
}

void gj_transform_init(struct gj_transform *transform, struct gj_arena *arena, size_t size)
{
    const size_t half = size / 2;
    *transform = (struct gj_transform){
        .kernels = gj_bin_kernels_for(gj_isa_best()),
        .array = gj_array_kernels_for(gj_isa_best()),
        .fft = gj_fft_adopt(arena, gj_fft_create_complex(half)),
        .size = size,
        .samples = GJ_TAKE(arena, float, size),
        .pairs = GJ_TAKE(arena, float complex, half),
        .tangled = gj_spectrum_take(arena, half + 1),
        .padded = gj_spectrum_take(arena, half + 1),
        .forward_turn = gj_spectrum_take(arena, half + 1),
        .inverse_turn = gj_spectrum_take(arena, half + 1),
    };
    for (size_t k = 0; k <= half && !arena->failed; k++) {
        const double angle = M_PI * (double)k / (double)half;
        transform->forward_turn.re[k] = transform->inverse_turn.re[k] = (float)-sin(angle);
        transform->forward_turn.im[k] = (float)-cos(angle);
        transform->inverse_turn.im[k] = (float)cos(angle);
    }
}

void gj_transform_forward(const struct gj_transform *transform, struct gj_spectrum to, size_t bins)
{
    const size_t half = transform->size / 2;
    const struct gj_spectrum tangled = transform->tangled;
    gj_fft_complex(transform->fft, false, (const float complex *)transform->samples,
                   transform->pairs);
    transform->kernels->split(tangled, (const float *)transform->pairs, half);
    tangled.re[half] = tangled.re[0];
    tangled.im[half] = tangled.im[0];
    transform->kernels->untangle(to, tangled, transform->forward_turn, 0.5F, half, bins);
}

void gj_transform_frame(const struct gj_transform *transform, const float *frame,
                        const float *window, struct gj_spectrum to, size_t bins)
{
    transform->array->multiply(transform->samples, frame, window, transform->size);
    gj_transform_forward(transform, to, bins);
}

float *gj_transform_inverse(const struct gj_transform *transform, struct gj_spectrum from,
                            size_t bins)
{
    const size_t half = transform->size / 2;
    const struct gj_spectrum padded = transform->padded;
    gj_spectrum_copy(padded, from, bins);
    gj_spectrum_clear((struct gj_spectrum){padded.re + bins, padded.im + bins}, half + 1 - bins);
    padded.im[0] = padded.im[half] = 0;
    transform->kernels->untangle(transform->tangled, padded, transform->inverse_turn,
                                 1 / (float)transform->size, half, half);
    transform->kernels->merge((float *)transform->pairs, transform->tangled, half);
    gj_fft_complex(transform->fft, true, transform->pairs, (float complex *)transform->samples);
    return transform->samples;
}
