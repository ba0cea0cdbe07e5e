#include "dsp/engine.h"

#include "dsp/history.h"
#include "dsp/ring.h"

#include <math.h>

struct command {
    struct gj_settings settings;
    struct gj_canceller *canceller;
};

struct gj_engine {
    struct gj_arena arena;
    double rate;
    int n_paths;
    bool limiter;
    struct gj_settings settings;
    struct gj_canceller *canceller;
    struct gj_history sum[GJ_MAX_PATHS];
    struct gj_ring commands, retired;
    atomic_uint updates_taken;
    struct gj_report report;
};

struct gj_engine *gj_engine_create(const struct gj_engine_setup *setup, struct gj_error *error)
{
    struct gj_arena arena = {0};
    struct gj_engine *engine = GJ_TAKE(&arena, struct gj_engine, 1);
    if (!engine) {
        gj_fail(error, "out of memory");
        return NULL;
    }
    engine->rate = setup->rate;
    engine->n_paths = setup->n_paths;
    engine->limiter = setup->limiter;
    engine->settings = *setup->settings;
    for (int path = 0; path < setup->n_paths; path++)
        gj_history_init(&engine->sum[path], &arena, 8192);
    gj_ring_init(&engine->commands, &arena, 64, sizeof(struct command));
    gj_ring_init(&engine->retired, &arena, 64, sizeof(void *));
    engine->arena = arena;
    engine->report.spacing_cm = 12;
    for (int point = 0; point < GJ_BEAM_POINTS; point++)
        engine->report.beam[point][0] = engine->report.beam[point][1] = 0.5F;
    engine->canceller =
        gj_canceller_create(setup->rate, setup->n_paths, setup->settings, setup->weights, error);
    if (engine->canceller)
        return engine;
    gj_engine_destroy(engine);
    return NULL;
}

void gj_engine_destroy(struct gj_engine *engine)
{
    if (!engine)
        return;
    for (struct command command; gj_ring_read(&engine->commands, &command, 1);)
        gj_canceller_destroy(command.canceller);
    for (struct gj_canceller *retired; (retired = gj_engine_collect(engine));)
        gj_canceller_destroy(retired);
    gj_canceller_destroy(engine->canceller);
    gj_arena_free(engine->arena);
}

void gj_engine_process(struct gj_engine *engine, const struct gj_buffers *paths, size_t n_frames)
{
    struct command command;
    while (gj_ring_writable(&engine->retired) && gj_ring_read(&engine->commands, &command, 1)) {
        engine->settings = command.settings;
        if (command.canceller) {
            gj_ring_write(&engine->retired, &engine->canceller, 1);
            engine->canceller = command.canceller;
        }
        engine->canceller->ops->retune(engine->canceller, &engine->settings);
        engine->updates_taken++;
    }
    const size_t delay = gj_settings_delay_frames(&engine->settings, engine->rate);
    const float gain = engine->settings.mute ? 0 : (float)pow(10, engine->settings.gain_db / 20);
    for (size_t done = 0; done < n_frames; done += GJ_MAX_CHUNK) {
        const size_t n = n_frames - done < GJ_MAX_CHUNK ? n_frames - done : GJ_MAX_CHUNK;
        float sum[2][GJ_MAX_CHUNK], difference[2][GJ_MAX_CHUNK], estimate[2][GJ_MAX_CHUNK];
        struct gj_chunk chunk = {.n_frames = n};
        for (int p = 0; p < engine->n_paths; p++) {
            for (size_t i = 0; i < n; i++) {
                const float a = paths[p].in[0][done + i], b = paths[p].in[1][done + i];
                sum[p][i] = isfinite(a + b) ? (a + b) / 2 : 0;
                difference[p][i] = isfinite(a + b) ? (a - b) / 2 : 0;
            }
            gj_history_push(&engine->sum[p], sum[p], n);
            chunk.sum[p] = sum[p];
            chunk.difference[p] = chunk.reference[p] = difference[p];
        }
        engine->canceller->ops->process(engine->canceller, &chunk,
                                        (float *[]){estimate[0], estimate[1]});
        for (int p = 0; p < engine->n_paths; p++) {
            const float *dry = gj_history_last(&engine->sum[p], n + delay);
            for (size_t i = 0; i < n; i++) {
                const float noise = engine->settings.bypass ? 0 : estimate[p][i];
                const float out = gain * (dry[i] - noise);
                paths[p].out[done + i] = engine->limiter ? fminf(1, fmaxf(-1, out)) : out;
                if (paths[p].noise)
                    paths[p].noise[done + i] = noise;
                if (paths[p].dry)
                    paths[p].dry[done + i] = dry[i];
            }
        }
    }
}

bool gj_engine_update(struct gj_engine *engine, const struct gj_settings *settings,
                      struct gj_canceller *canceller)
{
    return gj_ring_write(&engine->commands, &(struct command){*settings, canceller}, 1);
}

uint32_t gj_engine_updates_taken(const struct gj_engine *engine)
{
    return engine->updates_taken;
}

struct gj_canceller *gj_engine_collect(struct gj_engine *engine)
{
    struct gj_canceller *canceller = NULL;
    gj_ring_read(&engine->retired, &canceller, 1);
    return canceller;
}

bool gj_engine_reset(struct gj_engine *engine)
{
    return engine != NULL;
}

bool gj_engine_aim(struct gj_engine *engine)
{
    engine->report.aim.count++;
    return true;
}

const struct gj_report *gj_engine_report(struct gj_engine *engine)
{
    return &engine->report;
}
