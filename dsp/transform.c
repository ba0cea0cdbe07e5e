#include "dsp/transform.h"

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

static void destroy_fft(void *fft)
{
    gj_fft_destroy(fft);
}

void gj_transform_init(struct gj_transform *transform, struct gj_arena *arena, size_t size)
{
    *transform = (struct gj_transform){
        .kernels = gj_bin_kernels_for(gj_isa_best()),
        .array = gj_array_kernels_for(gj_isa_best()),
        .fft = gj_arena_adopt(arena, gj_fft_create(size), destroy_fft),
        .size = size,
        .samples = GJ_TAKE(arena, float, size),
        .pairs = GJ_TAKE(arena, float complex, size / 2 + 1),
    };
}

void gj_transform_forward(const struct gj_transform *transform, struct gj_spectrum to, size_t bins)
{
    gj_fft_forward(transform->fft, transform->samples, transform->pairs);
    transform->kernels->split(to, (const float *)transform->pairs, bins);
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
    transform->kernels->merge((float *)transform->pairs, from, bins);
    memset(transform->pairs + bins, 0, (transform->size / 2 + 1 - bins) * sizeof(float complex));
    gj_fft_inverse(transform->fft, transform->pairs, transform->samples);
    return transform->samples;
}
