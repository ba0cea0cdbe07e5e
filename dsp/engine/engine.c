// Takes orders, cuts the caller's block into chunks for the chain, and sends out reports.
#include "dsp/engine/engine.h"

#include "dsp/base/denormals.h"
#include "dsp/engine/reporter.h"

enum { HOPS_PER_REPORT = 2 };

struct gj_engine {
    struct gj_arena arena;
    struct gj_handover handover;
    struct gj_chain chain;
    struct gj_reporter reporter;
    uint64_t frames, next_report;
};

static void publish(struct gj_engine *engine, bool watched)
{
    gj_handover_publish(&engine->handover, gj_reporter_write(&engine->reporter, &engine->chain,
                                                             engine->frames, watched));
    engine->next_report += HOPS_PER_REPORT * engine->chain.grid.hop;
}

struct gj_engine *gj_engine_create(const struct gj_engine_setup *setup, struct gj_error *error)
{
    struct gj_canceller *canceller =
        gj_canceller_create_for(gj_setup_microphones(setup), setup->rate, setup->n_paths,
                                setup->settings, setup->weights, error);
    if (!canceller)
        return NULL;

    struct gj_arena arena = {0};
    struct gj_engine *engine = GJ_TAKE(&arena, struct gj_engine, 1);
    if (engine) {
        gj_handover_init(&engine->handover);
        gj_chain_init(&engine->chain, &arena, setup, canceller);
        gj_reporter_init(&engine->reporter, &arena, &engine->chain);
    }
    if (!engine || arena.failed) {
        gj_arena_free(arena);
        gj_canceller_destroy(canceller);
        gj_fail(error, "out of memory");
        return NULL;
    }
    engine->arena = arena;
    publish(engine, false);
    // Reports fall on the tick that has the least to do.
    engine->next_report += 2 * engine->chain.grid.tick;
    return engine;
}

struct gj_canceller *gj_engine_create_canceller(const struct gj_engine *engine,
                                                const struct gj_settings *settings,
                                                const struct gj_weights *weights,
                                                struct gj_error *error)
{
    const struct gj_chain *chain = &engine->chain;
    return gj_canceller_create_for(chain->steer.count, chain->grid.rate, chain->n_paths, settings,
                                   weights, error);
}

void gj_engine_destroy(struct gj_engine *engine)
{
    if (!engine)
        return;
    gj_handover_drain(&engine->handover);
    gj_switcher_destroy_cancellers(&engine->chain.switcher);
    gj_arena_free(engine->arena);
}

static void take_orders(struct gj_engine *engine)
{
    struct gj_chain *chain = &engine->chain;
    unsigned requests;
    const struct gj_letter *letter = gj_handover_take(&engine->handover, &requests);
    if (letter) {
        gj_chain_take(chain, &letter->settings, letter->canceller, &engine->handover);
        gj_chain_retune(chain);
    }
    if (requests & GJ_REQUEST_RESET)
        gj_chain_reset(chain, GJ_RESET_ASKED);
    if (requests & GJ_REQUEST_AIM)
        gj_directions_aim(&engine->reporter.directions, &chain->analysis);
}

// A user who has aimed has said where the talker is.
static void listen(struct gj_engine *engine)
{
    const struct gj_aim *aim = &engine->reporter.directions.aim;
    const uint32_t attempts = aim->count;
    gj_reporter_listen(&engine->reporter, &engine->chain);
    if (aim->count != attempts && aim->found)
        gj_tracker_establish(&engine->chain.analysis.tracker);
}

// Returns how many frames it took.
static size_t run_chunk(struct gj_engine *engine, const struct gj_buffers *paths, size_t offset,
                        size_t n_frames, bool watched)
{
    struct gj_chain *chain = &engine->chain;
    const bool ticking = watched || gj_chain_needs_ticks(chain);
    const size_t to_tick = chain->grid.tick - chain->phase % chain->grid.tick;
    const size_t most = gj_chain_most_frames(chain);
    size_t count = n_frames < most ? n_frames : most;
    if (ticking && to_tick < count)
        count = to_tick;

    gj_chain_run(chain, paths, offset, count, &engine->handover);
    engine->frames += count;
    if (ticking && count == to_tick && gj_chain_tick(chain) && watched)
        listen(engine);
    if (engine->frames >= engine->next_report)
        publish(engine, watched);
    return count;
}

void gj_engine_process(struct gj_engine *engine, const struct gj_buffers *paths, size_t n_frames)
{
    const uint64_t mode = gj_denormals_flush();
    take_orders(engine);
    const bool watched = atomic_load_explicit(&engine->handover.watched, memory_order_relaxed);
    for (size_t done = 0; done < n_frames;)
        done += run_chunk(engine, paths, done, n_frames - done, watched);
    gj_denormals_restore(mode);
}

void gj_engine_update(struct gj_engine *engine, const struct gj_settings *settings,
                      struct gj_canceller *canceller)
{
    gj_handover_send(&engine->handover, settings, canceller);
}

void gj_engine_reset(struct gj_engine *engine)
{
    engine->handover.requests |= GJ_REQUEST_RESET;
}

void gj_engine_aim(struct gj_engine *engine)
{
    atomic_store_explicit(&engine->handover.watched, true, memory_order_relaxed);
    engine->handover.requests |= GJ_REQUEST_AIM;
}

struct gj_canceller *gj_engine_collect(struct gj_engine *engine)
{
    return gj_handover_collect(&engine->handover);
}

const struct gj_report *gj_engine_report(struct gj_engine *engine)
{
    return gj_handover_newest(&engine->handover);
}
