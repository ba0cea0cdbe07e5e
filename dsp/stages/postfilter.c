#include "dsp/stages/postfilter.h"

#include <math.h>

#define FADE_S 0.001F
#define WAIT_FADE_S 0.03

void gj_postfilter_init(struct gj_postfilter *postfilter, struct gj_arena *arena,
                        const struct gj_grid *grid, int n_paths)
{
    postfilter->n_paths = n_paths;
    // 3, 8 and 16 ms.
    gj_minimum_phase_init(&postfilter->coarse, arena, grid->rate, 3 * grid->hop / 16);
    gj_minimum_phase_init(&postfilter->fine, arena, grid->rate, grid->hop / 2);
    gj_minimum_phase_init(&postfilter->by_bin, arena, grid->rate, grid->hop);
    gj_fir_init(&postfilter->fir, arena, grid->hop, (int)gj_grid_frames(grid, FADE_S));
    gj_fir_init(&postfilter->wait, arena, 0, (int)gj_grid_frames(grid, WAIT_FADE_S));
    gj_enhancer_init(&postfilter->enhancer, arena, grid, n_paths);
    gj_overlap_add_init(&postfilter->joiner, arena, postfilter->enhancer.window, grid->hop / 2,
                        n_paths);
    gj_fade_init(&postfilter->late, 0);

    const size_t longest = gj_grid_frames(grid, GJ_MAX_DELAY_MS / 1000) + GJ_MAX_CHUNK;
    for (struct gj_post_path *path = postfilter->paths; path < postfilter->paths + n_paths;
         path++) {
        gj_history_init(&path->dry, arena, longest);
        gj_history_init(&path->voice, arena, 2 * grid->hop + longest);
        gj_history_init(&path->waited, arena, grid->hop + GJ_CHUNK_ROOM);
    }
}

void gj_postfilter_retune(struct gj_postfilter *postfilter, const struct gj_settings *settings,
                          size_t delay)
{
    const bool enhancing = gj_settings_enhance(settings);
    if (enhancing && !gj_postfilter_listens(postfilter))
        gj_enhancer_restart(&postfilter->enhancer);
    if (enhancing)
        postfilter->enhancer.floor = (float)pow(10, -settings->postfilter_db / 20);
    postfilter->enhancing = enhancing;
    postfilter->delay = delay;
    gj_fir_set(&postfilter->wait, NULL, 0, delay);
}

// The overlap that `late` is to have; 0 if it is not to be used.
static size_t wanted_overlap(const struct gj_postfilter *postfilter)
{
    const size_t step = postfilter->joiner.step, delay = postfilter->delay;
    const bool fits = delay >= step + step / 4 && delay <= 2 * step;
    return postfilter->enhancing && fits ? delay - step : 0;
}

static bool is_at(const struct gj_fade *fade, float value)
{
    return fade->to == value && gj_fade_settled(fade);
}

// Another overlap is another delay, so `late` fades out and starts again.
static void choose_output(struct gj_postfilter *postfilter)
{
    const size_t overlap = wanted_overlap(postfilter);
    const int frames = postfilter->wait.fade_frames;
    if (overlap > 0 && is_at(&postfilter->late, 0)) {
        gj_overlap_add_start(&postfilter->joiner, overlap);
        gj_fade_in(&postfilter->late, 2 * (int)postfilter->joiner.step, frames);
    } else if (overlap != postfilter->joiner.overlap) {
        gj_fade_to(&postfilter->late, 0, frames);
    }
}

void gj_postfilter_settle(struct gj_postfilter *postfilter)
{
    choose_output(postfilter);
    gj_fade_finish(&postfilter->late);
    gj_fir_settle(&postfilter->wait);
}

bool gj_postfilter_is_late(const struct gj_postfilter *postfilter)
{
    return is_at(&postfilter->late, 1);
}

bool gj_postfilter_listens(const struct gj_postfilter *postfilter)
{
    return postfilter->enhancing || !is_at(&postfilter->late, 0);
}

bool gj_postfilter_busy(const struct gj_postfilter *postfilter)
{
    return postfilter->fir.now.count > 0 || gj_postfilter_listens(postfilter);
}

struct gj_post_signals gj_postfilter_run(struct gj_postfilter *postfilter, int index,
                                         const float *dry, const float *voice, size_t phase,
                                         size_t n_frames)
{
    struct gj_post_path *path = &postfilter->paths[index];
    gj_history_push(&path->dry, dry, n_frames);
    gj_history_push(&path->voice, voice, n_frames);
    gj_history_push(&path->waited,
                    gj_fir_run(&postfilter->wait, &path->voice, path->wet_scratch, n_frames),
                    n_frames);
    const float *late = postfilter->joiner.sums[index] + phase % postfilter->joiner.step;
    const float *now = is_at(&postfilter->late, 1) ? late
                                                   : gj_fir_run(&postfilter->fir, &path->waited,
                                                                path->wet_scratch, n_frames);
    return (struct gj_post_signals){
        gj_fir_run(&postfilter->wait, &path->dry, path->dry_scratch, n_frames),
        gj_fade_blend(&postfilter->late, now, late, path->wet_scratch, n_frames),
    };
}

void gj_postfilter_advance(struct gj_postfilter *postfilter, size_t n_frames)
{
    gj_fir_advance(&postfilter->wait, n_frames);
    gj_fir_advance(&postfilter->fir, n_frames);
    gj_fade_advance(&postfilter->late, n_frames);
}

void gj_postfilter_follow(struct gj_postfilter *postfilter, const struct gj_cues *cues)
{
    if (postfilter->enhancing)
        return;
    struct gj_minimum_phase *design = cues->fine_gains ? &postfilter->fine : &postfilter->coarse;
    if (cues->gains)
        gj_fir_set(&postfilter->fir, gj_minimum_phase_of_bands(design, cues->gains), design->n_taps,
                   0);
    else
        gj_fir_set(&postfilter->fir, NULL, 0, 0);
}

size_t gj_postfilter_lag(const struct gj_postfilter *postfilter)
{
    return wanted_overlap(postfilter) > 0 || !is_at(&postfilter->late, 0) ? 0 : postfilter->delay;
}

void gj_postfilter_enhance(struct gj_postfilter *postfilter,
                           const struct gj_enhancer_signals *signals)
{
    struct gj_enhancer *enhancer = &postfilter->enhancer;
    struct gj_minimum_phase *design = &postfilter->by_bin;
    choose_output(postfilter);
    gj_enhancer_hear(enhancer, signals);
    if (postfilter->enhancing && !gj_postfilter_is_late(postfilter))
        gj_fir_set(&postfilter->fir, gj_minimum_phase_of_bins(design, gj_enhancer_now(enhancer)),
                   design->n_taps, 0);
    for (int path = 0; path < postfilter->n_paths && !is_at(&postfilter->late, 0); path++)
        gj_overlap_add_frame(&postfilter->joiner, path, gj_enhancer_late(enhancer, path, signals));
}
