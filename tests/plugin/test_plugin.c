// A LADSPA host that does what others' hosts cannot be made to do on demand.
#include "dsp/base/random.h"
#include "plugin/ports.h"
#include "tests/support/check.h"

#include <ladspa.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { RATE = 16000, LENGTH = RATE / 4, MONO = 0, STEREO = 1, ECHO = 2, SINGLE = 3 };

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
        for (int c = 0; c < 2; c++)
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
    static const char *const names[] = {"in_1",      "in_2",       "out",           "latency",
                                        "filter",    "wanted",     "postfilter_db", "steer_deg",
                                        "width_deg", "spacing_cm", "gain_db",       "mute",
                                        "bypass",    "freeze",     "delay_ms",      "protect",
                                        "condition", "enhancer",   "level_lufs",    "feedback"};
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

static void two_at_once_agree_in_place(void **state)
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
        second.descriptor->activate(second.handle);
        run(&second, LENGTH);
        assert_memory_equal(second.audio[0], first.audio[4], sizeof first.audio[4]);
        assert_memory_equal(second.audio[1], first.audio[4], sizeof first.audio[4]);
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

    for (int ms = 1; ms <= 20; ms++) {
        *control(&first, "delay_ms") = (float)ms;
        run(&first, 0);
        assert_near(*control(&first, "latency"), ms * RATE / 1000.0, 0);
    }
    first.descriptor->cleanup(first.handle);
}

static void a_pause_forgets_nothing_and_plays_nothing_old(void **state)
{
    (void)state;
    struct loaded *const both[] = {&first, &second};
    for (int i = 0; i < 2; i++) {
        load(both[i], MONO, RATE);
        *control(both[i], "wanted") = 1;
        both[i]->descriptor->activate(both[i]->handle);
        run(both[i], LENGTH);
    }
    running = true; // as on the audio thread
    second.descriptor->activate(second.handle);
    run(&second, LENGTH);
    run(&first, LENGTH);
    const size_t delay = (size_t)*control(&first, "latency");
    assert_true(first.audio[2][delay - 1] != 0);
    for (size_t i = 0; i < LENGTH; i++)
        assert_near(second.audio[2][i], i < delay ? 0 : first.audio[2][i], 0);
    for (int i = 0; i < 2; i++)
        both[i]->descriptor->cleanup(both[i]->handle);
}

static bool lags_by(const struct loaded *loaded, size_t lag)
{
    double in_step = 0, power = 0;
    for (size_t i = LENGTH / 2; i < LENGTH; i++) {
        const double sum = (loaded->audio[0][i - lag] + loaded->audio[1][i - lag]) / 2;
        in_step += sum * loaded->audio[2][i];
        power += sum * sum;
    }
    return in_step > 0.9 * power;
}

static void *keep_activating(void *done)
{
    while (!*(atomic_bool *)done) {
        first.descriptor->activate(first.handle);
        usleep(50);
    }
    return NULL;
}

static void another_thread_may_activate_while_it_runs(void **state)
{
    (void)state;
    for (int round = 0; round < 10; round++) {
        load(&first, MONO, RATE);
        *control(&first, "delay_ms") = 10;
        atomic_bool done = false;
        pthread_t thread;
        pthread_create(&thread, NULL, keep_activating, &done);
        for (int i = 0; i < 20; i++)
            run(&first, 256);
        done = true;
        pthread_join(thread, NULL);

        // Whichever thread took the control, the sound comes to lag by it.
        *control(&first, "bypass") = 1;
        for (int i = 0; !lags_by(&first, RATE / 100); i++) {
            assert_at_most(i, 1000);
            usleep(1000);
            run(&first, LENGTH);
        }
        first.descriptor->cleanup(first.handle);
    }
}

static void the_levellers_control_takes_the_nearest_valid_value(void **state)
{
    (void)state;
    static const float given_and_meant[][2] = {{-5, 0}, {3, 0}, {-9, -14}, {-20, -20}, {-99, -36}};
    for (size_t i = 0; i < sizeof given_and_meant / sizeof given_and_meant[0]; i++) {
        load(&first, SINGLE, RATE);
        *control(&first, "wanted") = 1;
        *control(&first, "level_lufs") = given_and_meant[i][0];
        first.descriptor->activate(first.handle);
        gjbeam *beam = gjbeam_create(RATE);
        gjbeam_set(beam, "wanted", "any");
        assert_int_equal(gjbeam_set_number(beam, "level_lufs", given_and_meant[i][1]), 0);
        for (int n = 0; n < 4; n++) {
            run(&first, LENGTH);
            gjbeam_process(beam, first.audio[0], NULL, second.audio[0], LENGTH);
        }
        double gain_db;
        gjbeam_meter(beam, "leveller_db", &gain_db);
        assert_int_equal(gain_db != 0, given_and_meant[i][1] != 0);
        assert_memory_equal(first.audio[1], second.audio[0], sizeof first.audio[1]);
        gjbeam_destroy(beam);
        first.descriptor->cleanup(first.handle);
    }
}

static void one_microphone_gives_what_the_library_does(void **state)
{
    (void)state;
    load(&first, SINGLE, RATE);
    first.descriptor->activate(first.handle);
    run(&first, LENGTH);
    gjbeam *beam = gjbeam_create(RATE);
    gjbeam_process(beam, first.audio[0], NULL, second.audio[0], LENGTH);
    gjbeam_destroy(beam);
    assert_true(first.audio[1][LENGTH - 1] != 0);
    assert_memory_equal(first.audio[1], second.audio[0], sizeof first.audio[1]);
    first.descriptor->cleanup(first.handle);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_ports_keep_their_order_and_the_tables_defaults),
        cmocka_unit_test(two_at_once_agree_in_place),
        cmocka_unit_test(a_pause_forgets_nothing_and_plays_nothing_old),
        cmocka_unit_test(another_thread_may_activate_while_it_runs),
        cmocka_unit_test(the_levellers_control_takes_the_nearest_valid_value),
        cmocka_unit_test(one_microphone_gives_what_the_library_does),
        cmocka_unit_test(controls_change_while_it_runs_and_nothing_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
