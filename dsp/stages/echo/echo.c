#include "dsp/stages/echo/echo.h"

#include "dsp/base/scalar.h"

#include <string.h>

#define MOST_DELAY_S 0.52
#define MOST_LOOP_S 0.13 // under a vibrato's period, which would pass for a loop

// The filter starts this long before the echo's peak, for a nearer loudspeaker or microphone and
// for the ringing of converters.
#define LEAD_S 0.0035F

// After a jump of the delay.
enum { SETTLING_HOPS = 4 };

// The estimate is never more than this many times what the microphones have just heard.
#define MOST_OVERSHOOT 2.0F

#define PLAYING_POWER 1e-8F
#define PLAYING_S 3.0
#define UNHEARD_S 4.0

// Even an echo far under the talker is found this soon, and then again and again. A feed's own
// noise does not count, as its echo may be lost in the room's.
#define LOUD_FEED_POWER 3e-5F
#define FIRST_EXPECTED_S 0.7
#define EXPECTED_S 8.0

// A silent stream may well have stopped and started again, so drift is not carried on for ever.
#define MOST_SLEEP_S 60.0

// Tick 0 filters the past hops, and tick 3 trims what was learned.
enum { WATCH_TICK = 1, LEARN_TICK = 2 };

static void init(struct gj_echo *echo, struct gj_arena *arena, const struct gj_grid *grid,
                 int n_mics, enum gj_echo_loop loop)
{
    *echo = (struct gj_echo){.loop = loop,
                             .grid = *grid,
                             .n_mics = n_mics,
                             .expected_s = FIRST_EXPECTED_S,
                             .feed = gj_spectrum_take(arena, GJ_CORRELATOR_BINS)};
    const double most_delay_s = loop == GJ_LOOP_NONE ? MOST_DELAY_S : MOST_LOOP_S;
    gj_echo_path_init(&echo->path, arena, grid, n_mics, loop != GJ_LOOP_NONE);
    gj_feeds_init(&echo->feeds, arena, grid, gj_grid_frames(grid, most_delay_s),
                  (size_t)echo->path.convolver.partitions * grid->hop);
    gj_delay_finder_init(&echo->finder, arena, grid, n_mics, most_delay_s);
    gj_fade_init(&echo->share, 0);
    for (int mic = 0; mic < echo->n_mics; mic++)
        gj_history_init(&echo->heard[mic], arena, 2 * grid->hop);
}

void gj_echo_init(struct gj_echo *echo, struct gj_arena *arena, const struct gj_grid *grid,
                  int n_mics)
{
    init(echo, arena, grid, n_mics, GJ_LOOP_NONE);
}

void gj_echo_init_looped(struct gj_echo *echo, struct gj_arena *arena, const struct gj_grid *grid,
                         int n_mics)
{
    init(echo, arena, grid, n_mics, GJ_LOOP_PROBED);
}

bool gj_echo_busy(const struct gj_echo *echo)
{
    return echo->awake;
}

// The work of a tick waits for the next chunk, so that none is missed on waking.
void gj_echo_tick(struct gj_echo *echo, size_t index, bool frozen)
{
    (void)index;
    echo->frozen = frozen;
}

void gj_echo_reset(struct gj_echo *echo)
{
    echo->forgetting = true;
}

static void restart(struct gj_echo *echo)
{
    const double delay = echo->finder.delay, lead = LEAD_S * echo->grid.rate;
    echo->feeds.delay = delay > 0 ? floor(delay - (delay > 2 * lead ? lead : delay / 2)) : 0;
    echo->lead = delay - echo->feeds.delay;
    echo->locked = true;
    echo->meter = (struct gj_echo_meter){0};
    gj_echo_path_reset(&echo->path);
    gj_drift_reset(&echo->drift);
    gj_supervisor_restart(&echo->supervisor, &echo->finder);
}

static void act_on_finding(struct gj_echo *echo)
{
    const double offset = echo->finder.delay - echo->lead - echo->feeds.delay;
    const float gain = echo->supervisor.gain;
    const enum gj_remedy remedy =
        echo->locked
            ? gj_supervisor_advise(&echo->supervisor, &echo->finder, offset / echo->grid.rate)
            : GJ_REMEDY_RESTART;
    if (remedy == GJ_REMEDY_RELEARN) {
        gj_echo_path_relearn(&echo->path, gain / echo->supervisor.gain);
        echo->meter = (struct gj_echo_meter){0};
        echo->finder.agreed = 0; // or it would relearn again before that has had any effect
    } else if (remedy == GJ_REMEDY_SHIFT && gj_feeds_shift(&echo->feeds, offset)) {
        gj_drift_jump(&echo->drift);
        echo->settling_hops = SETTLING_HOPS;
    } else if (remedy != GJ_REMEDY_NONE) {
        restart(echo);
    }
}

static void forget(struct gj_echo *echo)
{
    echo->forgetting = echo->locked = false;
    echo->supervisor = (struct gj_supervisor){0};
    echo->feeds.drift = echo->unheard_s = 0;
    echo->expected_s = fmax(echo->expected_s, FIRST_EXPECTED_S);
    echo->settling_hops = 0;
    gj_delay_finder_reset(&echo->finder);
}

static void publish(struct gj_echo *echo)
{
    const bool playing = echo->playing_s > 0;
    echo->report = (struct gj_echo_report){.playing = playing,
                                           .unheard = playing && echo->unheard_s >= UNHEARD_S};
    if (playing && gj_echo_ignores_feed(echo)) {
        echo->report.unheard = echo->report.late = true;
        echo->report.late_ms = (float)(1000 * echo->finder.late_delay / echo->grid.rate);
    }
    if (!playing || !echo->supervisor.helping)
        return;
    echo->report.removed_db = gj_echo_meter_removed_db(&echo->meter);
    echo->report.delay_ms = (float)(1000 * (echo->feeds.delay + echo->lead) / echo->grid.rate);
}

static void start_hop(struct gj_echo *echo)
{
    if (echo->forgetting && echo->share.to == 0)
        forget(echo);
    if (echo->finder.found && !gj_supervisor_content(&echo->supervisor) &&
        echo->settling_hops == 0 && !echo->frozen && !echo->forgetting &&
        !gj_echo_ignores_feed(echo) &&
        (echo->loop == GJ_LOOP_NONE || (echo->loop == GJ_LOOP_PROBED && !echo->supervisor.helping)))
        act_on_finding(echo);
    const bool subtracting =
        (echo->supervisor.helping || (echo->locked && echo->loop != GJ_LOOP_NONE)) &&
        !echo->forgetting;
    gj_fade_to(&echo->share, subtracting ? echo->supervisor.gain : 0, (int)echo->grid.tick);
    echo->awake = gj_feeds_live(&echo->feeds) > 0;
    if (echo->awake && echo->locked)
        gj_echo_path_start_hop(&echo->path, &echo->feeds);
    publish(echo);
}

static float power_of(const struct gj_echo *echo, const struct gj_history *history)
{
    const float *samples = gj_history_last(history, echo->grid.hop);
    return echo->feeds.array->dot(samples, samples, echo->grid.hop) / (float)echo->grid.hop;
}

// The first of two signals, unless the other has for a while been ten times as strong. Returns
// their power together.
static float choose(const struct gj_echo *echo, struct gj_echo_choice *choice,
                    const struct gj_history signals[2])
{
    const float powers[2] = {power_of(echo, &signals[0]), power_of(echo, &signals[1])};
    for (int i = 0; i < 2; i++)
        choice->power[i] += 0.02F * (powers[i] - choice->power[i]);
    if (choice->power[1 - choice->chosen] > 10 * choice->power[choice->chosen])
        choice->chosen = 1 - choice->chosen;
    return powers[0] + powers[1];
}

static void watch_feeds(struct gj_echo *echo)
{
    const float power = choose(echo, &echo->source, echo->feeds.sent);
    const bool sounding = power > PLAYING_POWER;
    gj_feeds_allow(&echo->feeds, power);
    echo->playing_s = sounding ? PLAYING_S : echo->playing_s - echo->grid.hop_s;
    echo->unheard_s = echo->supervisor.helping ? 0 : echo->unheard_s + sounding * echo->grid.hop_s;
    if (echo->n_mics > 1)
        choose(echo, &echo->mic, echo->heard);
    const size_t age = (size_t)(GJ_TICKS_PER_HOP + WATCH_TICK - LEARN_TICK) * echo->grid.tick;
    const float *frame =
        gj_history_last(&echo->feeds.sent[echo->source.chosen], 2 * echo->grid.hop + age);
    gj_echo_path_transform(&echo->path, frame, echo->feed, GJ_CORRELATOR_BINS);
    gj_delay_finder_search(&echo->finder, echo->feed, echo->path.frame.heard, echo->mic.chosen);
    if (echo->finder.found || echo->supervisor.helping)
        echo->expected_s = EXPECTED_S;
    else if (power > LOUD_FEED_POWER)
        echo->expected_s -= echo->grid.hop_s;
    echo->forgetting |= echo->locked && gj_echo_ignores_feed(echo);
}

static void learn(struct gj_echo *echo)
{
    gj_drift_wait(&echo->drift, 1);
    for (int mic = 0; mic < echo->n_mics; mic++)
        gj_echo_path_transform(&echo->path, gj_history_last(&echo->heard[mic], 2 * echo->grid.hop),
                               echo->path.frame.heard[mic], echo->grid.bins);
    if (!echo->locked)
        return;
    if (echo->settling_hops > 0) {
        echo->settling_hops--;
        return;
    }
    struct gj_echo_fit fit = gj_echo_path_fit(&echo->path, echo->supervisor.gain);
    if (gj_panning_is_new(&echo->panning, &echo->feeds)) {
        fit.gain = fit.timing = (struct gj_regression){0};
        echo->finder.agreed = 0;
    }
    const int source = echo->source.chosen;
    const float sent = power_of(echo, &echo->feeds.aligned[source]);
    const float playing = sent / (sent + 0.05F * echo->source.power[source] + GJ_TINY_POWER);
    // A held note shows the path at a few points only, which say nothing of its gain or timing.
    if (echo->loop == GJ_LOOP_CLOSED && gj_whitener_hears_note(&echo->path.whitener))
        fit.gain = fit.timing = (struct gj_regression){0};
    gj_echo_meter_listen(&echo->meter, &echo->path.frame, echo->supervisor.gain, echo->grid.bins);
    const bool was_content = gj_supervisor_content(&echo->supervisor);
    gj_supervisor_observe(&echo->supervisor, &fit, playing);
    // The old peak would hide a new one for a while.
    if (was_content && !gj_supervisor_content(&echo->supervisor))
        gj_delay_finder_reset(&echo->finder);
    gj_drift_follow(&echo->drift, &fit.timing, &echo->feeds);
    if (!echo->frozen)
        gj_echo_path_update(&echo->path, echo->supervisor.gain, echo->mic.chosen,
                            echo->supervisor.alone);
}

static void tick(struct gj_echo *echo, size_t index)
{
    const struct gj_array_kernels *array = echo->feeds.array;
    const size_t count = echo->grid.tick, kept = sizeof echo->peaks / sizeof *echo->peaks;
    memmove(echo->peaks + 1, echo->peaks, (kept - 1) * sizeof *echo->peaks);
    echo->peaks[0] = 0;
    for (int mic = 0; mic < echo->n_mics; mic++)
        echo->peaks[0] = gj_larger(echo->peaks[0],
                                   array->peak(gj_history_last(&echo->heard[mic], count), count));
    echo->loudest = array->peak(echo->peaks, kept);
    if (index == 0) {
        start_hop(echo);
    } else if (index == WATCH_TICK) {
        watch_feeds(echo);
        if (echo->locked)
            gj_echo_path_take_reference(&echo->path);
    } else if (index == LEARN_TICK) {
        learn(echo);
    } else if (echo->locked) {
        gj_echo_path_finish_hop(&echo->path, &echo->feeds, echo->mic.chosen);
    }
}

// Returns how many of the frames it slept through.
static size_t sleep_on(struct gj_echo *echo, const float *const speakers[2], size_t n_frames)
{
    const size_t silent = gj_feeds_leading_silence(&echo->feeds, speakers, n_frames);
    const size_t most = gj_grid_frames(&echo->grid, MOST_SLEEP_S);
    echo->slept_frames = echo->slept_frames + silent < most ? echo->slept_frames + silent : most;
    const double slept_s = (double)echo->slept_frames / echo->grid.rate;
    if (slept_s > echo->playing_s)
        echo->report = (struct gj_echo_report){0};
    if (silent == n_frames)
        return silent;
    echo->playing_s -= slept_s;
    gj_feeds_drift(&echo->feeds, echo->slept_frames);
    gj_drift_wait(&echo->drift, (float)(slept_s / echo->grid.hop_s));
    echo->slept_frames = 0;
    echo->awake = true;
    return silent;
}

// For `n_frames` from frame `first` of the chunk.
static void subtract(struct gj_echo *echo, float mics[][GJ_CHUNK_ROOM],
                     float removed[][GJ_CHUNK_ROOM], size_t first, size_t n_frames)
{
    const struct gj_feeds *feeds = &echo->feeds;
    for (int mic = 0; mic < echo->n_mics; mic++) {
        float *heard = mics[mic] + first, *part = removed[mic] + first;
        const struct gj_fade *share = &echo->share;
        feeds->signal->curve(part, share->from, share->to, share->position, share->length,
                             n_frames);
        feeds->array->multiply(part, part, gj_history_last(&echo->path.estimate[mic], n_frames),
                               n_frames);
        feeds->signal->confine(part, heard, echo->loudest, MOST_OVERSHOOT, n_frames);
        feeds->array->add_scaled(heard, part, -1, n_frames);
    }
    gj_fade_advance(&echo->share, n_frames);
}

bool gj_echo_run(struct gj_echo *echo, const float *const speakers[2], float mics[][GJ_CHUNK_ROOM],
                 float removed[][GJ_CHUNK_ROOM], size_t phase, size_t n_frames)
{
    bool changed = false;
    size_t count = 0;
    for (size_t done = 0; done < n_frames; done += count) {
        const size_t now = (phase + done) % echo->grid.hop, into_tick = now % echo->grid.tick;
        const float *const feeds[2] = {speakers[0] ? speakers[0] + done : NULL,
                                       speakers[1] ? speakers[1] + done : NULL};
        if (echo->awake && into_tick == 0)
            tick(echo, now / echo->grid.tick);
        count = echo->awake ? 0 : sleep_on(echo, feeds, n_frames - done);
        if (count > 0)
            continue;
        count = echo->grid.tick - into_tick;
        count = count < n_frames - done ? count : n_frames - done;
        gj_feeds_take(&echo->feeds, feeds, count);
        for (int mic = 0; mic < echo->n_mics; mic++)
            gj_history_push(&echo->heard[mic], mics[mic] + done, count);
        if (echo->locked)
            gj_echo_path_run(&echo->path, &echo->feeds, now, count);
        if (echo->share.to == 0 && gj_fade_settled(&echo->share))
            continue;
        if (!changed && count < n_frames)
            memset(removed, 0, (size_t)echo->n_mics * sizeof *removed);
        subtract(echo, mics, removed, done, count);
        changed = true;
    }
    return changed;
}
