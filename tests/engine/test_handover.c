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

static void every_change_arrives_and_every_canceller_returns(void **state)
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
    assert_int_equal(gj_engine_updates_taken(shuffle.engine), shuffle.sent);
    assert_int_equal(shuffle.collected, shuffle.built);
    gj_engine_destroy(shuffle.engine);
}

static void a_full_ring_refuses_and_loses_nothing(void **state)
{
    (void)state;
    struct shuffle shuffle = shuffle_start(RATE);
    unsigned sent = 0;
    while (sent < 10000 && gj_engine_update(shuffle.engine, &shuffle.settings, NULL))
        sent++;
    assert_between(sent, 64, 1024);
    assert_false(gj_engine_reset(shuffle.engine));
    shuffle_play(shuffle.engine, &shuffle.random, 1);
    assert_int_equal(gj_engine_updates_taken(shuffle.engine), sent);
    assert_true(gj_engine_reset(shuffle.engine));
    gj_engine_destroy(shuffle.engine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_change_arrives_and_every_canceller_returns),
        cmocka_unit_test(a_full_ring_refuses_and_loses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
