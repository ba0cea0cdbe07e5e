#include "dsp/stages/output.h"

#include <math.h>
#include <string.h>

#define FADE_S 0.02
#define CEILING 0.999F // clear of the top code of 16-bit and wider formats
#define HOLD_S 0.02    // a period of the lowest voice, so that the gain does not follow the wave
#define RELEASE_S 0.1

void gj_output_init(struct gj_output *output, const struct gj_grid *grid, bool limiter)
{
    *output = (struct gj_output){
        .signal = gj_signal_kernels_for(gj_isa_best()),
        .array = gj_array_kernels_for(gj_isa_best()),
        .fade_frames = (int)gj_grid_frames(grid, FADE_S),
        .limiter = limiter,
        .release = (float)exp(-1 / (RELEASE_S * grid->rate)),
        .hold_frames = (int)gj_grid_frames(grid, HOLD_S),
        .voice = {{1, 0}, {1, 0}},
        .noise = {{1, 0}, {1, 0}},
    };
    gj_leveller_init(&output->leveller, grid);
    gj_fade_init(&output->wet, 1);
    gj_fade_init(&output->gain, 1);
}

void gj_output_retune(struct gj_output *output, const struct gj_settings *settings)
{
    const float gain = settings->mute ? 0 : (float)pow(10, settings->gain_db / 20);
    gj_leveller_retune(&output->leveller, settings->level_lufs);
    gj_fade_to(&output->wet, !settings->bypass, output->fade_frames);
    gj_fade_to(&output->gain, gain, output->fade_frames);
}

// Acts at once, since the canceller has all the look-ahead.
static void limit(const struct gj_output *output, struct gj_limiter *limiter, float *samples,
                  size_t n_frames)
{
    if (limiter->peak == 1 && output->array->peak(samples, n_frames) <= CEILING)
        return;
    for (size_t i = 0; i < n_frames; i++) {
        if (limiter->hold > 0)
            limiter->hold--;
        else
            limiter->peak = fmaxf(1, limiter->peak * output->release);
        if (fabsf(samples[i]) > CEILING * limiter->peak)
            *limiter = (struct gj_limiter){fabsf(samples[i]) / CEILING, output->hold_frames};
        samples[i] /= limiter->peak;
    }
}

static void emit(const struct gj_output *output, struct gj_limiter *limiter, const float *samples,
                 float *to, size_t n_frames)
{
    if (gj_fade_scale(&output->gain, samples, to, n_frames) != to)
        memcpy(to, samples, n_frames * sizeof *to);
    if (output->limiter)
        limit(output, limiter, to, n_frames);
}

void gj_output_run(struct gj_output *output, int path, const float *dry, const float *wet,
                   const struct gj_buffers *buffers, size_t offset, size_t n_frames)
{
    float scratch[GJ_MAX_CHUNK];
    if (path == GJ_PATH_MAIN)
        gj_leveller_listen(&output->leveller, wet, n_frames);
    const float *levelled = gj_fade_scale(&output->leveller.gain, wet, scratch, n_frames);
    emit(output, &output->voice[path],
         gj_fade_blend(&output->wet, dry, levelled, scratch, n_frames), buffers->out + offset,
         n_frames);

    const float *voice = gj_fade_blend(&output->wet, dry, wet, scratch, n_frames);
    if (buffers->cleaned)
        memcpy(buffers->cleaned + offset, voice, n_frames * sizeof *voice);
    if (buffers->noise) {
        output->signal->mix(scratch, dry, 1, voice, -1, n_frames);
        emit(output, &output->noise[path], scratch, buffers->noise + offset, n_frames);
    }
    if (buffers->dry)
        memcpy(buffers->dry + offset, dry, n_frames * sizeof *dry);
}

void gj_output_advance(struct gj_output *output, size_t n_frames)
{
    gj_fade_advance(&output->leveller.gain, n_frames);
    gj_fade_advance(&output->wet, n_frames);
    gj_fade_advance(&output->gain, n_frames);
}
