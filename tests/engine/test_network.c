// The C network against outputs recorded from the trained one by lab/network/install.py.
#include "dsp/analysis/voice/network.h"
#include "tests/support/check.h"

#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FRAMES = 200, EVERY = 26 };
enum {
    INPUTS = sizeof(struct gj_network_inputs) / sizeof(float),
    OUTPUTS = sizeof(struct gj_network_outputs) / sizeof(float)
};

static void assert_recorded(const struct gj_network_outputs *outputs, FILE *file)
{
    float values[OUTPUTS];
    memcpy(values, outputs, sizeof values);
    for (int i = 0; i < OUTPUTS; i++) {
        uint32_t bits;
        float recorded;
        assert_int_equal(fread(&bits, sizeof bits, 1, file), 1);
        bits = le32toh(bits);
        memcpy(&recorded, &bits, sizeof bits);
        assert_near(values[i], recorded, 0.005);
    }
}

static void it_gives_the_trained_outputs(void **state)
{
    (void)state;
    const char *top = getenv("srcdir");
    char path[4096];
    snprintf(path, sizeof path, "%s/tests/engine/network.outputs", top ? top : ".");
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    struct gj_arena arena = {0};
    struct gj_network *network = GJ_TAKE(&arena, struct gj_network, 1);
    gj_network_init(network, &arena);
    for (int frame = 0; frame < FRAMES; frame++) {
        float waves[INPUTS];
        for (int i = 0; i < INPUTS; i++)
            waves[i] = (float)sin(0.37 * i + frame * (0.05 + 0.01 * (i % 29)));
        struct gj_network_inputs inputs;
        memcpy(&inputs, waves, sizeof inputs);
        if (frame % 2)
            gj_network_prepare(network);
        gj_network_step(network, &inputs);
        if (frame % EVERY == 0)
            assert_recorded(&network->outputs, file);
    }
    assert_int_equal(fgetc(file), EOF);
    fclose(file);
    assert_at_most(gj_network_weights_size, 1e6);
    assert_false(gj_network_load(network, gj_network_weights, gj_network_weights_size - 1));
    gj_arena_free(arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_gives_the_trained_outputs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
