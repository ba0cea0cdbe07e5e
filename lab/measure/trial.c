#include "lab/measure/trial.h"

#include "dsp/base/arena.h"
#include "dsp/engine/engine.h"
#include "dsp/kernels/array.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { BLOCK_FRAMES = 2048 };
static const double FRAME_S = 0.125;

enum { TALKER_IN, TALKER_OUT, NOISE_IN, NOISE_OUT, N_SPECTRA };

struct gj_trial {
    struct gj_arena arena;
    const struct gj_array_kernels *kernels;
    struct gj_engine *engine;
    struct gj_band_analyser *analyser;
    double rate;
    int n_microphones;
    size_t n_to_skip, n_measured;

    float mixture[GJ_MOST_MICROPHONES][BLOCK_FRAMES];
    float signals[N_SPECTRA][BLOCK_FRAMES];
    float ones[BLOCK_FRAMES];
    double energy[N_SPECTRA];
    double talker_at_microphones, noise_at_microphones, distortion, error, noise_total;

    size_t frame_size, n_framed;
    float *frames[N_SPECTRA]; // overlap by half
    double bands[N_SPECTRA][GJ_BANDS];
};

static bool make_parts(struct gj_trial *trial, const struct gj_trial_setup *setup,
                       struct gj_error *error)
{
    trial->analyser = gj_band_analyser_create(setup->rate, FRAME_S);
    if (!trial->analyser)
        return gj_fail(error, "out of memory");
    trial->frame_size = gj_band_analyser_frames(trial->analyser);
    for (int i = 0; i < N_SPECTRA; i++)
        trial->frames[i] = GJ_TAKE(&trial->arena, float, trial->frame_size);
    if (trial->arena.failed)
        return gj_fail(error, "out of memory");
    const struct gj_engine_setup engine = {.rate = setup->rate,
                                           .n_paths = 2,
                                           .settings = setup->settings,
                                           .weights = setup->weights,
                                           .geometry = setup->geometry};
    trial->engine = gj_engine_create(&engine, error);
    return trial->engine != NULL;
}

struct gj_trial *gj_trial_create(const struct gj_trial_setup *setup, struct gj_error *error)
{
    struct gj_arena arena = {0};
    struct gj_trial *trial = GJ_TAKE(&arena, struct gj_trial, 1);
    if (!trial) {
        gj_fail(error, "out of memory");
        return NULL;
    }
    trial->arena = arena;
    trial->kernels = gj_array_kernels_for(gj_isa_best());
    trial->rate = setup->rate;
    trial->n_microphones = setup->geometry ? setup->geometry->count : 2;
    trial->n_to_skip = (size_t)round(setup->skip_s * setup->rate);
    for (int i = 0; i < BLOCK_FRAMES; i++)
        trial->ones[i] = 1;
    if (make_parts(trial, setup, error))
        return trial;
    gj_trial_destroy(trial);
    return NULL;
}

void gj_trial_destroy(struct gj_trial *trial)
{
    if (!trial)
        return;
    gj_engine_destroy(trial->engine);
    gj_band_analyser_destroy(trial->analyser);
    gj_arena_free(trial->arena);
}

static void run_engine(struct gj_trial *trial, const float *const *talker,
                       const float *const *noise, const float *const speakers[2], size_t count)
{
    float(*signals)[BLOCK_FRAMES] = trial->signals;
    struct gj_buffers paths[] = {
        {.out = signals[TALKER_OUT],
         .dry = signals[TALKER_IN],
         .speakers = {speakers[0], speakers[1]}},
        {.out = signals[NOISE_OUT], .dry = signals[NOISE_IN]},
    };
    for (int mic = 0; mic < trial->n_microphones && talker[mic]; mic++) {
        memcpy(trial->mixture[mic], talker[mic], count * sizeof(float));
        trial->kernels->add_scaled(trial->mixture[mic], noise[mic], 1, count);
        paths[GJ_PATH_MAIN].in[mic] = trial->mixture[mic];
        paths[GJ_PATH_SLAVE].in[mic] = noise[mic];
    }
    gj_engine_process(trial->engine, paths, count);
    trial->kernels->add_scaled(signals[TALKER_IN], signals[NOISE_IN], -1, count);
    trial->kernels->add_scaled(signals[TALKER_OUT], signals[NOISE_OUT], -1, count);
}

static void analyse_frames(struct gj_trial *trial)
{
    const size_t half = trial->frame_size / 2;
    for (int i = 0; i < N_SPECTRA; i++) {
        double power[GJ_BANDS];
        gj_band_analyser_run(trial->analyser, trial->frames[i], power);
        for (int band = 0; band < GJ_BANDS; band++)
            trial->bands[i][band] += power[band];
        memcpy(trial->frames[i], trial->frames[i] + half, half * sizeof(float));
    }
    trial->n_framed = half;
}

static double energy(const struct gj_trial *trial, const float *samples, size_t count)
{
    return trial->kernels->dot(samples, samples, count);
}

static void measure(struct gj_trial *trial, const float *const *talker, const float *const *noise,
                    size_t count)
{
    for (int mic = 0; mic < trial->n_microphones && talker[mic]; mic++) {
        trial->talker_at_microphones += energy(trial, talker[mic], count);
        trial->noise_at_microphones += energy(trial, noise[mic], count);
    }
    for (int i = 0; i < N_SPECTRA; i++) {
        trial->energy[i] += energy(trial, trial->signals[i], count);
        memcpy(trial->frames[i] + trial->n_framed, trial->signals[i], count * sizeof(float));
    }
    trial->noise_total += trial->kernels->dot(trial->signals[NOISE_IN], trial->ones, count);

    float *rest = trial->signals[TALKER_OUT];
    trial->kernels->add_scaled(rest, trial->signals[TALKER_IN], -1, count);
    trial->distortion += energy(trial, rest, count);
    trial->kernels->add_scaled(rest, trial->signals[NOISE_OUT], 1, count);
    trial->error += energy(trial, rest, count);

    trial->n_measured += count;
    trial->n_framed += count;
    if (trial->n_framed == trial->frame_size)
        analyse_frames(trial);
}

static const float *from_frame(const float *samples, size_t frame)
{
    return samples ? samples + frame : NULL;
}

void gj_trial_feed_with_speakers(struct gj_trial *trial, const float *const *talker,
                                 const float *const *noise, const float *const speakers[2],
                                 size_t n_frames)
{
    for (size_t done = 0, count; done < n_frames; done += count) {
        count = trial->n_to_skip ? trial->n_to_skip : trial->frame_size - trial->n_framed;
        count = MIN(count, MIN(BLOCK_FRAMES, n_frames - done));
        const float *talker_now[GJ_MOST_MICROPHONES] = {0}, *noise_now[GJ_MOST_MICROPHONES] = {0};
        for (int mic = 0; mic < trial->n_microphones; mic++) {
            talker_now[mic] = from_frame(talker[mic], done);
            noise_now[mic] = from_frame(noise[mic], done);
        }
        const float *const speakers_now[2] = {from_frame(speakers[0], done),
                                              from_frame(speakers[1], done)};
        run_engine(trial, talker_now, noise_now, speakers_now, count);
        if (trial->n_to_skip)
            trial->n_to_skip -= count;
        else
            measure(trial, talker_now, noise_now, count);
    }
}

void gj_trial_feed(struct gj_trial *trial, const float *const talker[2],
                   const float *const noise[2], size_t n_frames)
{
    gj_trial_feed_with_speakers(trial, talker, noise, (const float *[2]){NULL}, n_frames);
}

// Stops at -200 dB, so that perfect cancellation has a figure.
static double ratio_db(double over, double under)
{
    return under > 0 ? 10 * log10(over / under + 1e-20) : NAN;
}

// A scene shorter than a frame is centred in one.
static void analyse_short_scene(struct gj_trial *trial)
{
    const size_t margin = (trial->frame_size - trial->n_framed) / 2;
    for (int i = 0; i < N_SPECTRA; i++) {
        memmove(trial->frames[i] + margin, trial->frames[i], trial->n_framed * sizeof(float));
        memset(trial->frames[i], 0, margin * sizeof(float));
    }
    analyse_frames(trial);
}

static void compare_bands(const struct gj_trial *trial, int in, double change_db[GJ_BANDS])
{
    for (int band = 0; band < GJ_BANDS; band++)
        change_db[band] = band < gj_band_count(trial->rate)
                              ? ratio_db(trial->bands[in + 1][band], trial->bands[in][band])
                              : NAN;
}

static struct gj_trial_result summarise(struct gj_trial *trial)
{
    if (trial->n_measured < trial->frame_size)
        analyse_short_scene(trial);
    const bool has_talker = trial->talker_at_microphones > 0;
    if (!has_talker) {
        // The two paths then differ only by rounding.
        trial->energy[TALKER_IN] = 0;
        memset(trial->bands[TALKER_IN], 0, sizeof trial->bands[TALKER_IN]);
    }
    const double *total = trial->energy;
    const double offset = trial->noise_total * trial->noise_total / (double)trial->n_measured;
    struct gj_trial_result result = {
        .seconds = (double)trial->n_measured / trial->rate,
        .mse = total[NOISE_IN] > offset ? trial->error / (total[NOISE_IN] - offset) : NAN,
        .tjr_microphones_db = NAN,
        .tjr_sum_db = NAN,
        .tjr_out_db = NAN,
        .distortion_db = ratio_db(trial->distortion, total[TALKER_IN]),
        .resets = gj_engine_report(trial->engine)->resets,
    };
    if (has_talker && trial->noise_at_microphones > 0) {
        result.tjr_microphones_db =
            ratio_db(trial->talker_at_microphones, trial->noise_at_microphones);
        result.tjr_sum_db = -ratio_db(total[NOISE_IN], total[TALKER_IN]);
        result.tjr_out_db = -ratio_db(total[NOISE_OUT], total[TALKER_OUT]);
    }
    compare_bands(trial, TALKER_IN, result.talker_band_db);
    compare_bands(trial, NOISE_IN, result.noise_band_db);
    result.talker_db = gj_bands_weigh(result.talker_band_db, trial->rate);
    result.noise_db = gj_bands_weigh(result.noise_band_db, trial->rate);
    result.gain_db = gj_trial_gain_db(result.talker_db, result.noise_db);
    return result;
}

bool gj_trial_finish(struct gj_trial *trial, struct gj_trial_result *result, struct gj_error *error)
{
    const double heard = trial->talker_at_microphones + trial->noise_at_microphones;
    if (!isfinite(heard))
        return gj_fail(error, "the scene holds a sample that is not a finite number");
    if (heard == 0)
        return gj_fail(error, "the scene is silent");
    *result = summarise(trial);
    return true;
}
