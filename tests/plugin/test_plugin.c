// A LADSPA host that does what others' hosts cannot be made to do on demand.
#include "dsp/base/random.h"
#include "plugin/ports.h"
#include "tests/support/check.h"

#include <ladspa.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

enum { RATE = 16000, LENGTH = RATE / 4, MONO = 0, STEREO = 1, ECHO = 2 };

static _Thread_local bool running;
static _Thread_local int n_blocking_calls;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
#define WATCH(type, name, parameters, arguments) \
    type __real_##name parameters; \
    type __wrap_##name parameters; \
    type __wrap_##name parameters \
    { \
        n_blocking_calls += running; \
        return __real_##name arguments; \
    }
WATCH(void *, malloc, (size_t size), (size))
WATCH(void *, calloc, (size_t count, size_t size), (count, size))
WATCH(void *, aligned_alloc, (size_t alignment, size_t size), (alignment, size))
WATCH(void, free, (void *memory), (memory))
WATCH(int, pthread_mutex_lock, (pthread_mutex_t * mutex), (mutex))
// NOLINTEND(bugprone-reserved-identifier)

struct loaded {
    const LADSPA_Descriptor *descriptor;
    LADSPA_Handle handle;
    float audio[MAX_AUDIO_PORTS][LENGTH], controls[MAX_PORTS];
};

static struct loaded first, second;

static float default_of(LADSPA_PortRangeHint hint)
{
    switch (hint.HintDescriptor & LADSPA_HINT_DEFAULT_MASK) {
    case LADSPA_HINT_DEFAULT_0:
        return 0;
    case LADSPA_HINT_DEFAULT_1:
        return 1;
    case LADSPA_HINT_DEFAULT_LOW:
        return 0.75F * hint.LowerBound + 0.25F * hint.UpperBound;
    case LADSPA_HINT_DEFAULT_MIDDLE:
        return 0.5F * hint.LowerBound + 0.5F * hint.UpperBound;
    case LADSPA_HINT_DEFAULT_HIGH:
        return 0.25F * hint.LowerBound + 0.75F * hint.UpperBound;
    default:
        return NAN;
    }
}

static void load(struct loaded *loaded, int variant, unsigned long rate)
{
    const LADSPA_Descriptor *descriptor = loaded->descriptor = ladspa_descriptor(variant);
    loaded->handle = descriptor->instantiate(descriptor, rate);
    assert_non_null(loaded->handle);
    for (size_t port = 0; port < descriptor->PortCount; port++) {
        const bool audio = LADSPA_IS_PORT_AUDIO(descriptor->PortDescriptors[port]);
        loaded->controls[port] = default_of(descriptor->PortRangeHints[port]);
        descriptor->connect_port(loaded->handle, port,
                                 audio ? loaded->audio[port] : &loaded->controls[port]);
    }
}

static float *control(struct loaded *loaded, const char *name)
{
    size_t port = 0;
    while (strcmp(loaded->descriptor->PortNames[port], name) != 0)
        port++;
    return &loaded->controls[port];
}

static void fill(struct loaded *loaded)
{
    struct gj_random random = {1};
    memset(loaded->audio, 0, sizeof loaded->audio);
    for (size_t i = 0; i < LENGTH; i++)
        for (int c = 0; c < N_MICROPHONES; c++)
            loaded->audio[c][i] = (float)(0.2 * gj_random_uniform(&random) - 0.1);
}

static void run(struct loaded *loaded, size_t n_frames)
{
    fill(loaded);
    running = true;
    loaded->descriptor->run(loaded->handle, n_frames);
    running = false;
    assert_int_equal(n_blocking_calls, 0);
}

// Hosts save sessions by a port's index.
static void the_ports_keep_their_order_and_the_tables_defaults(void **state)
{
    (void)state;
    static const char *const names[] = {
        "in_1",          "in_2",      "out",       "latency",    "filter",   "wanted",
        "postfilter_db", "steer_deg", "width_deg", "spacing_cm", "gain_db",  "mute",
        "bypass",        "freeze",    "delay_ms",  "protect",    "condition"};
    const LADSPA_Descriptor *mono = ladspa_descriptor(MONO);
    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++)
        assert_string_equal(mono->PortNames[i], names[i]);
    struct controls controls;
    controls_list(&controls);
    for (size_t i = 0; i < controls.count; i++) {
        const LADSPA_PortRangeHint hint = mono->PortRangeHints[first_control_port(variants) + i];
        assert_near(default_of(hint), controls.parameters[i].default_value, 1e-5);
        assert_at_most(hint.LowerBound, controls.parameters[i].least);
        assert_at_least(hint.UpperBound, controls.parameters[i].most);
    }
    assert_null(ladspa_descriptor(N_VARIANTS));
    assert_null(mono->instantiate(mono, 4000));
}

static void two_at_once_agree_in_place_and_after_activation(void **state)
{
    (void)state;
    static const unsigned long rates[] = {8000, 11025, 44100, 192000};
    for (size_t r = 0; r < sizeof rates / sizeof rates[0]; r++) {
        load(&first, ECHO, rates[r]);
        load(&second, STEREO, rates[r]);
        *control(&first, "wanted") = *control(&second, "wanted") = 1;
        second.descriptor->connect_port(second.handle, 2, second.audio[1]);
        second.descriptor->connect_port(second.handle, 3, second.audio[0]);
        first.descriptor->activate(first.handle);
        run(&first, LENGTH);
        assert_true(first.audio[4][LENGTH - 1] != 0);
        for (int again = 0; again < 2; again++) {
            second.descriptor->activate(second.handle);
            run(&second, LENGTH);
            assert_memory_equal(second.audio[0], first.audio[4], sizeof first.audio[4]);
            assert_memory_equal(second.audio[1], first.audio[4], sizeof first.audio[4]);
        }
        assert_near(*control(&first, "latency"), floor(4.95e-3 * (double)rates[r]), 0);
        first.descriptor->cleanup(first.handle);
        second.descriptor->cleanup(second.handle);
    }
}

static void controls_change_while_it_runs_and_nothing_blocks(void **state)
{
    (void)state;
    load(&first, MONO, RATE);
    first.descriptor->activate(first.handle);
    *control(&first, "mute") = 1;
    run(&first, LENGTH);
    assert_near(first.audio[2][LENGTH - 1], 0, 0);

    static const float wild[] = {NAN, INFINITY, -INFINITY, 1e30F, -1, 0, 0.5F, 1, 3, 12};
    struct gj_random random = {3};
    const size_t n_controls = first.descriptor->PortCount - first_control_port(variants);
    for (int i = 0; i < 400; i++) {
        first.controls[first_control_port(variants) + gj_random_bits(&random) % n_controls] =
            wild[gj_random_bits(&random) % (sizeof wild / sizeof wild[0])];
        run(&first, i % 65);
        assert_between(first.audio[2][0], -1, 1);
    }

    *control(&first, "delay_ms") = 10;
    for (int waited_ms = 0; *control(&first, "latency") != RATE / 100.0F; waited_ms++) {
        assert_at_most(waited_ms, 60000);
        usleep(1000);
        run(&first, 16);
    }
    first.descriptor->cleanup(first.handle);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_ports_keep_their_order_and_the_tables_defaults),
        cmocka_unit_test(two_at_once_agree_in_place_and_after_activation),
        cmocka_unit_test(controls_change_while_it_runs_and_nothing_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
