// Levels come from every sample. Spectra cost far more, so they are taken only where the noise is
// apart, from one frame in each period, and the readings glide toward them.
#include "lab/measure/meters.h"

#include "dsp/base/arena.h"
#include "dsp/kernels/array.h"
#include "lab/measure/diagnosis.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

static const double FRAME_S = 0.04; // resolves the lowest band, which is 37 Hz wide
static const double PERIOD_S = 0.1; // from one frame to the next
static const double LEVEL_S = 0.1;  // time constant of levels and the MSE
static const double GAIN_S = 2;     // of the gains, which must bridge pauses
static const double SETTLE_S = 0.4; // until a changed setting has come through in the audio
static const double FLOOR = 1e-12;  // GJ_METER_FLOOR_DB as a power
static const double CEILING = 1e6;  // stands in for anything louder, or not finite

// Measured in every block.
enum { FIRST_IN, OUT = FIRST_IN + GJ_MOST_MICROPHONES, DRY, CLEANED, N_LEVELS };

// Measured in bands. The noise is taken out of the mixture, which leaves the talker.
enum { MIXTURE_IN, MIXTURE_OUT, NOISE_IN, NOISE_OUT, N_SPECTRA };

struct gj_meters {
    struct gj_arena arena;
    const struct gj_array_kernels *kernels;
    struct gj_band_analyser *analyser;
    double rate;

    size_t n_unread;
    double energy[N_LEVELS]; // of the unread frames
    float peak[OUT + 1];
    double power[N_LEVELS];

    size_t frame_size, period, position;
    bool idle;          // bypassed or muted
    size_t n_unsettled; // frames that are still to be left out of the gains
    float *frames[N_SPECTRA];
    double newest[N_SPECTRA][GJ_BANDS];
    double smoothed[N_SPECTRA][GJ_BANDS];

    struct gj_meter_figures reading;
};

struct gj_meters *gj_meters_create(double rate)
{
    struct gj_arena arena = {0};
    struct gj_meters *meters = GJ_TAKE(&arena, struct gj_meters, 1);
    if (!meters)
        return NULL;
    meters->analyser = gj_band_analyser_create(rate, FRAME_S);
    meters->frame_size = meters->analyser ? gj_band_analyser_frames(meters->analyser) : 0;
    for (int i = 0; i < N_SPECTRA; i++)
        meters->frames[i] = GJ_TAKE(&arena, float, meters->frame_size);
    meters->arena = arena;
    if (arena.failed || !meters->analyser) {
        gj_meters_destroy(meters);
        return NULL;
    }
    meters->kernels = gj_array_kernels_for(gj_isa_best());
    meters->rate = rate;
    meters->period = (size_t)(PERIOD_S * rate);
    const struct gj_level silent = {GJ_METER_FLOOR_DB, GJ_METER_FLOOR_DB, false};
    meters->reading =
        (struct gj_meter_figures){.mse_db = GJ_METER_FLOOR_DB, .mse_share = 1, .out = silent};
    for (int i = 0; i < GJ_MOST_MICROPHONES; i++)
        meters->reading.in[i] = silent;
    return meters;
}

void gj_meters_destroy(struct gj_meters *meters)
{
    if (!meters)
        return;
    gj_band_analyser_destroy(meters->analyser);
    gj_arena_free(meters->arena);
}

// NaN fails both comparisons.
static double bounded(double power)
{
    return power < FLOOR ? FLOOR : power < CEILING ? power : CEILING;
}

static double power_db(double power)
{
    return 10 * log10(bounded(power));
}

static void feed_levels(struct gj_meters *meters, const struct gj_meter_block *block)
{
    const float *signals[N_LEVELS] = {[OUT] = block->out,
                                      [DRY] = block->dry,
                                      [CLEANED] = block->muted ? block->dry : block->cleaned};
    memcpy(signals + FIRST_IN, block->in, sizeof block->in);
    for (int i = 0; i < N_LEVELS; i++)
        if (signals[i])
            meters->energy[i] += meters->kernels->dot(signals[i], signals[i], block->n_frames);
    for (int i = 0; i <= OUT; i++) {
        const float peak = signals[i] ? meters->kernels->peak(signals[i], block->n_frames) : 0;
        meters->peak[i] = MAX(meters->peak[i], peak);
    }
    meters->n_unread += block->n_frames;
}

// Copies one path into its frames `in` and `in + 1`.
static void gather(struct gj_meters *meters, int in, const float *dry, const float *out,
                   size_t count)
{
    memcpy(meters->frames[in] + meters->position, dry, count * sizeof *dry);
    memcpy(meters->frames[in + 1] + meters->position, out, count * sizeof *out);
}

static void analyse_frames(struct gj_meters *meters)
{
    for (int side = 0; side < 2; side++)
        meters->kernels->add_scaled(meters->frames[MIXTURE_IN + side],
                                    meters->frames[NOISE_IN + side], -1, meters->frame_size);
    for (int i = 0; i < N_SPECTRA; i++)
        gj_band_analyser_run(meters->analyser, meters->frames[i], meters->newest[i]);
}

static void feed_spectra(struct gj_meters *meters, const struct gj_meter_block *block)
{
    for (size_t done = 0; done < block->n_frames;) {
        const bool in_frame = meters->position < meters->frame_size;
        const size_t end = in_frame ? meters->frame_size : meters->period;
        const size_t count = MIN(block->n_frames - done, end - meters->position);
        if (in_frame) {
            gather(meters, MIXTURE_IN, block->dry + done, block->cleaned + done, count);
            gather(meters, NOISE_IN, block->noise_dry + done, block->noise_cleaned + done, count);
        }
        done += count;
        meters->position = (meters->position + count) % meters->period;
        if (meters->position == meters->frame_size)
            analyse_frames(meters);
    }
}

// The gains are ratios of slow averages, in which a moment of uncancelled noise would outweigh
// seconds of cancelled noise. So they rest while the canceller is not heard, and then go on.
void gj_meters_feed(struct gj_meters *meters, const struct gj_meter_block *block)
{
    feed_levels(meters, block);
    meters->reading.gain_is_exact = block->noise_dry && block->noise_cleaned;
    meters->idle = block->bypassed || block->muted;
    if (meters->idle) {
        meters->n_unsettled = (size_t)(SETTLE_S * meters->rate);
        meters->position = 0;
    } else if (meters->n_unsettled > 0) {
        meters->n_unsettled -= MIN(meters->n_unsettled, block->n_frames);
    } else if (meters->reading.gain_is_exact) {
        feed_spectra(meters, block);
    }
}

// The share of the way that a meter with this time constant goes at this reading.
static double step(const struct gj_meters *meters, double time_constant_s)
{
    return 1 - exp(-(double)meters->n_unread / (time_constant_s * meters->rate));
}

static void read_levels(struct gj_meters *meters)
{
    const double share = step(meters, LEVEL_S);
    double *power = meters->power;
    for (int i = 0; i < N_LEVELS; i++) {
        power[i] += share * (bounded(meters->energy[i] / (double)meters->n_unread) - power[i]);
        meters->energy[i] = 0;
    }
    struct gj_meter_figures *reading = &meters->reading;
    for (int i = 0; i <= OUT; i++) {
        const double peak = meters->peak[i];
        *(i == OUT ? &reading->out : &reading->in[i - FIRST_IN]) =
            (struct gj_level){power_db(power[i]), power_db(peak * peak), peak >= GJ_CLIPPED};
        meters->peak[i] = 0;
    }
    reading->mse_db = power_db(power[CLEANED]);
    reading->mse_share = power[CLEANED] / power[DRY];
}

// Smooths the spectra `in` and `in + 1`, and gives the second over the first.
static void read_change(struct gj_meters *meters, int in, double change_db[GJ_BANDS])
{
    const double share = meters->n_unsettled ? 0 : step(meters, GAIN_S);
    const int n_bands = gj_band_count(meters->rate);
    double *before = meters->smoothed[in], *after = meters->smoothed[in + 1];
    for (int band = 0; band < n_bands; band++) {
        before[band] += share * (bounded(meters->newest[in][band]) - before[band]);
        after[band] += share * (bounded(meters->newest[in + 1][band]) - after[band]);
        change_db[band] = 10 / M_LN10 * logf((float)(bounded(after[band]) / bounded(before[band])));
    }
}

struct gj_meter_figures gj_meters_read(struct gj_meters *meters)
{
    struct gj_meter_figures *reading = &meters->reading;
    if (meters->n_unread == 0)
        return *reading;
    read_levels(meters);
    double talker_db[GJ_BANDS] = {0}, noise_db[GJ_BANDS] = {0};
    if (reading->gain_is_exact && !meters->idle) {
        read_change(meters, MIXTURE_IN, talker_db);
        read_change(meters, NOISE_IN, noise_db);
    }
    for (int band = 0; band < GJ_BANDS; band++)
        reading->band_gain_db[band] = talker_db[band] - noise_db[band];
    reading->gain_db = gj_bands_weigh(reading->band_gain_db, meters->rate);
    meters->n_unread = 0;
    return *reading;
}
