#include "dsp/engine/switcher.h"

#include <string.h>

#define FADE_S 0.03

// Far above any sample that the inputs let in, and low enough that powers stay finite.
#define DIVERGED_ENERGY 1e18F

void gj_switcher_init(struct gj_switcher *switcher, const struct gj_grid *grid,
                      struct gj_branch first)
{
    *switcher = (struct gj_switcher){
        .array = gj_array_kernels_for(gj_isa_best()),
        .running = first,
        .fade_frames = (int)gj_grid_frames(grid, FADE_S),
    };
    gj_fade_init(&switcher->fade, 1);
}

void gj_switcher_destroy_cancellers(struct gj_switcher *switcher)
{
    gj_canceller_destroy(switcher->leaving.canceller);
    gj_canceller_destroy(switcher->running.canceller);
    gj_canceller_destroy(switcher->waiting.canceller);
}

void gj_switcher_advance(struct gj_switcher *switcher, size_t n_frames,
                         struct gj_handover *handover)
{
    gj_fade_advance(&switcher->fade, n_frames);
    if (!gj_fade_settled(&switcher->fade))
        return;
    gj_handover_retire(handover, switcher->leaving.canceller);
    switcher->leaving.canceller = NULL;
    if (!switcher->waiting.canceller)
        return;
    switcher->leaving = switcher->running;
    switcher->running = switcher->waiting;
    switcher->waiting.canceller = NULL;
    // The new canceller is not heard until its empty delay lines have filled.
    gj_fade_in(&switcher->fade, 2 * (int)switcher->running.delay, switcher->fade_frames);
}

void gj_switcher_offer(struct gj_switcher *switcher, struct gj_branch branch,
                       struct gj_handover *handover)
{
    gj_handover_retire(handover, switcher->waiting.canceller);
    switcher->waiting = branch;
    gj_switcher_advance(switcher, 0, handover);
}

void gj_switcher_retune(struct gj_switcher *switcher, const struct gj_settings *settings)
{
    struct gj_canceller *newest =
        switcher->waiting.canceller ? switcher->waiting.canceller : switcher->running.canceller;
    newest->ops->retune(newest, settings);
}

static bool run_branch(const struct gj_switcher *switcher, const struct gj_branch *branch,
                       const struct gj_chunk *chunk, const struct gj_history *sums, int n_paths,
                       struct gj_cancelled *results)
{
    const size_t n_frames = chunk->n_frames;
    float *estimates[GJ_MAX_PATHS] = {0};
    for (int path = 0; path < n_paths; path++)
        estimates[path] = results[path].voice;
    if (!switcher->idle)
        branch->canceller->ops->process(branch->canceller, chunk, estimates);

    bool sound = true;
    for (int path = 0; path < n_paths; path++) {
        float *samples = estimates[path];
        if (switcher->idle) {
            memset(samples, 0, n_frames * sizeof *samples);
        } else if (!(switcher->array->dot(samples, samples, n_frames) < DIVERGED_ENERGY)) {
            memset(samples, 0, n_frames * sizeof *samples);
            sound &= path != GJ_PATH_MAIN;
        }
        results[path].dry = gj_history_last(&sums[path], n_frames + branch->delay);
        switcher->fade.kernels->mix(samples, results[path].dry, 1, samples, -1, n_frames);
    }
    return sound;
}

bool gj_switcher_run(struct gj_switcher *switcher, const struct gj_chunk *chunk,
                     const struct gj_history *sums, int n_paths, struct gj_cancelled *results)
{
    const bool sound = run_branch(switcher, &switcher->running, chunk, sums, n_paths, results);
    if (!switcher->leaving.canceller)
        return sound;

    struct gj_cancelled old[GJ_MAX_PATHS];
    run_branch(switcher, &switcher->leaving, chunk, sums, n_paths, old);
    for (int path = 0; path < n_paths; path++) {
        struct gj_cancelled *result = &results[path];
        gj_fade_blend(&switcher->fade, old[path].voice, result->voice, result->voice,
                      chunk->n_frames);
        result->dry = gj_fade_blend(&switcher->fade, old[path].dry, result->dry, result->scratch,
                                    chunk->n_frames);
    }
    return sound;
}
