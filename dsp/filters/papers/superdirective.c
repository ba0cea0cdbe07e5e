// The maximum-likelihood beamformer for diffuse noise (thesis eq. 3.12), in Griffiths-Jim form.
//
// Steering by a delay t leaves diffuse noise with the coherence g exp(j w t), where g is the sinc
// of the spacing. The best estimate of the sum is then the reference times -j a, with
//
//     a = g sin(w t) / (1 - g cos(w t))
//
// and the sensitivity is (1 + a^2) / 2, so clipping a gives the best filter within a limit on that.
// Broadside a is 0: two microphones can do no better there than their sum.
#include "dsp/base/fft.h"
#include "dsp/base/fir.h"
#include "dsp/filters/adapter/model.h"

#include <math.h>
#include <string.h>

#define FADE_S 0.02

struct aim {
    double steer_deg, spacing_cm;
};

struct superdirective {
    const struct gj_model_setup *setup;
    struct gj_fft *fft;
    size_t fft_size;
    float complex *spectrum;
    float *impulse;
    float *taps; // newest first
    struct gj_fir fir;
    struct gj_history reference[GJ_MAX_PATHS];
    struct aim aim;
    struct aim wanted; // designed at the next block
};

static struct gj_cost cost(const struct gj_model_setup *setup)
{
    return (struct gj_cost){.products = setup->taps};
}

static void design(struct superdirective *filter)
{
    filter->aim = filter->wanted;
    const size_t size = filter->fft_size;
    const double across = filter->aim.spacing_cm / 100 / GJ_SOUND_M_PER_S * filter->setup->rate;
    const double along = across * sin(filter->aim.steer_deg * M_PI / 180);
    const double sensitivity = pow(10, filter->setup->settings->tuning.sensitivity_db / 10);
    const double most = sqrt(fmax(0, 2 * sensitivity - 1)), bin = 2 * M_PI / (double)size;

    const double complex turn_across = cexp(I * bin * across), turn_along = cexp(I * bin * along);
    double complex phase_across = 1, phase_along = 1;
    filter->spectrum[0] = filter->spectrum[size / 2] = 0;
    for (size_t k = 1; k < size / 2; k++) {
        phase_across *= turn_across;
        phase_along *= turn_along;
        const double g = cimag(phase_across) / (bin * (double)k * across + 1e-12);
        const double a = g * cimag(phase_along) / (1 + 1e-12 - g * creal(phase_along));
        filter->spectrum[k] = -I * (float)(a > most ? most : a < -most ? -most : a);
    }
    gj_fft_inverse(filter->fft, filter->spectrum, filter->impulse);

    // A triangular window only averages the response, so the limit still holds.
    const int half = filter->setup->lookahead;
    for (int lag = 1; lag <= half; lag++) {
        const float tap = filter->impulse[lag] / (float)size * (1 - (float)lag / (float)(half + 1));
        filter->taps[half - lag] = -tap;
        filter->taps[half + lag] = tap;
    }
    gj_fir_set(&filter->fir, filter->taps, filter->setup->taps, 0);
}

static void *create(const struct gj_model_setup *setup, struct gj_arena *arena)
{
    size_t size = 64;
    while (size < 2 * (size_t)setup->taps)
        size *= 2;
    struct superdirective *const filter = GJ_TAKE(arena, struct superdirective, 1);
    if (!filter)
        return NULL;
    *filter = (struct superdirective){
        .setup = setup,
        .fft = gj_fft_adopt(arena, gj_fft_create(size)),
        .fft_size = size,
        .spectrum = GJ_TAKE(arena, float complex, size / 2 + 1),
        .impulse = GJ_TAKE(arena, float, size),
        .taps = GJ_TAKE(arena, float, setup->taps),
    };
    gj_fir_init(&filter->fir, arena, setup->taps, (int)(FADE_S * setup->rate));
    for (int path = 0; path < setup->n_paths; path++)
        gj_history_init(&filter->reference[path], arena, setup->taps + GJ_CHUNK_ROOM);
    return filter;
}

GJ_REALTIME static void retune(void *state, const struct gj_settings *settings)
{
    struct superdirective *const filter = state;
    filter->wanted = (struct aim){settings->steer_deg, settings->spacing_cm};
}

GJ_REALTIME static void reset(void *state)
{
    struct superdirective *const filter = state;
    for (int path = 0; path < filter->setup->n_paths; path++)
        gj_history_clear(&filter->reference[path]);
    design(filter);
    gj_fir_settle(&filter->fir);
}

GJ_REALTIME static void run(void *state, const struct gj_block *block)
{
    struct superdirective *const filter = state;
    if (filter->aim.steer_deg != filter->wanted.steer_deg ||
        filter->aim.spacing_cm != filter->wanted.spacing_cm)
        design(filter);
    for (int path = 0; path < filter->setup->n_paths; path++) {
        struct gj_history *const reference = &filter->reference[path];
        gj_history_push(reference, block->reference[path] + filter->setup->taps - 1, block->count);
        float scratch[GJ_CHUNK_ROOM];
        memcpy(block->estimate[path], gj_fir_run(&filter->fir, reference, scratch, block->count),
               block->count * sizeof(float));
    }
    gj_fir_advance(&filter->fir, block->count);
}

// The taps are odd, so reading them backward only changes the sign.
GJ_REALTIME static struct gj_transfer response(void *state, double omega)
{
    const struct superdirective *const filter = state;
    return (struct gj_transfer){.on_reference =
                                    -gj_taps_response(filter->taps, filter->setup->taps, omega)};
}

static const struct gj_model model = {
    .reach = GJ_REACH_WHOLE,
    .cost = cost,
    .create = create,
    .reset = reset,
    .run = run,
    .response = response,
    .retune = retune,
};

const struct gj_filter gj_filter_superdirective = {
    .name = "superdirective",
    .summary = "A fixed beam, the narrowest for noise from all sides. It beats the sum only when "
               "steered, most at 90 degrees.",
    .tunables = GJ_TUNE_SENSITIVITY,
    .defaults = {.memory_ms = 1000, .mu = 0.01, .sensitivity_db = 6},
    .least = {.memory_ms = GJ_LEAST_MEMORY_MS, .sensitivity_db = -3},
    .most = {.memory_ms = GJ_MOST_MEMORY_MS, .mu = 2, .sensitivity_db = 30},
    .create = gj_adapter_create,
    .model = &model,
};
