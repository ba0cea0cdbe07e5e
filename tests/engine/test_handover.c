// Settings, cancellers and reports between two real threads. Meant for ThreadSanitizer as well.
#include "tests/engine/shuffle.h"
#include "tests/support/check.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { RATE = 16000, N_CHANGES = 1500 };

struct audio {
    struct gj_engine *engine;
    atomic_bool stop;
    float peak;
};

static void *play(void *data)
{
    struct audio *audio = data;
    struct gj_random random = {1};
    while (!audio->stop) {
        audio->peak = fmaxf(audio->peak, shuffle_play(audio->engine, &random, 64));
        sched_yield();
    }
    return NULL;
}

static void every_canceller_returns_while_the_sound_plays(void **state)
{
    (void)state;
    struct shuffle shuffle = shuffle_start(RATE);
    struct audio audio = {.engine = shuffle.engine};
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, play, &audio), 0);
    uint64_t frames = 0;
    bool in_order = true;
    while (shuffle.sent < N_CHANGES) {
        shuffle_step(&shuffle);
        const struct gj_report *report = gj_engine_report(shuffle.engine);
        in_order &= report->frames >= frames;
        frames = report->frames;
        sched_yield();
    }
    audio.stop = true;
    pthread_join(thread, NULL);
    assert_true(in_order);
    assert_at_most(audio.peak, 1);

    struct gj_random random = {2};
    for (int i = 0; i < 8; i++) {
        shuffle_play(shuffle.engine, &random, SHUFFLE_MOST_FRAMES);
        for (struct gj_canceller *retired; (retired = gj_engine_collect(shuffle.engine));) {
            gj_canceller_destroy(retired);
            shuffle.collected++;
        }
    }
    assert_int_equal(shuffle.collected, shuffle.built);
    gj_engine_destroy(shuffle.engine);
}

static void of_a_flood_of_changes_the_newest_takes_effect(void **state)
{
    (void)state;
    struct shuffle shuffle = shuffle_start(RATE);
    while (shuffle.sent < N_CHANGES)
        shuffle_step(&shuffle);
    assert_int_equal(shuffle.collected, shuffle.built - 1);
    for (int mute = 1; mute >= 0; mute--) {
        struct gj_settings settings = shuffle.settings;
        settings.bypass = true;
        for (int i = 0; i < N_CHANGES; i++) {
            settings.mute = i == N_CHANGES - 1 ? mute : !mute;
            gj_engine_update(shuffle.engine, &settings, NULL);
        }
        shuffle_play(shuffle.engine, &shuffle.random, SHUFFLE_MOST_FRAMES);
        assert_int_equal(shuffle_play(shuffle.engine, &shuffle.random, SHUFFLE_MOST_FRAMES) == 0,
                         mute);
    }
    gj_engine_destroy(shuffle.engine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_canceller_returns_while_the_sound_plays),
        cmocka_unit_test(of_a_flood_of_changes_the_newest_takes_effect),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
