// A file of trained weights. With any set that loads, the engine's output must stay in range.
#include "dsp/base/random.h"
#include "dsp/engine/engine.h"
#include "protocol/stored/weights_file.h"
#include "tests/fuzz/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

enum { N_FRAMES = 512 };

static void run_engine(const struct gj_weights *weights)
{
    struct gj_settings settings = gj_settings_default();
    settings.filter = weights->filter;
    settings.tuning = weights->tuning;
    settings.condition = weights->condition;
    const struct gj_engine_setup setup = {weights->rate, 1, true, &settings, .weights = weights};
    struct gj_error error;
    struct gj_engine *engine = gj_engine_create(&setup, &error);
    if (!engine)
        return;

    float in[2][N_FRAMES], out[N_FRAMES];
    struct gj_random random = {1};
    for (size_t i = 0; i < N_FRAMES; i++)
        for (int side = 0; side < 2; side++)
            in[side][i] = (float)(gj_random_uniform(&random) - 0.5);
    gj_engine_process(engine, &(struct gj_buffers){.in = {in[0], in[1]}, .out = out}, N_FRAMES);
    for (size_t i = 0; i < N_FRAMES; i++)
        assert(fabsf(out[i]) <= 1);
    gj_engine_destroy(engine);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const int file = memfd_create("weights", 0);
    const ssize_t written = write(file, data, size);
    assert(written == (ssize_t)size);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);

    struct gj_error error;
    struct gj_weights *weights = gj_weights_load(path, &error);
    if (weights)
        run_engine(weights);
    gj_weights_destroy(weights);
    close(file);
    return 0;
}
