#include "dsp/stages/echo/path.h"

#include "dsp/base/scalar.h"

#include <string.h>

// Up to about 16, 8 and 4 kHz.
static const struct gj_partitioning partitioning = {
    .inputs = 2, .paths = 1, .tiers = {{2, 512}, {8, 256}, {11, 128}}};

// The talker is often louder than what is left of the echo, and would pass for a change of path. So
// the process noise is low, and large changes are left to the supervisor.
static const struct gj_state_model room = {
    .tail = 0.2F,
    .decay = 0.65F,
    .modes = 7,
    .margin = 1.4F,
    .rates = {.learned = 0.7F, .growth = 1.002F, .wander = 1e-5F},
    .alertness = {.local = 0.003F, .common = 0.1F},
};

// A loop howls wherever the filter is too short.
static const struct gj_partitioning hall_partitioning = {
    .inputs = 1, .paths = 1, .tiers = {{5, 768}, {9, 512}, {9, 256}}};

static const struct gj_state_model hall = {
    .tail = 0.3F,
    .decay = 0.75F,
    .margin = 1.4F,
    .rates = {.learned = 0.9F, .growth = 1.002F, .wander = 1e-6F},
    .alertness = {.local = 0.002F, .common = 0.05F},
    .whitened = true,
};

// Counted in updates. A young filter takes large steps, so it is trimmed more often.
enum { DISTORTION_FROM = 30, YOUNG_UNTIL = 100, HASTE = 4 };
enum { HEAD_TRIM_EVERY = 8, TAIL_TRIM_EVERY = 12, CURVE_EVERY = 16 };

// Under about 1 kHz the misalignment is raised towards these shares of the error and the estimate.
enum { BASS_BINS = 32 };
#define STALLED_ERROR 0.05F
#define STALLED_ESTIMATE 0.01F
#define INFLATION_RATE 0.1F

// From about 125 Hz to 6 kHz.
enum { FIT_FIRST_BIN = 4, FIT_BINS = 196 };

void gj_echo_path_init(struct gj_echo_path *path, struct gj_arena *arena,
                       const struct gj_grid *grid, int n_mics, bool looped)
{
    const size_t bins = grid->bins;
    *path = (struct gj_echo_path){
        .kernels = gj_echo_kernels_for(gj_isa_best()),
        .looped = looped,
        .frame.usual = GJ_TAKE(arena, float, bins),
        .innovation = {.recent = GJ_TAKE(arena, float, bins),
                       .mean = GJ_TAKE(arena, float, bins),
                       .variance = GJ_TAKE(arena, float, bins)},
        .transition = GJ_TAKE(arena, float, bins),
    };
    if (looped)
        gj_whitener_init(&path->whitener, arena, bins, n_mics);
    gj_distortion_init(&path->distortion, arena, grid);
    struct gj_partitioning layout = looped ? hall_partitioning : partitioning;
    layout.outputs = n_mics;
    gj_convolver_init(&path->convolver, arena, grid, &layout);
    gj_learner_init(&path->learner, arena, &path->convolver, looped ? &hall : &room);
    path->frame.misalignment = path->learner.misalignment;
    for (int mic = 0; mic < n_mics; mic++) {
        gj_history_init(&path->estimate[mic], arena, 2 * grid->hop);
        path->frame.heard[mic] = gj_spectrum_take(arena, bins);
        path->frame.estimate[mic] = gj_spectrum_take(arena, bins);
        path->innovation.error[mic] = gj_spectrum_take(arena, bins);
    }
    if (n_mics == 1) {
        path->frame.heard[1] = path->frame.heard[0];
        path->frame.estimate[1] = path->frame.estimate[0];
        path->innovation.error[1] = path->innovation.error[0];
    }
}

void gj_echo_path_reset(struct gj_echo_path *path)
{
    gj_convolver_reset(&path->convolver);
    gj_learner_reset(&path->learner, &path->convolver);
    gj_distortion_reset(&path->distortion);
    memset(path->frame.usual, 0, path->convolver.grid.bins * sizeof(float));
    for (int mic = 0; mic < path->convolver.outputs; mic++)
        gj_history_clear(&path->estimate[mic]);
    path->updates = 0;
}

void gj_echo_path_relearn(struct gj_echo_path *path, float kept)
{
    for (size_t k = 0; k < path->convolver.grid.bins; k++)
        path->transition[k] = kept;
    gj_learner_predict(&path->learner, &path->convolver, path->transition);
    for (int in = 0; in < path->convolver.inputs; in++)
        gj_convolver_trim(&path->convolver, in, 0);
    for (int mic = 0; mic < path->convolver.outputs; mic++)
        gj_history_clear(&path->estimate[mic]);
    path->updates = 0;
}

float gj_echo_path_uncertainty(const struct gj_echo_path *path)
{
    const struct gj_convolver *convolver = &path->convolver;
    const struct gj_transform *transform = &convolver->transforms[0];
    float total[GJ_MOST_BINS] = {0}, pools[GJ_MOST_POOLS];
    for (int i = 0; i < convolver->partitions; i++)
        transform->array->add_scaled(total, path->learner.covariance[0][i], 1, convolver->bins[i]);
    transform->kernels->pool(pools, total, convolver->grid.bins);
    return sqrtf(transform->array->peak(pools, convolver->grid.pools) / GJ_POOL_BINS);
}

void gj_echo_path_run(struct gj_echo_path *path, struct gj_feeds *feeds, size_t phase,
                      size_t n_frames)
{
    const struct gj_history *played = path->distortion.played;
    if (!path->convolver.foreseen) {
        gj_feeds_align(feeds, phase, n_frames);
        gj_distortion_play(&path->distortion, feeds->aligned, n_frames);
    }
    const float *const inputs[2] = {gj_history_last(&played[0], n_frames),
                                    gj_history_last(&played[1], n_frames)};
    float estimates[GJ_MOST_MICROPHONES][GJ_MAX_CHUNK], *outputs[GJ_MOST_MICROPHONES];
    for (int mic = 0; mic < path->convolver.outputs; mic++)
        outputs[mic] = estimates[mic];
    gj_convolver_run(&path->convolver, 0, inputs, outputs, phase, n_frames);
    for (int mic = 0; mic < path->convolver.outputs; mic++)
        gj_history_push(&path->estimate[mic], estimates[mic], n_frames);
}

void gj_echo_path_transform(const struct gj_echo_path *path, const float *frame,
                            struct gj_spectrum to, size_t bins)
{
    gj_transform_frame(&path->convolver.transforms[0], frame, path->learner.window, to, bins);
}

void gj_echo_path_start_hop(struct gj_echo_path *path, struct gj_feeds *feeds)
{
    const struct gj_history *played = path->distortion.played;
    const size_t hop = feeds->grid.hop;
    const bool foreseen = gj_feeds_foresee(feeds);
    if (foreseen)
        gj_distortion_play(&path->distortion, feeds->aligned, hop);
    const float *const coming[2] = {gj_history_last(&played[0], hop),
                                    gj_history_last(&played[1], hop)};
    path->convolver.live_inputs = gj_feeds_live(feeds);
    gj_convolver_start_hop(&path->convolver, foreseen ? coming : NULL);
    path->updated = false;
}

// The two hops before this one, as seen from a tick of it.
static const float *reference_frame(const struct gj_echo_path *path,
                                    const struct gj_history *history, size_t tick)
{
    const struct gj_grid *grid = &path->convolver.grid;
    return gj_history_last(history, 2 * grid->hop +
                                        (path->convolver.foreseen ? grid->hop : tick * grid->tick));
}

void gj_echo_path_take_reference(struct gj_echo_path *path)
{
    const struct gj_history *played = path->distortion.played;
    const float *const frames[2] = {reference_frame(path, &played[0], 1),
                                    reference_frame(path, &played[1], 1)};
    gj_learner_take_reference(&path->learner, &path->convolver, frames);
}

struct gj_echo_fit gj_echo_path_fit(struct gj_echo_path *path, float gain)
{
    const size_t bins = path->convolver.grid.bins;
    for (int mic = 0; mic < path->convolver.outputs; mic++)
        gj_echo_path_transform(path,
                               gj_history_last(&path->estimate[mic], 2 * path->convolver.grid.hop),
                               path->frame.estimate[mic], bins);
    if (path->looped) {
        gj_whitener_run(&path->whitener, &path->frame, gain);
        gj_learner_whiten(&path->learner, &path->convolver, path->whitener.tap);
    }
    return path->kernels->fit(&path->frame, gain, FIT_FIRST_BIN, bins < FIT_BINS ? bins : FIT_BINS);
}

static struct gj_observation observation_at(const struct gj_echo_path *path, int mic)
{
    return (struct gj_observation){
        .error = path->innovation.error[mic], .variance = path->innovation.variance, .trust = 1};
}

// A held note or a deep voice shows the filter one frequency over and over, and makes it too sure
// of the whole bin. That shows as an error far over the misalignment while the talker is silent.
static void loosen_bass(struct gj_echo_path *path, int mic, float alone)
{
    float factors[BASS_BINS];
    path->convolver.transforms[0].kernels->power(factors, path->frame.estimate[mic], BASS_BINS);
    for (size_t k = 0; k < BASS_BINS; k++) {
        const float wanted =
            gj_smaller(STALLED_ERROR * path->innovation.variance[k], STALLED_ESTIMATE * factors[k]);
        const float shortfall = wanted / (path->learner.misalignment[k] + GJ_TINY_POWER) - 1;
        factors[k] = 1 + INFLATION_RATE * alone * gj_clip(shortfall, 0, 2);
    }
    gj_learner_inflate(&path->learner, &path->convolver, factors, BASS_BINS);
}

static void innovate_further(struct gj_echo_path *path, int mic, float gain)
{
    const struct gj_signal_kernels *signal = path->convolver.kernels;
    const struct gj_spectrum heard = path->frame.heard[mic], estimate = path->frame.estimate[mic];
    const struct gj_spectrum error = path->innovation.error[mic];
    signal->mix(error.re, heard.re, 1 / gain, estimate.re, -1, path->convolver.grid.bins);
    signal->mix(error.im, heard.im, 1 / gain, estimate.im, -1, path->convolver.grid.bins);
}

void gj_echo_path_update(struct gj_echo_path *path, float gain, int mic, float alone)
{
    path->kernels->innovate(&path->innovation, &path->frame, gain, path->convolver.grid.bins);
    struct gj_observation observations[GJ_MOST_MICROPHONES];
    for (int i = 0; i < path->convolver.outputs; i++) {
        if (i >= 2)
            innovate_further(path, i, gain);
        observations[i] = observation_at(path, i);
    }
    gj_learner_update(&path->learner, &path->convolver, observations, mic);
    if (alone > 0 && !path->looped)
        loosen_bass(path, mic, alone);
    path->updates++;
    path->updated = true;
}

static bool due(size_t turn, size_t every, bool hasty)
{
    return turn % (hasty ? every / HASTE : every) == 0;
}

void gj_echo_path_finish_hop(struct gj_echo_path *path, const struct gj_feeds *feeds, int mic)
{
    struct gj_convolver *convolver = &path->convolver;
    const bool young = path->updates < YOUNG_UNTIL;
    if (!path->updated)
        return;
    for (int in = 0; in < convolver->live_inputs; in++)
        for (int i = 0; i < convolver->partitions; i++)
            if (due(path->updates + (size_t)(1 + i + in), i ? TAIL_TRIM_EVERY : HEAD_TRIM_EVERY,
                    young))
                gj_convolver_trim(convolver, in, i);
    if (!path->looped && path->updates > DISTORTION_FROM &&
        due(path->updates, CURVE_EVERY, young || gj_distortion_found(&path->distortion))) {
        const float *const frames[2] = {reference_frame(path, &feeds->aligned[0], 3),
                                        reference_frame(path, &feeds->aligned[1], 3)};
        const struct gj_observation observation = observation_at(path, mic);
        gj_distortion_learn(&path->distortion, &path->learner, convolver, frames, &observation,
                            mic);
    }
}
