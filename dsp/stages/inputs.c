#include "dsp/stages/inputs.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#define DC_CORNER_HZ 4.0

void gj_inputs_init(struct gj_inputs *inputs, struct gj_arena *arena, const struct gj_grid *grid,
                    float limit)
{
    *inputs = (struct gj_inputs){
        .signal = gj_signal_kernels_for(gj_isa_best()),
        .array = gj_array_kernels_for(gj_isa_best()),
        .hop = grid->hop,
        .limit = limit,
        .dc_step = 2 * M_PI * DC_CORNER_HZ / grid->rate,
    };
    for (int mic = 0; mic < 2; mic++)
        gj_history_init(&inputs->heard[mic], arena, 2 * grid->hop + GJ_MAX_CHUNK);
}

void gj_inputs_retune(struct gj_inputs *inputs, const struct gj_settings *settings)
{
    inputs->remove_dc = settings->condition;
}

// Two microphones in one loop, so that their two recursions overlap.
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

static void time_silence(struct gj_inputs *inputs, float clean[][GJ_CHUNK_ROOM], int count,
                         size_t n_frames)
{
    size_t sounding = 0;
    for (int mic = 0; mic < count && sounding < n_frames; mic++) {
        size_t end = n_frames;
        while (end > sounding && clean[mic][end - 1] == 0)
            end--;
        sounding = end;
    }
    inputs->silent_frames =
        MIN(inputs->hop, (sounding ? 0 : inputs->silent_frames) + n_frames - sounding);
}

void gj_inputs_clean(struct gj_inputs *inputs, int path, const float *const *in, int count,
                     size_t offset, float clean[][GJ_CHUNK_ROOM], size_t n_frames)
{
    for (int mic = 0; mic < count + count % 2; mic++) {
        if (mic < count && in[mic])
            inputs->signal->clean(clean[mic], in[mic] + offset, inputs->limit, n_frames);
        else
            memset(clean[mic], 0, n_frames * sizeof(float));
    }
    if (path == GJ_PATH_MAIN)
        time_silence(inputs, clean, count, n_frames);
    for (int mic = 0; mic < count && inputs->remove_dc; mic += 2)
        remove_dc(inputs->dc[path] + mic, inputs->dc_step, clean[mic], clean[mic + 1], n_frames);
    for (int mic = 0; mic < 2 && count == 2 && path == GJ_PATH_MAIN; mic++)
        gj_history_push(&inputs->heard[mic], clean[mic], n_frames);
}
