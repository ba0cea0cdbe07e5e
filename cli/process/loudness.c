// The limiter is an envelope over the true peaks, which rises ahead of each and falls after it. The
// gain is the lesser of the one asked for and the ceiling over that envelope, so one envelope
// serves every try of the search.
#include "cli/process/loudness.h"

#include "cli/process/resampler.h"
#include "dsp/kernels/array.h"

#include <ebur128.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    STEPS_PER_S = 500,
    HELD_STEPS = 5,           // a period of a low voice, so that the gain does not follow the wave
    LEAST_PEAK_RATE = 176400, // at which true peaks are sought
    BLOCK_FRAMES = 8192,
    MOST_TRIES = 10,
    MOST_HASTE = 16,
};
static const double ATTACK_DB_PER_S = 500, RELEASE_DB_PER_S = 120;
static const float FAINTEST = 1e-10F; // keeps the envelope clear of zero and denormals
static const double NEAR_ENOUGH_LU = 0.05;
static const double MOST_MAKE_UP_DB = 15; // for what the limiter takes

// True peaks are to stay under -1 dB by any meter. A lossy codec adds to them, and the more so
// after a quick limiter.
static const double CEILING_DB = -1.5, CODEC_DB = 1, CODEC_DB_PER_DOUBLING = 0.5;

struct loudness {
    int rate;
    FILE *scratch;
    ebur128_state *meter;
    struct resampler oversampler; // finds true peaks several times faster than the meter would
    size_t n_frames, n_oversampled, n_given;

    size_t step_frames;
    float *peaks;    // each step's true peak
    float *envelope; // at each step's start
    size_t n_steps, capacity;
    float gain, ceiling;
};

static bool fail_on_scratch(struct gj_error *error)
{
    return gj_fail(error, "cannot keep the sound in a scratch file: %s", strerror(errno));
}

static int oversampling_for(int rate)
{
    return MAX(howmany(LEAST_PEAK_RATE, rate), 2);
}

static bool begin_step(struct loudness *loudness)
{
    if (loudness->n_steps == loudness->capacity) {
        loudness->capacity = 2 * loudness->capacity + STEPS_PER_S;
        float *grown = reallocarray(loudness->peaks, loudness->capacity, sizeof *grown);
        if (!grown)
            return false;
        loudness->peaks = grown;
    }
    loudness->peaks[loudness->n_steps++] = 0;
    return true;
}

static bool find_peaks(void *context, const float *oversampled, size_t count,
                       struct gj_error *error)
{
    struct loudness *loudness = context;
    const struct gj_array_kernels *kernels = gj_array_kernels_for(gj_isa_best());
    const size_t length = oversampling_for(loudness->rate) * loudness->step_frames;
    for (size_t done = 0, part; done < count; done += part) {
        const size_t into_step = (loudness->n_oversampled + done) % length;
        part = MIN(count - done, length - into_step);
        if (into_step == 0 && !begin_step(loudness))
            return gj_fail(error, "out of memory");
        float *step = &loudness->peaks[loudness->n_steps - 1];
        *step = fmaxf(*step, kernels->peak(oversampled + done, part));
    }
    loudness->n_oversampled += count;
    return true;
}

struct loudness *loudness_create(int rate, int scratch, struct gj_error *error)
{
    struct loudness *loudness = calloc(1, sizeof *loudness);
    FILE *file = loudness ? fdopen(scratch, "w+") : NULL;
    if (file)
        *loudness = (struct loudness){rate, file, ebur128_init(1, rate, EBUR128_MODE_I),
                                      .oversampler = {find_peaks, .context = loudness},
                                      .step_frames = rate / STEPS_PER_S};
    else
        close(scratch);
    if (!file || !loudness->meter)
        gj_fail(error, "out of memory");
    else if (resampler_open(&loudness->oversampler, rate, oversampling_for(rate) * rate,
                            RESAMPLE_FOR_PEAKS, error))
        return loudness;
    loudness_destroy(loudness);
    return NULL;
}

void loudness_destroy(struct loudness *loudness)
{
    if (!loudness)
        return;
    if (loudness->scratch)
        fclose(loudness->scratch);
    if (loudness->meter)
        ebur128_destroy(&loudness->meter);
    resampler_close(&loudness->oversampler);
    free(loudness->peaks);
    free(loudness->envelope);
    free(loudness);
}

bool loudness_take(struct loudness *loudness, const float *samples, size_t count,
                   struct gj_error *error)
{
    if (fwrite(samples, sizeof *samples, count, loudness->scratch) != count)
        return fail_on_scratch(error);
    loudness->n_frames += count;
    if (ebur128_add_frames_float(loudness->meter, samples, count))
        return gj_fail(error, "out of memory");
    return resampler_run(&loudness->oversampler, samples, count, error);
}

size_t loudness_frames(const struct loudness *loudness)
{
    return loudness->n_frames;
}

static float amplitude_of(double db)
{
    return (float)pow(10, db / 20);
}

static void shape_envelope(struct loudness *loudness, int haste)
{
    const float attack = amplitude_of(-haste * ATTACK_DB_PER_S / STEPS_PER_S),
                release = amplitude_of(-haste * RELEASE_DB_PER_S / STEPS_PER_S);
    const size_t held = MAX(HELD_STEPS / haste, 1);
    float *envelope = loudness->envelope, level = 0;
    for (size_t i = loudness->n_steps; i-- > 0;) {
        level = MAX(attack * level, FAINTEST);
        for (size_t back = 0; back <= MIN(i, held); back++)
            level = MAX(level, loudness->peaks[i - back]);
        envelope[i] = level;
    }
    for (size_t i = 1; i < loudness->n_steps; i++)
        envelope[i] = MAX(envelope[i], release * envelope[i - 1]);
}

static float gain_at(const struct loudness *loudness, size_t step)
{
    return fminf(loudness->gain, loudness->ceiling / loudness->envelope[step]);
}

long loudness_give(struct loudness *loudness, float *samples, size_t most, struct gj_error *error)
{
    const size_t count = MIN(most, loudness->n_frames - loudness->n_given);
    if (fread(samples, sizeof *samples, count, loudness->scratch) != count) {
        fail_on_scratch(error);
        return -1;
    }
    const size_t length = loudness->step_frames;
    for (size_t done = 0, part; done < count; done += part) {
        const size_t at = loudness->n_given + done, step = at / length, into_step = at % length;
        const float start = gain_at(loudness, step),
                    slope = (gain_at(loudness, step + 1) - start) / (float)length;
        part = MIN(count - done, length - into_step);
#pragma omp simd
        for (int i = 0; i < (int)part; i++)
            samples[done + i] *= start + slope * (float)((int)into_step + i);
    }
    loudness->n_given += count;
    return (long)count;
}

static bool start_over(struct loudness *loudness, struct gj_error *error)
{
    loudness->n_given = 0;
    return fseek(loudness->scratch, 0, SEEK_SET) == 0 || fail_on_scratch(error);
}

static bool try_gain(struct loudness *loudness, double gain_db, double *lufs,
                     struct gj_error *error)
{
    loudness->gain = amplitude_of(gain_db);
    ebur128_state *meter = ebur128_init(1, loudness->rate, EBUR128_MODE_I);
    if (!meter)
        return gj_fail(error, "out of memory");
    float samples[BLOCK_FRAMES];
    long count;
    bool fed = true;
    while (fed && (count = loudness_give(loudness, samples, BLOCK_FRAMES, error)) > 0)
        fed = !ebur128_add_frames_float(meter, samples, count) || gj_fail(error, "out of memory");
    ebur128_loudness_global(meter, lufs);
    ebur128_destroy(&meter);
    return count == 0 && start_over(loudness, error);
}

// The secant method, from a sound of `plain_lufs`. The more the limiter works, the less a further
// decibel gives.
static bool find_gain(struct loudness *loudness, double plain_lufs, double target_lufs,
                      double *lufs, struct gj_error *error)
{
    const double most_db = target_lufs - plain_lufs + MOST_MAKE_UP_DB;
    double gain_db = 0, lu_per_db = 1;
    *lufs = plain_lufs;
    for (int i = 0; i < MOST_TRIES; i++) {
        const double before = *lufs,
                     next_db = fmin(gain_db + (target_lufs - before) / lu_per_db, most_db);
        if (!try_gain(loudness, next_db, lufs, error))
            return false;
        if (fabs(target_lufs - *lufs) < NEAR_ENOUGH_LU ||
            (*lufs < target_lufs && next_db == most_db))
            break;
        if (i > 0)
            lu_per_db = fmax((*lufs - before) / (next_db - gain_db), 0.1);
        gain_db = next_db;
    }
    return true;
}

bool loudness_aim(struct loudness *loudness, double target_lufs, bool is_lossy,
                  double *reached_lufs, struct gj_error *error)
{
    // The last step needs one after it.
    static const float silence[BLOCK_FRAMES];
    if (!resampler_run(&loudness->oversampler, silence, loudness->step_frames, error) ||
        !resampler_run(&loudness->oversampler, NULL, 0, error) || !start_over(loudness, error))
        return false;
    loudness->envelope = calloc(loudness->n_steps, sizeof *loudness->envelope);
    if (!loudness->envelope)
        return gj_fail(error, "out of memory");
    loudness->gain = 1;
    double plain_lufs;
    ebur128_loudness_global(loudness->meter, &plain_lufs);
    *reached_lufs = plain_lufs;

    // A quicker limiter distorts more, so it is used only where a slower one falls short.
    for (int haste = 1; haste <= MOST_HASTE; haste *= 2) {
        const double codec_db = is_lossy ? CODEC_DB + CODEC_DB_PER_DOUBLING * log2(haste) : 0;
        loudness->ceiling = amplitude_of(CEILING_DB - codec_db);
        shape_envelope(loudness, haste);
        if (!isfinite(plain_lufs))
            break;
        if (!find_gain(loudness, plain_lufs, target_lufs, reached_lufs, error))
            return false;
        if (*reached_lufs > target_lufs - NEAR_ENOUGH_LU)
            break;
    }
    return true;
}
