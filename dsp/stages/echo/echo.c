#include "dsp/stages/echo/echo.h"

#include "dsp/base/scalar.h"

#include <string.h>

#define PRIOR_TAIL 0.15F
#define LOCAL_SHARE 0.003F
#define COMMON_SHARE 0.1F
#define PRIOR_DECAY 0.65F
#define LEARNED 0.7F
#define GROWTH 1.002F
#define WANDER 1e-5F
#define MARGIN 1.1F
#define TRUST 1.0F
#define LEAD_S 0.0035F
#define FIRST_GAIN 0.7F
#define GAIN_SURPRISE 12.0F
#define FAILING_HOPS 3.0F
#define FALLEN 0.7F
#define POOR 0.5F
#define GOOD_RATE 0.02F
#define THEORY 1.0F
#define EV_COST 0.02F
#define WIDE 2.0F
#define MIDDLE 11.0F
#define NARROW 8.0F
#define HEAD_TRIMS 1.0F
#define TAIL_TRIMS 3.0F

enum { FIT_FIRST_BIN = 4, FIT_BINS = 192 };

void gj_echo_init(struct gj_echo *echo, struct gj_arena *arena, const struct gj_grid *grid)
{
    const struct gj_partitioning partitioning = {
        .inputs = 2,
        .outputs = 2,
        .paths = 1,
        .tiers = {{(int)WIDE, 512}, {(int)MIDDLE, 256}, {(int)NARROW, 128}}};
    const size_t bins = grid->bins;
    *echo = (struct gj_echo){
        .kernels = gj_echo_kernels_for(gj_isa_best()),
        .grid = *grid,
        .feed = gj_spectrum_take(arena, GJ_FINDER_BINS),
        .innovation = {.recent = GJ_TAKE(arena, float, bins),
                       .mean = GJ_TAKE(arena, float, bins),
                       .variance = GJ_TAKE(arena, float, bins)},
    };
    gj_convolver_init(&echo->convolver, arena, grid, &partitioning);
    const struct gj_state_model model = {
        PRIOR_TAIL, PRIOR_DECAY, MARGIN, {LEARNED, GROWTH, WANDER}, {LOCAL_SHARE, COMMON_SHARE}};
    gj_learner_init(&echo->learner, arena, &echo->convolver, &model);
    echo->frame.misalignment = echo->learner.misalignment;
    echo->frame.usual = GJ_TAKE(arena, float, bins);
    echo->transition = GJ_TAKE(arena, float, bins);
    gj_feeds_init(&echo->feeds, arena, grid, gj_grid_frames(grid, GJ_MOST_ECHO_DELAY_S),
                  (size_t)echo->convolver.partitions * grid->hop);
    gj_delay_finder_init(&echo->finder, arena, grid);
    gj_fade_init(&echo->share, 0);
    for (int mic = 0; mic < 2; mic++) {
        gj_history_init(&echo->heard[mic], arena, 2 * grid->hop);
        gj_history_init(&echo->estimate[mic], arena, 2 * grid->hop);
        echo->frame.heard[mic] = gj_spectrum_take(arena, bins);
        echo->frame.estimate[mic] = gj_spectrum_take(arena, bins);
        echo->innovation.error[mic] = gj_spectrum_take(arena, bins);
    }
}

bool gj_echo_busy(const struct gj_echo *echo)
{
    return echo->awake;
}

void gj_echo_tick(struct gj_echo *echo, size_t index, bool frozen)
{
    (void)index;
    echo->frozen = frozen;
}

void gj_echo_reset(struct gj_echo *echo)
{
    echo->forgetting = true;
}

static void transform(const struct gj_echo *echo, const struct gj_history *history,
                      struct gj_spectrum to, size_t bins)
{
    gj_transform_frame(&echo->convolver.transforms[0], gj_history_last(history, 2 * echo->grid.hop),
                       echo->learner.window, to, bins);
}

static void place(struct gj_echo *echo)
{
    const double delay = echo->finder.delay > 0 ? echo->finder.delay : 0;
    const double lead = LEAD_S * echo->grid.rate;
    echo->feeds.delay = floor(delay - (delay > 2 * lead ? lead : delay / 2));
    echo->lead = delay - echo->feeds.delay;
}

static void start_afresh(struct gj_echo *echo)
{
    place(echo);
    gj_convolver_reset(&echo->convolver);
    gj_learner_reset(&echo->learner, &echo->convolver);
    gj_drift_reset(&echo->drift, 0);
    for (int mic = 0; mic < 2; mic++)
        gj_history_clear(&echo->estimate[mic]);
    echo->gain = echo->good_gain = FIRST_GAIN * echo->finder.gain;
    echo->locked = true;
    echo->benefit = 0;
    echo->failing = 0;
    memset(echo->frame.usual, 0, echo->grid.bins * sizeof(float));
}

// The stronger of two, with some loyalty.
static int choose(int chosen, float mean[2], float first, float second)
{
    mean[0] += 0.02F * (first - mean[0]);
    mean[1] += 0.02F * (second - mean[1]);
    return mean[1 - chosen] > 10 * mean[chosen] ? 1 - chosen : chosen;
}

static float energy_of(const struct gj_echo *echo, const struct gj_history *history)
{
    const float *samples = gj_history_last(history, echo->grid.hop);
    return echo->feeds.array->dot(samples, samples, echo->grid.hop) / (float)echo->grid.hop;
}

static void find_delay(struct gj_echo *echo)
{
    const struct gj_history *sent = echo->feeds.sent;
    const float mid = energy_of(echo, &sent[0]), side = energy_of(echo, &sent[1]);
    echo->source = choose(echo->source, echo->feed_power, mid, side);
    echo->mic = choose(echo->mic, echo->power, energy_of(echo, &echo->heard[0]),
                       energy_of(echo, &echo->heard[1]));
    echo->quiet_hops = mid + side > 1e-8F ? 0 : echo->quiet_hops + (echo->quiet_hops < 1000);
    if (echo->evidence > 0.3F)
        echo->unheard_hops = 0;
    else if (echo->quiet_hops == 0 && echo->unheard_hops < 1000)
        echo->unheard_hops++;
    transform(echo, &sent[echo->source], echo->feed, GJ_FINDER_BINS);
    gj_delay_finder_run(&echo->finder, echo->feed, echo->frame.heard[echo->mic]);
}

static void supervise(struct gj_echo *echo)
{
    const struct gj_delay_finder *finder = &echo->finder;
    if (!finder->found || echo->frozen)
        return;
    if (!echo->locked) {
        start_afresh(echo);
        return;
    }
    const float kept = echo->gain / echo->good_gain;
    const double offset = finder->delay - echo->feeds.delay - echo->lead;
    const bool moved = fabs(offset) > 1e-4 * echo->grid.rate;
    const bool poor = kept < FALLEN && echo->benefit < POOR;
    const bool astray = fabs(offset) > 0.004 * echo->grid.rate && echo->benefit < 0.03F;
    echo->failing = poor || astray ? echo->failing + 1 : 0;
    if ((kept < 0.5F || astray) && echo->failing > 0 && moved && finder->delay >= echo->lead) {
        echo->feeds.delay += offset;
        echo->gain = echo->good_gain;
        echo->failing = 0;
        gj_drift_reset(&echo->drift, 20);
    } else if (echo->failing >= FAILING_HOPS && (kept < 0.2F || astray)) {
        start_afresh(echo);
    } else if (echo->failing >= FAILING_HOPS) {
        const float gain = gj_clip(FIRST_GAIN * finder->gain, echo->gain, echo->good_gain);
        for (size_t k = 0; k < echo->grid.bins; k++)
            echo->transition[k] = echo->gain / gain;
        gj_learner_predict(&echo->learner, &echo->convolver, echo->transition);
        gj_convolver_trim(&echo->convolver, 0, 0);
        gj_convolver_trim(&echo->convolver, 1, 0);
        for (int mic = 0; mic < 2; mic++)
            gj_history_clear(&echo->estimate[mic]);
        echo->gain = echo->good_gain = gain;
        echo->failing = 0;
    }
}

static void follow_gain(struct gj_echo *echo, const struct gj_echo_fit *fit)
{
    const struct gj_regression *gain = &fit->gain;
    const float surprise = gain->product * gain->product /
                           (gj_larger(gain->chance, THEORY * gain->energy) + GJ_TINY_POWER);
    if (surprise > GAIN_SURPRISE) {
        const float change = gain->product / gain->energy * (1 - GAIN_SURPRISE / surprise);
        echo->gain = gj_larger(echo->gain * gj_clip(1 + change, 0.1F, 10), 1e-3F * echo->good_gain);
    }
}

static void judge(struct gj_echo *echo, const struct gj_echo_fit *fit, size_t bins)
{
    const float benefit = fit->benefit / (float)bins;
    const float sent = energy_of(echo, &echo->feeds.aligned[echo->source]);
    const float playing = sent / (sent + 0.05F * echo->feed_power[echo->source] + GJ_TINY_POWER);
    echo->benefit += 0.15F * playing * (benefit - echo->benefit);
    echo->evidence = gj_clip(echo->evidence + benefit - EV_COST * playing, 0, 2);
    if (benefit > 0)
        echo->good_gain += GOOD_RATE * benefit * (echo->gain - echo->good_gain);
    if (fit->estimate_power > 0.5F * fit->heard_power) {
        echo->heard_power += 0.03F * (fit->heard_power - echo->heard_power);
        echo->error_power += 0.03F * (fit->error_power - echo->error_power);
    }
}

static void learn(struct gj_echo *echo)
{
    const size_t bins = echo->grid.bins, end = bins < FIT_BINS ? bins : FIT_BINS;
    for (int mic = 0; mic < 2; mic++)
        transform(echo, &echo->estimate[mic], echo->frame.estimate[mic], bins);
    const struct gj_echo_fit fit = echo->kernels->fit(&echo->frame, echo->gain, FIT_FIRST_BIN, end);
    judge(echo, &fit, end - FIT_FIRST_BIN);
    follow_gain(echo, &fit);
    gj_drift_follow(&echo->drift, &fit.timing, &echo->feeds);
    if (echo->frozen)
        return;
    const struct gj_echo_innovation *innovation = &echo->innovation;
    echo->kernels->innovate(innovation, &echo->frame, echo->gain, bins);
    const struct gj_observation observations[2] = {
        {.error = innovation->error[0], .variance = innovation->variance, .trust = TRUST},
        {.error = innovation->error[1]},
    };
    gj_learner_update(&echo->learner, &echo->convolver, observations);
    echo->updated = true;
}

static void trim(struct gj_echo *echo)
{
    struct gj_convolver *convolver = &echo->convolver;
    const size_t turn = echo->trims++;
    for (int in = 0; in < convolver->live_inputs; in++) {
        if ((turn + (size_t)in) % (size_t)HEAD_TRIMS == 0)
            gj_convolver_trim(convolver, in, 0);
        for (int i = 1; i < convolver->partitions; i++)
            if ((turn + (size_t)(i + in)) % (size_t)TAIL_TRIMS == 0)
                gj_convolver_trim(convolver, in, i);
    }
    echo->updated = false;
}

static void publish(struct gj_echo *echo)
{
    const bool playing = echo->awake && echo->quiet_hops<200, heard = echo->share.to> 0;
    echo->report = (struct gj_echo_report){
        .playing = playing,
        .unheard = playing && echo->unheard_hops > 300,
    };
    if (!playing || !heard)
        return;
    echo->report.removed_db = gj_larger(
        0, 10 * log10f((echo->heard_power + GJ_TINY_POWER) / (echo->error_power + GJ_TINY_POWER)));
    echo->report.delay_ms = (float)(1000 * (echo->feeds.delay + echo->lead) / echo->grid.rate);
}

static void start_hop(struct gj_echo *echo)
{
    if (echo->forgetting && echo->share.to == 0) {
        echo->forgetting = echo->locked = false;
        echo->evidence = 0;
        echo->feeds.drift = 0;
        gj_delay_finder_reset(&echo->finder);
    }
    const bool heard = echo->evidence > (echo->share.to > 0 ? 0 : 0.3F) && !echo->forgetting;
    gj_fade_to(&echo->share, heard ? echo->gain : 0, (int)echo->grid.tick);
    const int live = gj_feeds_live(&echo->feeds);
    echo->awake = live > 0;
    publish(echo);
    if (!echo->awake) {
        gj_fade_finish(&echo->share);
        return;
    }
    if (!echo->locked)
        return;
    echo->convolver.live_inputs = live;
    const bool foreseen = gj_feeds_foresee(&echo->feeds);
    const float *const coming[2] = {gj_history_last(&echo->feeds.aligned[0], echo->grid.hop),
                                    gj_history_last(&echo->feeds.aligned[1], echo->grid.hop)};
    gj_convolver_start_hop(&echo->convolver, foreseen ? coming : NULL);
}

static void tick(struct gj_echo *echo, size_t index)
{
    const size_t hop = echo->grid.hop, count = echo->grid.tick;
    const struct gj_array_kernels *array = echo->feeds.array;
    memmove(echo->peaks + 1, echo->peaks, sizeof echo->peaks - sizeof(float));
    echo->peaks[0] = gj_larger(array->peak(gj_history_last(&echo->heard[0], count), count),
                               array->peak(gj_history_last(&echo->heard[1], count), count));
    echo->loudest = array->peak(echo->peaks, sizeof echo->peaks / sizeof(float));
    if (index == 0) {
        if (!echo->forgetting)
            supervise(echo);
        start_hop(echo);
    } else if (index == 1 && echo->locked) {
        const size_t back = 2 * hop + count + (echo->convolver.foreseen ? 3 * count : 0);
        const float *const frames[2] = {gj_history_last(&echo->feeds.aligned[0], back),
                                        gj_history_last(&echo->feeds.aligned[1], back)};
        gj_learner_take_reference(&echo->learner, &echo->convolver, frames);
    } else if (index == 2) {
        for (int mic = 0; mic < 2; mic++)
            transform(echo, &echo->heard[mic], echo->frame.heard[mic], echo->grid.bins);
        find_delay(echo);
        if (echo->locked)
            learn(echo);
    } else if (index == 3 && echo->updated) {
        trim(echo);
    }
}

// Within one tick. Returns whether it changed the microphones.
static bool cancel(struct gj_echo *echo, float *const mics[2], float *const removed[2],
                   size_t phase, size_t n_frames)
{
    if (!echo->convolver.foreseen)
        gj_feeds_align(&echo->feeds, phase, n_frames);
    const float *const inputs[2] = {gj_history_last(&echo->feeds.aligned[0], n_frames),
                                    gj_history_last(&echo->feeds.aligned[1], n_frames)};
    float estimates[2][GJ_MAX_CHUNK], shares[GJ_MAX_CHUNK];
    gj_convolver_run(&echo->convolver, 0, inputs, (float *const[]){estimates[0], estimates[1]},
                     phase, n_frames);
    const struct gj_fade *share = &echo->share;
    const bool heard = share->to > 0 || !gj_fade_settled(share);
    echo->feeds.signal->curve(shares, share->from, share->to, share->position, share->length,
                              n_frames);
    for (int mic = 0; mic < 2; mic++) {
        gj_history_push(&echo->estimate[mic], estimates[mic], n_frames);
        if (!heard)
            continue;
        echo->feeds.array->multiply(removed[mic], estimates[mic], shares, n_frames);
        echo->feeds.signal->confine(removed[mic], mics[mic], echo->loudest, 2, n_frames);
        echo->feeds.array->add_scaled(mics[mic], removed[mic], -1, n_frames);
    }
    gj_fade_advance(&echo->share, n_frames);
    return heard;
}

bool gj_echo_run(struct gj_echo *echo, const float *const speakers[2], float mics[2][GJ_CHUNK_ROOM],
                 float removed[2][GJ_CHUNK_ROOM], size_t phase, size_t n_frames)
{
    bool changed = false;
    for (size_t done = 0, count; done < n_frames; done += count) {
        const size_t now = (phase + done) % echo->grid.hop, into_tick = now % echo->grid.tick;
        const float *const feeds[2] = {speakers[0] ? speakers[0] + done : NULL,
                                       speakers[1] ? speakers[1] + done : NULL};
        if (echo->awake && into_tick == 0)
            tick(echo, now / echo->grid.tick);
        if (!echo->awake) {
            count = gj_feeds_leading_silence(&echo->feeds, feeds, n_frames - done);
            if (count > 0)
                continue;
            echo->awake = true;
        }
        count = echo->grid.tick - into_tick;
        count = count < n_frames - done ? count : n_frames - done;
        gj_feeds_take(&echo->feeds, feeds, count);
        for (int mic = 0; mic < 2; mic++)
            gj_history_push(&echo->heard[mic], mics[mic] + done, count);
        if (!echo->locked)
            continue;
        if (!changed)
            memset(removed, 0, 2 * sizeof *removed);
        changed |= cancel(echo, (float *const[]){mics[0] + done, mics[1] + done},
                          (float *const[]){removed[0] + done, removed[1] + done}, now, count);
    }
    return changed;
}
