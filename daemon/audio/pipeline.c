#include "daemon/audio/pipeline.h"

#include "lab/scene/demo.h"

#include <string.h>
#include <sys/param.h>
#include <time.h>

// The control thread empties the tap five times a second, but a busy machine can hold it up.
static const double tap_s = 2.7;

GJ_REALTIME static bool is_tapped(const struct pipeline *pipeline, int channel)
{
    return channel < pipeline->n_inputs || channel >= TAP_OUT;
}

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
    if (setup->geometry)
        pipeline->geometry = *setup->geometry;
    pipeline->n_inputs = MAX(2, pipeline->geometry.count);
    pipeline->n_channels = demo ? N_TAP_CHANNELS : TAP_SLAVE_DRY;
    for (int c = 0; c < pipeline->n_channels; c++)
        if (is_tapped(pipeline, c))
            gj_ring_init(&pipeline->tap[c], &arena, (size_t)(tap_s * setup->rate), sizeof(float));
    pipeline->arena = arena;

    if (arena.failed)
        gj_fail(error, "out of memory");
    else if ((pipeline->driver = gj_driver_create(setup, error)) &&
             (!demo ||
              (pipeline->demo = gj_demo_create_array(setup->rate, setup->geometry, error))))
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
GJ_REALTIME static struct gj_ring *last_ring(struct pipeline *pipeline)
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
        if (is_tapped(pipeline, c))
            gj_ring_write(&pipeline->tap[c], pipeline->block.channels[c], n_frames);
}

bool pipeline_read_tap(struct pipeline *pipeline, struct tap_block *block)
{
    const size_t readable = gj_ring_readable(last_ring(pipeline));
    block->n_frames = readable < TAP_BLOCK_FRAMES ? readable : TAP_BLOCK_FRAMES;
    for (int c = 0; c < pipeline->n_channels; c++)
        if (is_tapped(pipeline, c))
            gj_ring_read(&pipeline->tap[c], block->channels[c], block->n_frames);
    return block->n_frames > 0;
}

// The C library reads this clock without a system call.
GJ_REALTIME static uint64_t now_ns(void)
{
    struct timespec now;
    GJ_TRUST_REALTIME(clock_gettime(CLOCK_MONOTONIC, &now);)
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

// Zeros if there is no such port.
GJ_REALTIME static void copy_in(float *own, const float *port, size_t start, size_t n_frames)
{
    if (port)
        memcpy(own, port + start, n_frames * sizeof(float));
    else
        memset(own, 0, n_frames * sizeof(float));
}

void pipeline_process(struct pipeline *pipeline, const struct gj_buffers *ports, size_t n_frames)
{
    const uint64_t start_ns = now_ns();
    float(*own)[TAP_BLOCK_FRAMES] = pipeline->block.channels;
    struct gj_demo_buffers scene = {.feed = own[TAP_SPEAKER_1]};
    struct gj_buffers paths[GJ_MAX_PATHS] = {
        {.out = own[TAP_OUT],
         .noise = own[TAP_NOISE],
         .dry = own[TAP_DRY],
         .cleaned = own[TAP_CLEANED]},
        {.out = pipeline->slave_out, .dry = own[TAP_SLAVE_DRY], .cleaned = own[TAP_SLAVE_CLEANED]},
    };
    for (int i = 0; i < pipeline->n_inputs; i++) {
        paths[GJ_PATH_MAIN].in[i] = scene.mixture[i] = own[TAP_IN_1 + i];
        paths[GJ_PATH_SLAVE].in[i] = scene.noise[i] = pipeline->demo_noise[i];
    }
    if (!pipeline->demo && !pipeline->geometry.count && !ports->in[1])
        paths[GJ_PATH_MAIN].in[1] = NULL;
    for (int i = 0; i < 2; i++)
        if (pipeline->demo ? i == 0 : ports->speakers[i] != NULL)
            paths[GJ_PATH_MAIN].speakers[i] = own[TAP_SPEAKER_1 + i];

    for (size_t done = 0; done < n_frames; done += TAP_BLOCK_FRAMES) {
        const size_t n = n_frames - done < TAP_BLOCK_FRAMES ? n_frames - done : TAP_BLOCK_FRAMES;
        if (pipeline->demo)
            gj_demo_play(pipeline->demo, &scene, n);
        for (int i = 0; i < pipeline->n_inputs && !pipeline->demo; i++)
            copy_in(own[TAP_IN_1 + i], ports->in[i], done, n);
        for (int i = 0; i < 2 && !pipeline->demo; i++)
            copy_in(own[TAP_SPEAKER_1 + i], ports->speakers[i], done, n);
        gj_driver_process(pipeline->driver, paths, n);
        memcpy(ports->out + done, own[TAP_OUT], n * sizeof(float));
        memcpy(ports->noise + done, own[TAP_NOISE], n * sizeof(float));
        write_tap(pipeline, n);
    }
    const uint64_t busy_ns = now_ns() - start_ns;
    pipeline->busy_ns += busy_ns;
    if (busy_ns * pipeline->rate > n_frames * UINT64_C(1000000000))
        pipeline->frames_late += n_frames;
    pipeline->frames += n_frames;
}
