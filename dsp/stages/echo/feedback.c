#include "dsp/stages/echo/feedback.h"

#include "dsp/base/scalar.h"

#include <string.h>

enum { CHUNKS_PER_TICK = 4 };

#define FIRST_TALKER_PEAK 0.25F
#define PROBE_SHARE 0.07F // its root mean square, of the talker's peaks
#define PROBE_CORNER_HZ 700
#define TEST_S 0.45

// The voice's gain times the root mean square of what the filter expects to miss.
#define SAFE_LOOP 0.35F
#define LEAST_VOICE 0.03F
#define LEAST_LEARNING_S 1.0
#define MOST_LEARNING_S 3.0

// Of the gain at which the path has lately fitted. In a weak loop that gain is unsure.
#define GAIN_FALLEN 0.7F
#define GAIN_HALVED 0.5F
#define GAIN_LOST 0.3F
#define STRONG_LOOP 0.6F

#define NOTE_DOUBT_S 0.3
#define STEP_DOUBT_S 0.18 // a howl presses on against a higher ceiling without a break
#define HUSH_S 0.14
#define DIED_AWAY 0.6F

// A howl this soon after the last one costs 3 dB, which comes back in 20 s.
#define RELAPSE_S 2.0
#define BACK_OFF 0.7F
#define RECOVERY 1.0003F

#define HOWLING_S 3.0

void gj_feedback_init(struct gj_feedback *feedback, struct gj_arena *arena,
                      const struct gj_grid *grid, int n_mics)
{
    *feedback = (struct gj_feedback){.most_frames = grid->tick / CHUNKS_PER_TICK, .random = {1}};
    gj_echo_init_looped(&feedback->echo, arena, grid, n_mics);
    gj_shifter_init(&feedback->shifter, grid->rate);
    gj_howl_init(&feedback->howl, arena, grid);
    gj_history_init(&feedback->played, arena, feedback->most_frames);
    gj_fade_init(&feedback->voice, 1);
    gj_fade_init(&feedback->probe, 0);
    gj_fade_init(&feedback->plain, 1);
}

bool gj_feedback_probing(const struct gj_feedback *feedback)
{
    return feedback->state == GJ_FEEDBACK_TESTING || feedback->state == GJ_FEEDBACK_LEARNING;
}

static void enter(struct gj_feedback *feedback, enum gj_feedback_state state)
{
    feedback->state = state;
    feedback->state_s = 0;
    feedback->echo.loop = gj_feedback_probing(feedback) ? GJ_LOOP_PROBED : GJ_LOOP_CLOSED;
}

static void start(struct gj_feedback *feedback)
{
    gj_echo_reset(&feedback->echo);
    gj_howl_reset(&feedback->howl, FIRST_TALKER_PEAK * feedback->output_gain);
    feedback->suspicious = feedback->relapsed = false;
    feedback->most_voice = 1;
    feedback->howling_s = 0;
    gj_fade_to(&feedback->voice, 0, (int)feedback->echo.grid.tick);
    enter(feedback, GJ_FEEDBACK_TESTING);
}

void gj_feedback_retune(struct gj_feedback *feedback, bool on, float output_gain)
{
    feedback->muted = output_gain == 0;
    if (feedback->muted)
        gj_fade_to(&feedback->probe, 0, (int)feedback->echo.grid.tick);
    else if (feedback->output_gain > 0)
        gj_howl_scale(&feedback->howl, output_gain / feedback->output_gain);
    const bool first_heard = feedback->output_gain == 0 && !feedback->muted;
    if (!feedback->muted)
        feedback->output_gain = output_gain;

    if (on && (feedback->state == GJ_FEEDBACK_OFF || first_heard))
        start(feedback);
    if (!on) {
        feedback->state = GJ_FEEDBACK_OFF;
        gj_echo_reset(&feedback->echo);
    }
    gj_fade_to(&feedback->plain, !on, (int)feedback->echo.grid.tick);
}

void gj_feedback_reset(struct gj_feedback *feedback)
{
    if (feedback->state != GJ_FEEDBACK_OFF)
        start(feedback);
}

bool gj_feedback_busy(const struct gj_feedback *feedback)
{
    return feedback->state != GJ_FEEDBACK_OFF || !gj_fade_settled(&feedback->plain);
}

bool gj_feedback_howling(const struct gj_feedback *feedback)
{
    return feedback->state != GJ_FEEDBACK_OFF && feedback->howling_s > 0;
}

bool gj_feedback_cancel(struct gj_feedback *feedback, float mics[][GJ_CHUNK_ROOM],
                        float removed[][GJ_CHUNK_ROOM], size_t phase, size_t n_frames)
{
    if (!gj_feedback_busy(feedback))
        return false;
    const float *const played[2] = {gj_history_last(&feedback->played, feedback->most_frames)};
    return gj_echo_run(&feedback->echo, played, mics, removed, phase, n_frames);
}

// Most of it is low, where the talker would drown it. Its variance is 1.
static void draw_probe(struct gj_feedback *feedback, float *probe, size_t n_frames)
{
    const float keep = expf((float)(-2 * M_PI * PROBE_CORNER_HZ / feedback->echo.grid.rate));
    const float share = sqrtf(1 - keep * keep);
    for (size_t i = 0; i < n_frames; i++) {
        const float white = (float)(sqrt(12) * (gj_random_uniform(&feedback->random) - 0.5));
        probe[i] = feedback->rumble = keep * feedback->rumble + share * white;
    }
}

void gj_feedback_play(struct gj_feedback *feedback, float *out, size_t n_frames)
{
    if (!gj_feedback_busy(feedback))
        return;
    float voice[GJ_MAX_CHUNK], probe[GJ_MAX_CHUNK];
    gj_shifter_run(&feedback->shifter, voice, out, n_frames);
    gj_howl_limit(&feedback->howl, voice, n_frames);
    draw_probe(feedback, probe, n_frames);
    feedback->echo.feeds.signal->mix(voice, gj_fade_scale(&feedback->voice, voice, voice, n_frames),
                                     1, gj_fade_scale(&feedback->probe, probe, probe, n_frames), 1,
                                     n_frames);
    memmove(out, gj_fade_blend(&feedback->plain, voice, out, voice, n_frames),
            n_frames * sizeof *out);
    gj_fade_advance(&feedback->voice, n_frames);
    gj_fade_advance(&feedback->probe, n_frames);
    gj_fade_advance(&feedback->plain, n_frames);
    gj_history_push(&feedback->played, out, n_frames);
}

static void test(struct gj_feedback *feedback)
{
    const struct gj_echo *echo = &feedback->echo;
    const bool over = feedback->state_s > TEST_S;
    const bool heard = echo->supervisor.helping || (over && echo->finder.agreed > 0);
    if (heard && echo->locked && !echo->forgetting) {
        feedback->howling_s = feedback->suspicious ? HOWLING_S : 0;
        if (feedback->relapsed)
            feedback->most_voice = gj_larger(LEAST_VOICE, BACK_OFF * feedback->most_voice);
        enter(feedback, GJ_FEEDBACK_LEARNING);
    } else if (over) {
        gj_echo_reset(&feedback->echo);
        if (feedback->suspicious)
            gj_howl_accept(&feedback->howl, feedback->hushed);
        feedback->suspicious = false;
        enter(feedback, GJ_FEEDBACK_OPEN);
    }
}

static float voice_gain(const struct gj_feedback *feedback)
{
    if (feedback->state != GJ_FEEDBACK_LEARNING)
        return feedback->state == GJ_FEEDBACK_OPEN ? feedback->most_voice : 0;
    const struct gj_echo *echo = &feedback->echo;
    const float missed = echo->supervisor.gain * gj_echo_path_uncertainty(&echo->path);
    return gj_clip(SAFE_LOOP / missed, LEAST_VOICE, feedback->most_voice);
}

static void learn_again(struct gj_feedback *feedback)
{
    feedback->relapsed = feedback->suspicious && feedback->open_s < RELAPSE_S;
    feedback->suspicious = true;
    feedback->open_s = 0;
    if (feedback->echo.locked)
        feedback->howling_s = HOWLING_S;
    gj_echo_reset(&feedback->echo);
    enter(feedback, GJ_FEEDBACK_TESTING);
}

static void listen(struct gj_feedback *feedback)
{
    if (feedback->state_s < HUSH_S)
        return;
    if (feedback->howl.recent.rms < DIED_AWAY * feedback->hushed.rms) {
        learn_again(feedback);
        return;
    }
    gj_howl_accept(&feedback->howl, feedback->howl.recent);
    enter(feedback, GJ_FEEDBACK_OPEN);
}

// Loudness alone may be the talker's. It takes a sign of a loop that is not being cancelled, too.
static void watch(struct gj_feedback *feedback, enum gj_howl_sign sign)
{
    const struct gj_echo *echo = &feedback->echo;
    const struct gj_supervisor *path = &echo->supervisor;
    const float kept = echo->locked ? path->gain / path->good_gain : 1;
    const bool strong = path->good_gain > STRONG_LOOP;
    const bool howling = sign != GJ_HOWL_CALM && kept < (strong ? GAIN_FALLEN : GAIN_HALVED);
    const bool ringing = strong && kept < GAIN_LOST && echo->finder.found;
    // A held note hides that the path is lost.
    const bool note = echo->locked && gj_whitener_hears_note(&echo->path.whitener);
    feedback->doubt_s = note ? NOTE_DOUBT_S : feedback->doubt_s - echo->grid.hop_s;
    const bool in_doubt = feedback->doubt_s > 0 || (!echo->locked && echo->finder.feed.peak.clear);
    if (howling || ringing) {
        feedback->suspicious &= howling;
        feedback->hushed = (struct gj_loudness){0};
        learn_again(feedback);
    } else if (sign == GJ_HOWL_TONE || (sign == GJ_HOWL_LOUD && in_doubt)) {
        feedback->hushed = feedback->howl.recent;
        enter(feedback, GJ_FEEDBACK_HUSHED);
    } else if (sign == GJ_HOWL_LOUD) {
        gj_howl_give_way(&feedback->howl);
        feedback->doubt_s = STEP_DOUBT_S;
    }
}

static void start_hop(struct gj_feedback *feedback)
{
    const struct gj_grid *grid = &feedback->echo.grid;
    const enum gj_howl_sign sign =
        gj_howl_watch(&feedback->howl, feedback->state == GJ_FEEDBACK_OPEN);
    feedback->state_s += grid->hop_s;
    if (feedback->state == GJ_FEEDBACK_TESTING) {
        test(feedback);
    } else if (feedback->state == GJ_FEEDBACK_LEARNING) {
        const bool known = voice_gain(feedback) >= feedback->most_voice;
        if (feedback->state_s > (known ? LEAST_LEARNING_S : MOST_LEARNING_S))
            enter(feedback, GJ_FEEDBACK_OPEN);
    } else if (feedback->state == GJ_FEEDBACK_HUSHED) {
        listen(feedback);
    } else {
        feedback->open_s += grid->hop_s;
        feedback->howling_s -= grid->hop_s;
        feedback->most_voice = gj_smaller(1, RECOVERY * feedback->most_voice);
        watch(feedback, sign);
    }
    const bool probing = gj_feedback_probing(feedback);
    gj_fade_to(&feedback->voice, voice_gain(feedback), (int)grid->hop);
    gj_fade_to(&feedback->probe, probing ? PROBE_SHARE * feedback->howl.talker.peak : 0,
               (int)grid->hop);
}

void gj_feedback_tick(struct gj_feedback *feedback, size_t index, bool frozen)
{
    if (feedback->state == GJ_FEEDBACK_OFF)
        return;
    gj_echo_tick(&feedback->echo, index, frozen && !gj_feedback_probing(feedback));
    if (index == 0 && !feedback->muted)
        start_hop(feedback);
}
