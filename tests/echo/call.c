#include "tests/echo/call.h"

#include "dsp/base/random.h"
#include "lab/scene/room.h"
#include "lab/scene/speech.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SPEAKERS_APART_DEG 50.0

enum { PPM = 1000000 };

static struct gj_error error;

static void need(bool succeeded)
{
    if (succeeded)
        return;
    fprintf(stderr, "%s\n", error.text);
    abort();
}

static struct gj_clip silence(size_t n_frames)
{
    struct gj_clip clip = {0};
    need(gj_clip_extend(&clip, n_frames, &error));
    return clip;
}

static size_t frame_at(const struct call *call, double seconds)
{
    return (size_t)fmin(seconds * call->rate, (double)call->n_frames);
}

// Repeated to the length of the call, at a level of 1.
static struct gj_clip voice(const struct call *call, enum gj_voice which, double skip_s)
{
    struct gj_clip speech = {0}, clip = silence(call->n_frames);
    need(gj_speech_load(&speech, which, call->rate, &error));
    const size_t skip = (size_t)(skip_s * call->rate);
    for (size_t i = 0; i < clip.n_frames; i++)
        clip.samples[i] = speech.samples[(skip + i) % speech.n_frames];
    gj_clip_scale(&clip, 1 / sqrt(gj_clip_variance(&speech)));
    gj_clip_free(&speech);
    return clip;
}

static void fill_feeds(struct call *call, const struct call_setup *setup)
{
    static const float mixes[][2][2] = {
        [FEEDS_EQUAL] = {{1, 0}, {1, 0}},           [FEEDS_NEARLY_EQUAL] = {{1, 0}, {1, 0.03F}},
        [FEEDS_DIFFERENT] = {{1, 0.3F}, {0.3F, 1}}, [FEEDS_FIRST_ALONE] = {{1, 0}},
        [FEEDS_SECOND_SILENT] = {{1, 0}},           [FEEDS_IN_TURNS] = {{1, 0}, {0, 1}},
    };
    struct gj_clip first = voice(call, GJ_VOICE_BOOK, 0.2), second = voice(call, GJ_VOICE_BOOK, 13);
    const size_t pause = frame_at(call, setup->pause_s), resume = frame_at(call, setup->resume_s);
    for (int feed = 0; feed < (setup->feeds == FEEDS_FIRST_ALONE ? 1 : 2); feed++) {
        const float *mix = mixes[setup->feeds][feed];
        call->feeds[feed] = silence(call->n_frames);
        for (size_t i = 0; i < call->n_frames; i++)
            if ((i < pause || i >= resume) &&
                (setup->feeds != FEEDS_IN_TURNS || (int)i / (5 * call->rate) % 2 == feed))
                call->feeds[feed].samples[i] =
                    (float)setup->feed_level *
                    (mix[0] * first.samples[i] + mix[1] * second.samples[i]);
    }
    gj_clip_free(&first);
    gj_clip_free(&second);
}

static void sound_at(const struct call_setup *setup, const struct gj_clip *sound, double start_s,
                     double angle_deg, const struct gj_clip heard[2])
{
    struct gj_room room = gj_room_default();
    room.t60_s = setup->t60_s;
    struct gj_response_pair response = {0};
    need(gj_room_response(&room, setup->rate, angle_deg, 0.6, &response, &error));
    need(
        gj_response_apply(&response, sound, (size_t)(start_s * setup->rate), heard, false, &error));
    gj_response_free(&response);
}

// Sets the echo from frame `from` on.
static void play(struct call *call, const struct call_setup *setup, const struct call_path *path,
                 size_t from)
{
    struct gj_clip heard[2] = {silence(call->n_frames), silence(call->n_frames)};
    const double limit = setup->clipping > 0 ? setup->clipping * setup->feed_level : INFINITY;
    for (int feed = 0; feed < 2 && call->feeds[feed].samples && path->gain != 0; feed++) {
        struct gj_clip played = silence(call->n_frames);
        for (size_t i = 0; i < call->n_frames; i++)
            played.samples[i] = (float)fmax(-limit, fmin(limit, call->feeds[feed].samples[i]));
        if (setup->drift_ppm != 0)
            need(gj_clip_resample(&played, PPM, PPM + (int)setup->drift_ppm, &error));
        sound_at(setup, &played, path->delay_ms / 1000,
                 path->angle_deg + (feed - 0.5) * SPEAKERS_APART_DEG, heard);
        gj_clip_free(&played);
    }
    for (int mic = 0; mic < 2; mic++) {
        for (size_t i = from; i < call->n_frames; i++)
            call->echo[mic].samples[i] = (float)(0.5 * path->gain) * heard[mic].samples[i];
        gj_clip_free(&heard[mic]);
    }
}

struct call_setup call_default(double seconds)
{
    return (struct call_setup){.rate = 16000,
                               .seconds = seconds,
                               .t60_s = 0.3,
                               .feed_level = 0.05,
                               .path = {.delay_ms = 40, .gain = 1},
                               .talker_s = seconds,
                               .noise_db = -50};
}

struct call call_build(const struct call_setup *setup)
{
    struct call call = {.rate = setup->rate, .n_frames = (size_t)(setup->seconds * setup->rate)};
    for (int mic = 0; mic < 2; mic++) {
        call.echo[mic] = silence(call.n_frames);
        call.mics[mic] = silence(call.n_frames);
    }
    fill_feeds(&call, setup);
    play(&call, setup, &setup->path, 0);
    if (setup->change_s > 0)
        play(&call, setup, &setup->changed, frame_at(&call, setup->change_s));
    if (setup->talker_s < setup->seconds) {
        struct gj_clip talker = voice(&call, GJ_VOICE_CARDS, 0);
        gj_clip_scale(&talker, setup->feed_level * pow(10, setup->talker_db / 20));
        sound_at(setup, &talker, setup->talker_s, 0, call.mics);
        gj_clip_free(&talker);
    }
    struct gj_random random = {1995};
    const double noise = sqrt(12) * setup->feed_level * pow(10, setup->noise_db / 20);
    for (int mic = 0; mic < 2; mic++)
        for (size_t i = 0; i < call.n_frames; i++)
            call.mics[mic].samples[i] +=
                call.echo[mic].samples[i] + (float)(noise * (gj_random_uniform(&random) - 0.5));
    return call;
}

void call_free(struct call *call)
{
    for (int i = 0; i < 2; i++) {
        gj_clip_free(&call->feeds[i]);
        gj_clip_free(&call->echo[i]);
        gj_clip_free(&call->mics[i]);
    }
}

struct call_stage call_stage_create(const struct call *call)
{
    struct call_stage stage = {0};
    const struct gj_grid grid = gj_grid_for(call->rate);
    stage.echo = GJ_TAKE(&stage.arena, struct gj_echo, 1);
    if (stage.echo)
        gj_echo_init(stage.echo, &stage.arena, &grid, 2);
    need(!stage.arena.failed || gj_fail(&error, "out of memory"));
    for (int mic = 0; mic < 2; mic++) {
        stage.out[mic] = silence(call->n_frames);
        stage.removed[mic] = silence(call->n_frames);
    }
    return stage;
}

static void run_chunk(struct call_stage *stage, const struct call *call, size_t count)
{
    const size_t at = stage->at, size = count * sizeof(float);
    float mics[2][GJ_CHUNK_ROOM], removed[2][GJ_CHUNK_ROOM];
    const float *speakers[2];
    for (int i = 0; i < 2; i++) {
        speakers[i] = call->feeds[i].samples ? call->feeds[i].samples + at : NULL;
        memcpy(mics[i], call->mics[i].samples + at, size);
    }
    const bool changed =
        gj_echo_run(stage->echo, speakers, mics, removed, at % stage->echo->grid.hop, count);
    for (int mic = 0; mic < 2; mic++) {
        memcpy(stage->out[mic].samples + at, mics[mic], size);
        if (changed)
            memcpy(stage->removed[mic].samples + at, removed[mic], size);
    }
    stage->changed_frames += changed ? count : 0;
    stage->at += count;
}

void call_stage_run(struct call_stage *stage, const struct call *call, size_t n_frames)
{
    const struct gj_grid *grid = &stage->echo->grid;
    const size_t end =
        n_frames < call->n_frames - stage->at ? stage->at + n_frames : call->n_frames;
    while (stage->at < end) {
        const size_t to_tick = grid->tick - stage->at % grid->tick;
        const bool ticking = gj_echo_busy(stage->echo);
        size_t count = end - stage->at < GJ_MAX_CHUNK ? end - stage->at : GJ_MAX_CHUNK;
        if (ticking && to_tick < count)
            count = to_tick;
        run_chunk(stage, call, count);
        if (ticking && count == to_tick)
            gj_echo_tick(stage->echo, stage->at % grid->hop / grid->tick, stage->frozen);
    }
}

void call_stage_free(struct call_stage *stage)
{
    for (int mic = 0; mic < 2; mic++) {
        gj_clip_free(&stage->out[mic]);
        gj_clip_free(&stage->removed[mic]);
    }
    gj_arena_free(stage->arena);
}

double call_reduction_db(const struct call *call, const struct call_stage *stage, double from_s,
                         double to_s)
{
    double before = 0, after = 0;
    for (int mic = 0; mic < 2; mic++) {
        for (size_t i = frame_at(call, from_s); i < frame_at(call, to_s); i++) {
            const double echo = call->echo[mic].samples[i];
            const double left = echo - stage->removed[mic].samples[i];
            before += echo * echo;
            after += left * left;
        }
    }
    return 10 * log10(before / after);
}
