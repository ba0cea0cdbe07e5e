#include "daemon/audio/pipeline.h"

#include "lab/scene/demo.h"

#include <math.h>
#include <string.h>
#include <time.h>

// The control thread empties the tap five times a second, but a busy machine can hold it up.
static const double tap_s = 1.3;

static const float hush_s = 0.05F;

struct pipeline *pipeline_create(const struct gj_engine_setup *setup, struct gj_error *error)
{
    const bool demo = setup->n_paths > 1;
    struct gj_arena arena = {0};
    struct pipeline *pipeline = GJ_TAKE(&arena, struct pipeline, 1);
    if (!pipeline) {
        gj_fail(error, "out of memory");
        return NULL;
    }
    pipeline->rate = (int)setup->rate;
    pipeline->rival_gain = 1;
    pipeline->n_channels = demo ? N_TAP_CHANNELS : TAP_SLAVE_DRY;
    for (int c = 0; c < pipeline->n_channels; c++)
        gj_ring_init(&pipeline->tap[c], &arena, (size_t)(tap_s * setup->rate), sizeof(float));
    pipeline->arena = arena;

    if (arena.failed)
        gj_fail(error, "out of memory");
    else if ((pipeline->driver = gj_driver_create(setup, error)) &&
             (pipeline->engine = gj_driver_engine(pipeline->driver)) &&
             (!demo || (pipeline->demo = gj_demo_create(setup->rate, error))))
        return pipeline;
    pipeline_destroy(pipeline);
    return NULL;
}

void pipeline_destroy(struct pipeline *pipeline)
{
    if (!pipeline)
        return;
    gj_driver_destroy(pipeline->driver);
    gj_demo_destroy(pipeline->demo);
    gj_arena_free(pipeline->arena);
}

// Both sides take the channels in order, so the last ring speaks for them all.
static struct gj_ring *last_ring(struct pipeline *pipeline)
{
    return &pipeline->tap[pipeline->n_channels - 1];
}

GJ_REALTIME static void write_tap(struct pipeline *pipeline, size_t n_frames)
{
    if (gj_ring_writable(last_ring(pipeline)) < n_frames) {
        pipeline->frames_not_tapped += n_frames;
        return;
    }
    for (int c = 0; c < pipeline->n_channels; c++)
        gj_ring_write(&pipeline->tap[c], pipeline->block.channels[c], n_frames);
}

bool pipeline_read_tap(struct pipeline *pipeline, struct tap_block *block)
{
    const size_t readable = gj_ring_readable(last_ring(pipeline));
    block->n_frames = readable < TAP_BLOCK_FRAMES ? readable : TAP_BLOCK_FRAMES;
    for (int c = 0; c < pipeline->n_channels; c++)
        gj_ring_read(&pipeline->tap[c], block->channels[c], block->n_frames);
    return block->n_frames > 0;
}

GJ_REALTIME static void read_demo(struct pipeline *pipeline, float *const mixture[2],
                                  float *const noise[2], size_t n_frames)
{
    gj_demo_read(pipeline->demo, mixture, noise, n_frames);
    const float step = (pipeline->hushed ? -1 : 1) / (hush_s * (float)pipeline->rate);
    if (step > 0 && pipeline->rival_gain == 1)
        return;
    for (size_t i = 0; i < n_frames; i++) {
        const float gain = fmaxf(0, fminf(1, pipeline->rival_gain + step));
        for (int c = 0; c < 2; c++) {
            mixture[c][i] -= (1 - gain) * noise[c][i];
            noise[c][i] *= gain;
        }
        pipeline->rival_gain = gain;
    }
}

// The C library reads this clock without a system call.
GJ_REALTIME static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

GJ_REALTIME void pipeline_process(struct pipeline *pipeline, const float *const in[2], float *out,
                                  float *noise, size_t n_frames)
{
    const uint64_t start_ns = now_ns();
    float(*own)[TAP_BLOCK_FRAMES] = pipeline->block.channels;
    float *const mixture[2] = {own[TAP_IN_1], own[TAP_IN_2]};
    float *const slave[2] = {pipeline->demo_noise[0], pipeline->demo_noise[1]};
    const struct gj_buffers paths[GJ_MAX_PATHS] = {
        {{mixture[0], mixture[1]}, own[TAP_OUT], own[TAP_NOISE], .dry = own[TAP_DRY]},
        {{slave[0], slave[1]}, own[TAP_SLAVE_OUT], .dry = own[TAP_SLAVE_DRY]},
    };
    for (size_t done = 0; done < n_frames; done += TAP_BLOCK_FRAMES) {
        const size_t n = n_frames - done < TAP_BLOCK_FRAMES ? n_frames - done : TAP_BLOCK_FRAMES;
        if (pipeline->demo) {
            read_demo(pipeline, mixture, slave, n);
        } else {
            memcpy(mixture[0], in[0] + done, n * sizeof(float));
            memcpy(mixture[1], in[1] + done, n * sizeof(float));
        }
        gj_driver_process(pipeline->driver, paths, n);
        memcpy(out + done, own[TAP_OUT], n * sizeof(float));
        memcpy(noise + done, own[TAP_NOISE], n * sizeof(float));
        write_tap(pipeline, n);
    }
    pipeline->busy_ns += now_ns() - start_ns;
    pipeline->frames += n_frames;
}
