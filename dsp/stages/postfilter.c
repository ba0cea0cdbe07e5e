#include "dsp/stages/postfilter.h"
#include "dsp/base/settings.h"

#define FADE_S 0.001F
#define WAIT_FADE_S 0.03

void gj_postfilter_init(struct gj_postfilter *postfilter, struct gj_arena *arena,
                        const struct gj_grid *grid, int n_paths)
{
    // 3 ms and 8 ms.
    gj_minimum_phase_init(&postfilter->coarse, arena, grid->rate, 3 * grid->hop / 16);
    gj_minimum_phase_init(&postfilter->fine, arena, grid->rate, grid->hop / 2);
    gj_fir_init(&postfilter->fir, arena, postfilter->fine.n_taps,
                (int)gj_grid_frames(grid, FADE_S));
    gj_fir_init(&postfilter->wait, arena, 0, (int)gj_grid_frames(grid, WAIT_FADE_S));

    const size_t longest = gj_grid_frames(grid, GJ_MAX_DELAY_MS / 1000) + GJ_MAX_CHUNK;
    for (struct gj_post_path *path = postfilter->paths; path < postfilter->paths + n_paths;
         path++) {
        gj_history_init(&path->dry, arena, longest);
        gj_history_init(&path->voice, arena, 2 * grid->hop + longest);
        gj_history_init(&path->waited, arena, postfilter->fine.n_taps + GJ_CHUNK_ROOM);
    }
}

void gj_postfilter_retune(struct gj_postfilter *postfilter, size_t look_ahead)
{
    gj_fir_set(&postfilter->wait, NULL, 0, look_ahead);
}

bool gj_postfilter_busy(const struct gj_postfilter *postfilter)
{
    return postfilter->fir.now.count > 0;
}

struct gj_post_signals gj_postfilter_run(struct gj_postfilter *postfilter, int index,
                                         const float *dry, const float *voice, size_t n_frames)
{
    struct gj_post_path *path = &postfilter->paths[index];
    gj_history_push(&path->dry, dry, n_frames);
    gj_history_push(&path->voice, voice, n_frames);
    gj_history_push(&path->waited,
                    gj_fir_run(&postfilter->wait, &path->voice, path->wet_scratch, n_frames),
                    n_frames);
    return (struct gj_post_signals){
        gj_fir_run(&postfilter->wait, &path->dry, path->dry_scratch, n_frames),
        gj_fir_run(&postfilter->fir, &path->waited, path->wet_scratch, n_frames),
    };
}

void gj_postfilter_advance(struct gj_postfilter *postfilter, size_t n_frames)
{
    gj_fir_advance(&postfilter->wait, n_frames);
    gj_fir_advance(&postfilter->fir, n_frames);
}

void gj_postfilter_follow(struct gj_postfilter *postfilter, const struct gj_cues *cues)
{
    struct gj_minimum_phase *design = cues->fine_gains ? &postfilter->fine : &postfilter->coarse;
    if (cues->gains)
        gj_fir_set(&postfilter->fir, gj_minimum_phase_taps(design, cues->gains), design->n_taps, 0);
    else
        gj_fir_set(&postfilter->fir, NULL, 0, 0);
}
