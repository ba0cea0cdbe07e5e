#include "lab/scene/demo.h"
#include "tests/support/check.h"

#include <math.h>

enum { BLOCK = 441 };

static struct gj_error error;

struct block {
    float mixture[2][BLOCK], noise[2][BLOCK], feed[BLOCK];
};

static struct block play(struct gj_demo *demo)
{
    struct block block;
    gj_demo_play(demo,
                 &(struct gj_demo_buffers){{block.mixture[0], block.mixture[1]},
                                           {block.noise[0], block.noise[1]},
                                           block.feed},
                 BLOCK);
    return block;
}

// Energies, and the peak.
struct heard {
    double talker, talker_apart, rest, feed, peak;
};

static struct heard listen_to(struct gj_demo *demo, int n_blocks)
{
    struct heard heard = {0};
    while (n_blocks--) {
        const struct block block = play(demo);
        for (int i = 0; i < BLOCK; i++) {
            const double first = block.mixture[0][i] - block.noise[0][i],
                         second = block.mixture[1][i] - block.noise[1][i];
            heard.talker += (first + second) * (first + second) / 4;
            heard.talker_apart += (first - second) * (first - second) / 4;
            heard.rest += block.noise[0][i] * block.noise[0][i];
            heard.feed += block.feed[i] * block.feed[i];
            heard.peak =
                fmax(heard.peak, fmaxf(fabsf(block.mixture[0][i]), fabsf(block.mixture[1][i])));
        }
    }
    return heard;
}

static void the_demo_has_a_talker_in_front_and_never_ends(void **state)
{
    (void)state;
    struct gj_demo *demo = gj_demo_create(44100, &error);
    assert_non_null(demo);
    for (int stretch = 0; stretch < 6; stretch++) {
        const struct heard heard = listen_to(demo, 1000);
        assert_between(10 * log10(heard.talker / heard.rest), -9, 3);
        assert_at_most(heard.talker_apart / heard.talker, 0.1);
        assert_between(heard.peak, 0.1, 0.9);
    }
    gj_demo_destroy(demo);
}

static void a_ring_hears_the_rival_behind_it(void **state)
{
    (void)state;
    const struct gj_geometry ring = gj_geometry_ring(3, 0.2);
    struct gj_demo *demo = gj_demo_create_array(16000, &ring, &error);
    assert_non_null(demo);
    static float mixture[3][20 * 16000], noise[3][20 * 16000];
    const size_t n_frames = sizeof noise[0] / sizeof(float);
    gj_demo_play(demo,
                 &(struct gj_demo_buffers){
                     {mixture[0], mixture[1], mixture[2]}, {noise[0], noise[1], noise[2]}, NULL},
                 n_frames);
    // From 190 degrees, sound reaches the third microphone 7.6 frames before the first.
    double ahead = 0, behind = 0;
    for (size_t i = 14 * 16000; i < n_frames; i++) {
        ahead += noise[0][i - 8] * noise[2][i];
        behind += noise[0][i] * noise[2][i - 8];
    }
    assert_true(behind > 2 * fabs(ahead));
    gj_demo_destroy(demo);
}

static void each_scene_has_its_own_trouble_and_can_be_hushed(void **state)
{
    (void)state;
    static const double tjr_db[GJ_DEMO_SCENES] = {-3, 5, 4, 3, -3, 17};
    struct gj_demo *demo = gj_demo_create(16000, &error);
    for (int scene = 0; scene < GJ_DEMO_SCENES; scene++) {
        assert_true(gj_demo_choose(demo, scene, &error));
        listen_to(demo, 3);
        const struct heard heard = listen_to(demo, 897); // once round
        assert_near(10 * log10((heard.talker + heard.talker_apart) / heard.rest), tjr_db[scene], 1);
        assert_int_equal(heard.talker_apart / heard.talker > 0.02, scene == GJ_DEMO_WALKING);
        assert_int_equal(heard.feed > 0, scene == GJ_DEMO_LOUDSPEAKER);
        assert_between(heard.peak, 0.1, 0.9);

        gj_demo_hush(demo, true);
        listen_to(demo, 3);
        const struct heard hushed = listen_to(demo, 40);
        assert_true(hushed.talker > 0 && hushed.rest == 0 && hushed.feed == 0);
        gj_demo_hush(demo, false);
    }
    gj_demo_destroy(demo);
}

static void the_talker_reads_on_while_the_scenes_cross(void **state)
{
    (void)state;
    struct gj_demo *switched = gj_demo_create(48000, &error),
                   *steady = gj_demo_create(48000, &error);
    listen_to(switched, 100);
    listen_to(steady, 100);
    assert_true(gj_demo_choose(switched, GJ_DEMO_KEYBOARD, &error));
    for (int i = 0; i < 10; i++) {
        const struct block ours = play(switched), theirs = play(steady);
        for (int j = 0; j < BLOCK; j++)
            assert_near(ours.mixture[0][j] - ours.noise[0][j],
                        theirs.mixture[0][j] - theirs.noise[0][j], 1e-6);
        assert_int_equal(fabsf(ours.noise[0][1] - theirs.noise[0][1]) < 1e-6F, i == 0);
    }
    gj_demo_destroy(switched);
    gj_demo_destroy(steady);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_demo_has_a_talker_in_front_and_never_ends),
        cmocka_unit_test(a_ring_hears_the_rival_behind_it),
        cmocka_unit_test(each_scene_has_its_own_trouble_and_can_be_hushed),
        cmocka_unit_test(the_talker_reads_on_while_the_scenes_cross),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
