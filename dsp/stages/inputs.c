#include "dsp/stages/inputs.h"

#include <math.h>

#define DC_CORNER_HZ 4.0
#define MEND_FADE_S 0.02

void gj_inputs_init(struct gj_inputs *inputs, struct gj_arena *arena, const struct gj_grid *grid,
                    float limit)
{
    *inputs = (struct gj_inputs){
        .signal = gj_signal_kernels_for(gj_isa_best()),
        .array = gj_array_kernels_for(gj_isa_best()),
        .grid = *grid,
        .limit = limit,
        .dc_step = 2 * M_PI * DC_CORNER_HZ / grid->rate,
    };
    gj_fade_init(&inputs->sign, 1);
    for (int mic = 0; mic < 2; mic++) {
        gj_history_init(&inputs->heard[mic], arena, 2 * grid->hop + GJ_MAX_CHUNK);
        gj_fade_init(&inputs->replace[mic], 0);
    }
}

void gj_inputs_follow(struct gj_inputs *inputs, const struct gj_cues *cues)
{
    const int frames = (int)gj_grid_frames(&inputs->grid, MEND_FADE_S);
    gj_fade_to(&inputs->sign, cues->reversed ? -1 : 1, frames);
    for (int mic = 0; mic < 2; mic++)
        gj_fade_to(&inputs->replace[mic], cues->single && cues->kept != mic, frames);
}

void gj_inputs_retune(struct gj_inputs *inputs, const struct gj_settings *settings)
{
    inputs->remove_dc = settings->condition;
}

// Both microphones in one loop, so that their two recursions overlap.
static void remove_dc(double dc[2], double step, float *first, float *second, size_t n_frames)
{
    const double keep = 1 - step;
    double dc_first = dc[0], dc_second = dc[1];
    for (size_t i = 0; i < n_frames; i++) {
        dc_first = keep * dc_first + step * first[i];
        dc_second = keep * dc_second + step * second[i];
        first[i] -= (float)dc_first;
        second[i] -= (float)dc_second;
    }
    dc[0] = dc_first;
    dc[1] = dc_second;
}

void gj_inputs_clean(struct gj_inputs *inputs, int path, const float *const in[2],
                     float clean[2][GJ_CHUNK_ROOM], size_t n_frames)
{
    for (int mic = 0; mic < 2; mic++)
        inputs->signal->clean(clean[mic], in[mic], inputs->limit, n_frames);
    if (inputs->remove_dc)
        remove_dc(inputs->dc[path], inputs->dc_step, clean[0], clean[1], n_frames);
    for (int mic = 0; mic < 2 && path == GJ_PATH_MAIN; mic++)
        gj_history_push(&inputs->heard[mic], clean[mic], n_frames);
}

void gj_inputs_mend(const struct gj_inputs *inputs, float clean[2][GJ_CHUNK_ROOM],
                    struct gj_history mics[2], size_t n_frames)
{
    float scratch[GJ_MAX_CHUNK];
    const float *both[2] = {clean[0], gj_fade_scale(&inputs->sign, clean[1], clean[1], n_frames)};
    for (int mic = 0; mic < 2; mic++)
        gj_history_push(
            &mics[mic],
            gj_fade_blend(&inputs->replace[mic], both[mic], both[1 - mic], scratch, n_frames),
            n_frames);
}

void gj_inputs_advance(struct gj_inputs *inputs, size_t n_frames)
{
    gj_fade_advance(&inputs->sign, n_frames);
    for (int mic = 0; mic < 2; mic++)
        gj_fade_advance(&inputs->replace[mic], n_frames);
}
