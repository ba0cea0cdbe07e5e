#include "dsp/engine/chain.h"
#include "dsp/base/delays.h"

#include "dsp/filters/filter.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

// The look-ahead that the enhancer was trained with.
#define MOST_AHEAD_S 0.0045

static int n_references(const struct gj_chain *chain)
{
    return chain->steer.count - 1;
}

static void init_histories(struct gj_chain *chain, struct gj_arena *arena)
{
    const size_t hop = chain->grid.hop;
    const size_t delay = gj_grid_frames(&chain->grid, GJ_MAX_DELAY_MS / 1000);
    for (int path = 0; path < chain->n_paths; path++) {
        gj_history_init(&chain->sum[path], arena, 2 * hop + delay + GJ_MAX_CHUNK);
        gj_history_init(&chain->difference[path], arena, 2 * hop + delay + GJ_MAX_CHUNK);
        for (int i = 0; i < n_references(chain); i++)
            gj_history_init(&chain->differences[path][i], arena, delay + GJ_MAX_CHUNK);
    }
    gj_history_init(&chain->removed_echo, arena, 2 * hop + delay + GJ_MAX_CHUNK);
    gj_history_init(&chain->reference, arena, 2 * hop + delay + GJ_MAX_CHUNK);
    gj_history_init(&chain->cancelled, arena, 2 * hop + GJ_MAX_CHUNK);
}

static struct gj_branch branch_for(const struct gj_chain *chain, struct gj_canceller *canceller)
{
    return (struct gj_branch){canceller,
                              gj_delays_for(&chain->settings, chain->grid.rate).canceller};
}

// The canceller must assume the direction and the spacing that steering does.
GJ_REALTIME static void steer_to_talker(struct gj_chain *chain)
{
    const struct gj_cues *cues = &chain->analysis.cues;
    const struct gj_compass *compass = &chain->analysis.tracker.beam.compass;
    gj_steer_to(&chain->steer, cues, gj_delays_for(&chain->settings, chain->grid.rate).steering);
    struct gj_settings assumed = chain->settings;
    assumed.spacing_cm = 100 * gj_analysis_spacing_m(&chain->analysis);
    if (assumed.protect || chain->analysis.placed) {
        const double angle_deg = gj_compass_angle_deg(compass, cues->lead_s, 0);
        assumed.steer_deg = asin(cos((angle_deg - compass->axis_deg) * M_PI / 180)) * 180 / M_PI;
    }
    gj_switcher_retune(&chain->switcher, &assumed);
}

void gj_chain_retune(struct gj_chain *chain)
{
    const struct gj_settings *settings = &chain->settings;
    const struct gj_delays delays = gj_delays_for(settings, chain->grid.rate);
    chain->resets.frozen = settings->freeze;
    gj_inputs_retune(&chain->inputs, settings);
    gj_analysis_retune(&chain->analysis, settings, delays.postfilter);
    gj_steer_mend(&chain->steer, &chain->analysis.cues);
    for (int i = 0; i < n_references(chain); i++)
        gj_blocker_retune(&chain->blockers[i], settings->protect, delays.blocker,
                          chain->analysis.cues.leaks[i]);
    gj_guard_retune(&chain->guard, settings->protect);
    gj_postfilter_retune(&chain->postfilter, settings, delays.postfilter);
    gj_output_retune(&chain->output, settings);
    gj_feedback_retune(&chain->feedback, settings->feedback, chain->output.gain.to);
    steer_to_talker(chain);
}

// The first settings hold from the first frame.
static void finish_fades(struct gj_chain *chain)
{
    chain->analysis.leads_s[0] = chain->analysis.leads_s[1] = chain->analysis.tracker.lead_s;
    gj_steer_settle(&chain->steer);
    for (int i = 0; i < n_references(chain); i++) {
        gj_fir_settle(&chain->blockers[i].delay);
        gj_fir_settle(&chain->blockers[i].leak);
    }
    gj_postfilter_settle(&chain->postfilter);
    gj_fade_finish(&chain->feedback.plain);
    gj_fade_finish(&chain->feedback.voice);
    gj_fade_finish(&chain->output.wet);
    gj_fade_finish(&chain->output.gain);
}

void gj_chain_init(struct gj_chain *chain, struct gj_arena *arena,
                   const struct gj_engine_setup *setup, struct gj_canceller *canceller)
{
    static const struct gj_calibration nothing_learned;
    const struct gj_calibration *calibration =
        setup->calibration ? setup->calibration : &nothing_learned;
    const struct gj_grid *grid = &chain->grid;
    chain->grid = gj_grid_for(setup->rate);
    chain->n_paths = setup->n_paths;
    chain->settings = *setup->settings;

    // A float file may be scaled like integers, but a live sample that large is a fault.
    gj_inputs_init(&chain->inputs, arena, grid, setup->limiter ? 8 : 1e5F);
    const int count = gj_setup_microphones(setup);
    const size_t analysed = 2 * grid->hop + gj_grid_frames(grid, GJ_MAX_DELAY_MS / 1000);
    gj_feedback_init(&chain->feedback, arena, grid, count);
    gj_echo_init(&chain->echo, arena, grid, count);
    gj_steer_init(&chain->steer, arena, grid, count, setup->n_paths, count > 2 ? analysed : 0);
    for (int i = 0; i < n_references(chain); i++)
        gj_blocker_init(&chain->blockers[i], arena, grid);
    gj_switcher_init(&chain->switcher, grid, branch_for(chain, canceller));
    gj_guard_init(&chain->guard, grid);
    gj_postfilter_init(&chain->postfilter, arena, grid, setup->n_paths);
    gj_output_init(&chain->output, grid, setup->limiter);
    gj_analysis_init(&chain->analysis, arena, grid, setup->geometry, calibration);
    init_histories(chain, arena);
    if (arena->failed)
        return;
    gj_chain_retune(chain);
    finish_fades(chain);
}

void gj_chain_take(struct gj_chain *chain, const struct gj_settings *settings,
                   struct gj_canceller *canceller, struct gj_handover *handover)
{
    chain->settings = *settings;
    if (canceller)
        gj_switcher_offer(&chain->switcher, branch_for(chain, canceller), handover);
}

void gj_chain_reset(struct gj_chain *chain, enum gj_reset_cause cause)
{
    // An array's other microphones still tell where the voices are.
    if (cause == GJ_RESET_ASKED || (!chain->settings.freeze && !chain->analysis.array))
        gj_analysis_reset(&chain->analysis);
    if (cause == GJ_RESET_ASKED) {
        gj_feedback_reset(&chain->feedback);
        gj_echo_reset(&chain->echo);
    }
    gj_resets_request(&chain->resets, cause, chain->switcher.running.canceller);
}

bool gj_chain_needs_ticks(const struct gj_chain *chain)
{
    return chain->settings.protect || chain->settings.filter->needs_ticks ||
           chain->switcher.leaving.canceller || chain->guard.share.to == 0 ||
           chain->resets.pending || chain->settings.postfilter_db > 0 ||
           gj_postfilter_busy(&chain->postfilter) || gj_echo_busy(&chain->echo) ||
           gj_leveller_busy(&chain->output.leveller) || gj_feedback_busy(&chain->feedback);
}

size_t gj_chain_most_frames(const struct gj_chain *chain)
{
    return gj_feedback_busy(&chain->feedback) ? chain->feedback.most_frames : GJ_MAX_CHUNK;
}

static void note_echo(struct gj_chain *chain, float echo[][GJ_CHUNK_ROOM], bool echoing,
                      size_t n_frames)
{
    if (!echoing && chain->echo_frames == 0)
        return;
    float sum[GJ_MAX_CHUNK] = {0};
    const float *shares = chain->steer.now.rows[0];
    for (int mic = 0; mic < chain->steer.count && echoing; mic++)
        chain->inputs.array->add_scaled(sum, echo[mic], shares[mic], n_frames);
    gj_history_push(&chain->removed_echo, sum, n_frames);
    chain->echo_frames = echoing ? chain->removed_echo.length
                                 : chain->echo_frames - MIN(n_frames, chain->echo_frames);
}

static void run_inputs(struct gj_chain *chain, const struct gj_buffers *paths, size_t offset,
                       size_t n_frames)
{
    const float *const *feeds = paths[GJ_PATH_MAIN].speakers;
    const float *const speakers[2] = {feeds[0] ? feeds[0] + offset : NULL,
                                      feeds[1] ? feeds[1] + offset : NULL};
    typedef float chunks[GJ_MOST_MICROPHONES][GJ_CHUNK_ROOM];
    chunks mics, echo, feedback;
    bool echoing = false, looping = false;
    const int count = chain->steer.count;
    for (int path = 0; path < chain->n_paths; path++) {
        gj_inputs_clean(&chain->inputs, path, paths[path].in, chain->analysis.lone ? 1 : count,
                        offset, mics, n_frames);
        // The second must not fall silent while it fades out.
        if (chain->analysis.lone && count == 2)
            memcpy(mics[1], mics[0], n_frames * sizeof(float));
        for (int mic = 0; mic < count && echoing; mic++)
            chain->inputs.array->add_scaled(mics[mic], echo[mic], -1, n_frames);
        for (int mic = 0; mic < count && looping; mic++)
            chain->inputs.array->add_scaled(mics[mic], feedback[mic], -1, n_frames);
        if (path == GJ_PATH_MAIN) {
            looping = gj_feedback_cancel(&chain->feedback, mics, feedback, chain->phase, n_frames);
            echoing = gj_echo_run(&chain->echo, speakers, mics, echo, chain->phase, n_frames);
        }
        for (int mic = 0; mic < count; mic++)
            gj_history_push(&chain->steer.mics[path][mic], mics[mic], n_frames);
    }
    note_echo(chain, echo, echoing, n_frames);
}

// With one microphone the cancellers rest, from when they are no longer heard. One that wakes has
// missed the time between, and starts afresh.
static void count_inputs(struct gj_chain *chain, const struct gj_buffers *buffers)
{
    const bool lone = chain->steer.count == 1 || (chain->steer.count == 2 && !buffers->in[1]);
    if (lone != chain->analysis.lone) {
        gj_analysis_count_inputs(&chain->analysis, lone);
        gj_steer_mend(&chain->steer, &chain->analysis.cues);
    }
    if (chain->switcher.idle && !lone)
        gj_resets_request(&chain->resets, GJ_RESET_INPUTS, chain->switcher.running.canceller);
    chain->switcher.idle = lone && (chain->steer.count == 1 || gj_guard_closed(&chain->guard));
}

static void push_view(const struct gj_chain *chain, struct gj_history *history,
                      const float *const *signals, size_t n_frames)
{
    if (n_references(chain) == 1 && signals[0]) {
        gj_history_push(history, signals[0], n_frames);
        return;
    }
    float view[GJ_MAX_CHUNK] = {0};
    for (int i = 0; i < n_references(chain) && signals[i]; i++)
        chain->inputs.array->add_scaled(view, signals[i], chain->analysis.cues.view[i], n_frames);
    gj_history_push(history, view, n_frames);
}

struct front_buffers {
    float rows[GJ_MOST_MICROPHONES][GJ_CHUNK_ROOM];
    float references[GJ_MOST_MICROPHONES - 1][GJ_CHUNK_ROOM];
};

static void run_front(struct gj_chain *chain, int path, struct front_buffers *buffers,
                      struct gj_chunk *chunk)
{
    const size_t n_frames = chunk->n_frames;
    const int count = chain->switcher.idle ? 0 : n_references(chain);
    const float *differences[GJ_MOST_MICROPHONES - 1] = {0},
                                                   *references[GJ_MOST_MICROPHONES - 1] = {0};
    gj_steer_run(&chain->steer, path, buffers->rows, 1 + count, n_frames);
    gj_history_push(&chain->sum[path], buffers->rows[0], n_frames);
    for (int i = 0; i < count; i++) {
        differences[i] = buffers->rows[1 + i];
        gj_history_push(&chain->differences[path][i], differences[i], n_frames);
        references[i] =
            gj_blocker_run(&chain->blockers[i], &chain->sum[path], &chain->differences[path][i],
                           buffers->references[i], n_frames);
    }
    push_view(chain, &chain->difference[path], differences, n_frames);
    if (path == GJ_PATH_MAIN)
        push_view(chain, &chain->reference, references, n_frames);
    chunk->sum[path] = buffers->rows[0];
    chunk->difference[path] = differences[0];
    chunk->reference[path] = references[0];
    for (int i = 1; i < count; i++)
        chunk->others[path][i - 1] = references[i];
}

static void run_back(struct gj_chain *chain, int path, struct gj_cancelled *cancelled,
                     const struct gj_buffers *buffers, size_t offset, size_t n_frames)
{
    gj_guard_run(&chain->guard, path, cancelled->dry, cancelled->voice, n_frames);
    const struct gj_post_signals post = gj_postfilter_run(&chain->postfilter, path, cancelled->dry,
                                                          cancelled->voice, chain->phase, n_frames);
    // Bypass and the meters take the sum as it was before the echo was cancelled.
    const float *dry = post.dry;
    float with_echo[GJ_MAX_CHUNK];
    if (chain->echo_frames > 0) {
        const size_t delay = (size_t)gj_settings_delay_frames(&chain->settings, chain->grid.rate);
        chain->inputs.signal->mix(with_echo, dry, 1,
                                  gj_history_last(&chain->removed_echo, n_frames + delay), 1,
                                  n_frames);
        dry = with_echo;
    }
    gj_output_run(&chain->output, path, dry, post.wet, buffers, offset, n_frames);
}

void gj_chain_run(struct gj_chain *chain, const struct gj_buffers *paths, size_t offset,
                  size_t n_frames, struct gj_handover *handover)
{
    const struct gj_cues *cues = &chain->analysis.cues;
    struct gj_chunk chunk = {.n_frames = n_frames, .phase = chain->phase, .cues = cues};

    count_inputs(chain, &paths[GJ_PATH_MAIN]);
    run_inputs(chain, paths, offset, n_frames);
    struct front_buffers front[GJ_MAX_PATHS];
    for (int path = 0; path < chain->n_paths; path++)
        run_front(chain, path, &front[path], &chunk);

    struct gj_cancelled cancelled[GJ_MAX_PATHS];
    if (!gj_switcher_run(&chain->switcher, &chunk, chain->sum, chain->n_paths, cancelled))
        gj_resets_request(&chain->resets, GJ_RESET_DIVERGED, chain->switcher.running.canceller);
    gj_history_push(&chain->cancelled, cancelled[GJ_PATH_MAIN].voice, n_frames);

    for (int path = 0; path < chain->n_paths; path++)
        run_back(chain, path, &cancelled[path], &paths[path], offset, n_frames);
    gj_feedback_play(&chain->feedback, paths[GJ_PATH_MAIN].out + offset, n_frames);

    gj_steer_advance(&chain->steer, n_frames);
    for (int i = 0; i < n_references(chain); i++)
        gj_blocker_advance(&chain->blockers[i], n_frames);
    gj_switcher_advance(&chain->switcher, n_frames, handover);
    gj_guard_advance(&chain->guard, n_frames);
    gj_postfilter_advance(&chain->postfilter, n_frames);
    gj_output_advance(&chain->output, n_frames);
    chain->phase = (chain->phase + n_frames) % chain->grid.hop;
}

static void analyse(struct gj_chain *chain, size_t tick)
{
    const struct gj_cues *cues = &chain->analysis.cues;
    const struct gj_signals signals = {
        .inputs = chain->inputs.heard,
        .mics = chain->steer.mics[GJ_PATH_MAIN],
        .delays = chain->steer.delays,
        .sum = &chain->sum[GJ_PATH_MAIN],
        .difference = &chain->difference[GJ_PATH_MAIN],
        .reference = chain->switcher.idle ? NULL : &chain->reference,
        .echo = chain->echo_frames > 0 ? &chain->removed_echo : NULL,
        .cancelled = &chain->cancelled,
        .guarded = &chain->postfilter.paths[GJ_PATH_MAIN].voice,
        .steering = (size_t)chain->steer.headroom,
        .blocker = chain->blockers->look_ahead,
        .canceller = chain->switcher.running.delay,
        .silent = gj_inputs_silent(&chain->inputs),
        .probing = chain->feedback.state == GJ_FEEDBACK_TESTING ||
                   chain->feedback.state == GJ_FEEDBACK_LEARNING,
    };
    gj_analysis_tick(&chain->analysis, tick, &signals);
    if (tick % 2 == GJ_ANALYSIS_TICK % 2)
        gj_postfilter_follow(&chain->postfilter, cues);
    gj_steer_mend(&chain->steer, cues);
    if (cues->turned)
        gj_chain_reset(chain, GJ_RESET_INPUTS);
    if (cues->lead_s != chain->steer.lead_s)
        steer_to_talker(chain);
    else if (chain->analysis.array && tick == GJ_ANALYSIS_TICK)
        gj_steer_to(&chain->steer, cues, chain->steer.headroom);
    const bool blocking = chain->settings.protect && !chain->switcher.idle;
    for (int i = 0; i < n_references(chain) && blocking && tick == GJ_ANALYSIS_TICK; i++)
        gj_blocker_follow(&chain->blockers[i], cues->leaks[i]);
    if (tick == GJ_ANALYSIS_TICK)
        gj_leveller_follow(&chain->output.leveller, cues);
}

struct gj_enhancer_signals gj_chain_enhancer_signals(const struct gj_chain *chain, size_t count)
{
    const struct gj_cues *cues = &chain->analysis.cues;
    const size_t lagging = count + gj_postfilter_lag(&chain->postfilter);
    const size_t cancelling = chain->switcher.running.delay, early = lagging + cancelling;
    const size_t unsteered = early + (size_t)chain->steer.headroom;
    const size_t ahead = MIN(cancelling, gj_grid_frames(&chain->grid, MOST_AHEAD_S));
    const struct gj_history *feed = &chain->echo.feeds.sent[GJ_FEED_MID];
    const size_t played = unsteered + (chain->echo.locked ? (size_t)chain->echo.feeds.delay : 0);
    struct gj_enhancer_signals signals = {
        .ahead = gj_history_last(&chain->sum[GJ_PATH_MAIN], early - ahead),
        .echo = chain->echo_frames > 0 ? gj_history_last(&chain->removed_echo, unsteered) : NULL,
        .feed = gj_echo_expected(&chain->echo) ? gj_history_last(feed, MIN(played, feed->length))
                                               : NULL,
        .keep_every_voice = cues->single || chain->analysis.tracker.keep_every_voice,
        .gains_now = cues->gains_now,
        .gains_past = cues->gains_past,
        .hindsight = fminf(1, (float)(lagging - count) / (float)chain->grid.hop),
    };
    const bool idle = chain->switcher.idle;
    for (int path = 0; path < chain->n_paths; path++) {
        const float *output = gj_history_last(&chain->postfilter.paths[path].voice, lagging);
        signals.paths[path] = (struct gj_enhancer_path_signals){
            output,
            idle ? output : gj_history_last(&chain->sum[path], early),
            idle ? NULL : gj_history_last(&chain->difference[path], early),
        };
    }
    return signals;
}

bool gj_chain_tick(struct gj_chain *chain)
{
    const size_t count = chain->grid.tick, tick = chain->phase / count;
    gj_feedback_tick(&chain->feedback, tick, chain->settings.freeze);
    gj_echo_tick(&chain->echo, tick, chain->settings.freeze);
    analyse(chain, tick);
    if (tick % 2 == 0 && gj_postfilter_listens(&chain->postfilter)) {
        const struct gj_enhancer_signals signals =
            gj_chain_enhancer_signals(chain, 2 * chain->grid.hop);
        gj_postfilter_enhance(&chain->postfilter, &signals);
    }

    const struct gj_cues *cues = &chain->analysis.cues;
    const struct gj_history *sum = &chain->sum[GJ_PATH_MAIN];
    const struct gj_guard_view view = {
        .dry = gj_history_last(sum, count + chain->switcher.running.delay),
        .voice = gj_history_last(&chain->cancelled, count),
        .ahead = gj_history_last(sum, count),
        .talker_cancelled = cues->talker_cancelled,
        .idle = cues->single || cues->noiseless || chain->resets.pending,
    };
    struct gj_canceller *canceller = chain->switcher.running.canceller;
    if (gj_guard_tick(&chain->guard, &view))
        gj_resets_request(&chain->resets, GJ_RESET_HARMFUL, canceller);
    if (chain->resets.pending && gj_guard_closed(&chain->guard)) {
        gj_resets_carry_out(&chain->resets, canceller);
        gj_guard_forgive(&chain->guard);
    }
    return tick == GJ_ANALYSIS_TICK;
}
