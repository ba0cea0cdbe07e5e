#include "dsp/base/settings.h"
#include "lab/scene/interpolator.h"
#include "lab/scene/scene.h"
#include "tests/support/check.h"

#include <complex.h>
#include <stdlib.h>

enum { RATE = 16000 };

static struct gj_error error;

static struct gj_clip make_tone(double hz, int rate, size_t n_frames)
{
    struct gj_clip tone = {0};
    assert_true(gj_clip_extend(&tone, n_frames, &error));
    for (size_t i = 0; i < n_frames; i++)
        tone.samples[i] = (float)sin(2 * M_PI * hz * (double)i / rate);
    return tone;
}

static double complex spectrum_at(const float *samples, size_t count, double hz)
{
    const double complex turn = cexp(-2 * I * M_PI * hz / RATE);
    double complex sum = 0, phasor = 1;
    for (size_t i = 0; i < count; i++) {
        sum += samples[i] * phasor;
        phasor *= turn;
    }
    return sum;
}

static struct gj_scene build_with(struct gj_scene_setup setup, struct gj_source jammer)
{
    setup.jammers = &jammer;
    setup.n_jammers = 1;
    setup.keep_level = true;
    struct gj_scene scene;
    assert_true(gj_scene_build(&scene, &setup, &error));
    return scene;
}

// Of in_2 behind in_1, in frames, around one moment.
static double lag_of_tone(const struct gj_scene *scene, double hz, double time_s)
{
    const size_t start = (size_t)(time_s * RATE) - 80;
    const double complex first = spectrum_at(scene->noise[0].samples + start, 160, hz);
    return carg(first / spectrum_at(scene->noise[1].samples + start, 160, hz)) * RATE /
           (2 * M_PI * hz);
}

static void noises_have_the_moments_of_table_5_1(void **state)
{
    (void)state;
    static const double mean[] = {0, 1, 0, 2, 0}, variance[] = {1.0 / 3, 1, 2, 2, 1};
    static const double kurtosis[] = {1.8, 9, 6, 6, 3};
    enum { COUNT = 400000 };
    for (int density = 0; density <= GJ_DENSITY_GAUSSIAN; density++) {
        struct gj_random random = {1};
        double first = 0, second = 0, fourth = 0;
        for (int i = 0; i < COUNT; i++) {
            const double x = gj_noise_sample(density, &random) - mean[density];
            first += x / COUNT;
            second += x * x / COUNT;
            fourth += x * x * x * x / COUNT;
        }
        assert_near(first, 0, 0.01);
        assert_near(second / variance[density], 1, 0.02);
        assert_near(fourth / second / second / kurtosis[density], 1, 0.06);
    }
}

static void resampling_keeps_the_band_and_rejects_the_rest(void **state)
{
    (void)state;
    static const int rates[][2] = {{16000, 48000}, {44100, 16000}, {16000, 47999}, {192000, 8000}};
    for (size_t r = 0; r < sizeof rates / sizeof *rates; r++) {
        const int from = rates[r][0], to = rates[r][1];
        struct gj_clip kept = make_tone(3000, from, from / 10),
                       expected = make_tone(3000, to, to / 10);
        struct gj_clip high = make_tone(0.52 * to, from, from / 10);
        assert_true(gj_clip_resample(&kept, from, to, &error));
        assert_true(gj_clip_resample(&high, from, to, &error));
        for (int i = to / 100; i < to / 11; i++) {
            assert_near(kept.samples[i], expected.samples[i], 1e-3);
            if (to < from)
                assert_near(high.samples[i], 0, 1e-3);
        }
        gj_clip_free(&kept);
        gj_clip_free(&expected);
        gj_clip_free(&high);
    }
}

static void fractional_delays_are_true_in_both_directions(void **state)
{
    (void)state;
    struct gj_clip tone = make_tone(500, RATE, RATE);
    for (int step = -9; step <= 9; step++) {
        const double delay = step * 1.25;
        struct gj_scene scene = build_with(gj_scene_setup_default(RATE, 1),
                                           (struct gj_source){.sound = &tone, .delay = delay});
        assert_near(lag_of_tone(&scene, 500, 0.5), delay, 1e-3);
        assert_near(scene.noise[0].samples[1001], tone.samples[1001], 0);
        gj_scene_free(&scene);
    }
    gj_clip_free(&tone);
}

static void a_walking_source_is_heard_from_where_it_is(void **state)
{
    (void)state;
    struct gj_clip tone = make_tone(500, RATE, RATE);
    const struct gj_waypoint path[] = {{0.5, 60}, {1.5, -30}};
    struct gj_scene scene =
        build_with(gj_scene_setup_default(RATE, 2), (struct gj_source){.sound = &tone,
                                                                       .arrival = GJ_BY_ROOM,
                                                                       .distance_m = 5,
                                                                       .path = path,
                                                                       .n_waypoints = 2});
    static const double angle_deg[] = {60, 37.5, -7.5, -30};
    for (int i = 0; i < 4; i++) {
        // A positive angle reaches in_2 first.
        const double lag = -sin(angle_deg[i] * M_PI / 180) * 0.1 / GJ_SOUND_M_PER_S * RATE;
        assert_near(lag_of_tone(&scene, 500, 0.25 + 0.5 * i), lag, 0.02);
    }
    assert_near(gj_clip_variance(&scene.noise[0]), 0.5, 0.01);
    gj_scene_free(&scene);
    gj_clip_free(&tone);
}

// From the fall of Schroeder's integral between -5 and -25 dB, without the direct sound.
static double measure_t60_s(const struct gj_response_pair *response)
{
    const struct gj_clip *taps = &response->taps[0];
    double total = 0, left = 0;
    const size_t first = (size_t)response->lead * 2;
    for (size_t i = first; i < taps->n_frames; i++)
        total += taps->samples[i] * taps->samples[i];
    size_t n_between = 0;
    for (size_t i = taps->n_frames; i-- > first;) {
        left += taps->samples[i] * taps->samples[i];
        n_between += left > total * pow(10, -2.5) && left < total * pow(10, -0.5);
    }
    return 3.0 * (double)n_between / RATE;
}

static void rooms_ring_for_as_long_as_asked(void **state)
{
    (void)state;
    static const double cases[][4] = {
        {6, 5, 2.7, 0.2}, {6, 5, 2.7, 0.6}, {8.5, 6, 2.5, 0.34}, {4, 4, 3, 0.4}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct gj_room room = gj_room_default();
        gj_room_resize(&room, cases[i]);
        room.t60_s = cases[i][3];
        struct gj_response_pair response;
        assert_true(gj_room_response(&room, RATE, 40, 1.5, &response, &error));
        assert_near(measure_t60_s(&response) / room.t60_s, 1, 0.15);
        gj_response_free(&response);
    }
}

static void a_head_shadows_and_delays_the_far_ear(void **state)
{
    (void)state;
    const struct gj_room room = {.spacing_cm = 18, .head = true};
    struct gj_response_pair response;
    assert_true(gj_room_response(&room, RATE, 60, 3, &response, &error));
    const struct gj_clip *far = &response.taps[0], *near = &response.taps[1];
    const double complex low = spectrum_at(near->samples, near->n_frames, 100) /
                               spectrum_at(far->samples, far->n_frames, 100);
    const double complex high = spectrum_at(near->samples, near->n_frames, 5000) /
                                spectrum_at(far->samples, far->n_frames, 5000);
    assert_near(20 * log10(cabs(low)), 0, 0.5);
    assert_between(20 * log10(cabs(high)), 12, 25);
    // At low frequencies a sphere's delay is 3 r sin(angle) / c (Kuhn, 1977).
    assert_near(carg(low) / (2 * M_PI * 100), 3 * 0.09 * sin(M_PI / 3) / GJ_SOUND_M_PER_S, 8e-5);
    gj_response_free(&response);
}

static void diffuse_noise_has_the_coherence_of_an_isotropic_field(void **state)
{
    (void)state;
    struct gj_scene scene = build_with(gj_scene_setup_default(RATE, 10),
                                       (struct gj_source){.arrival = GJ_BY_DIFFUSION});
    for (int hz = 500; hz < 7000; hz += 1000) {
        double cross = 0, power = 0;
        for (size_t start = 0; start + 128 <= scene.n_frames; start += 128) {
            const double complex first = spectrum_at(scene.noise[0].samples + start, 128, hz);
            cross += creal(first * conj(spectrum_at(scene.noise[1].samples + start, 128, hz)));
            power += creal(first * conj(first));
        }
        const double phase = 2 * M_PI * hz * 0.1 / GJ_SOUND_M_PER_S;
        assert_near(cross / power, sin(phase) / phase, 0.07);
    }
    gj_scene_free(&scene);
}

static void a_looped_scene_is_one_period_of_an_endless_one(void **state)
{
    (void)state;
    struct gj_clip tone = make_tone(440, RATE, RATE / 2);
    tone.samples[100] = 9;
    for (size_t i = RATE / 2 - 100; i < RATE / 2; i++)
        tone.samples[i] = 0;
    const struct gj_source jammer = {
        .sound = &tone, .arrival = GJ_BY_ROOM, .angle_deg = 50, .distance_m = 1};
    struct gj_scene_setup setup = gj_scene_setup_default(RATE, 1.5);
    setup.stage.room.t60_s = 0.3;
    struct gj_scene endless = build_with(setup, jammer);
    setup.n_frames = tone.n_frames;
    setup.stage.looped = true;
    struct gj_scene loop = build_with(setup, jammer);
    for (size_t i = 0; i < loop.n_frames; i++)
        assert_near(loop.noise[1].samples[i], endless.noise[1].samples[loop.n_frames + i], 1e-4);

    struct gj_interpolator interpolator;
    assert_true(gj_interpolator_init(&interpolator, RATE, 44100, &error));
    float looped[400], straight[400];
    gj_interpolator_read(&interpolator, &loop.noise[0], true, 7 * 22050 - 200, looped, 400);
    gj_interpolator_read(&interpolator, &endless.noise[0], false, 2 * 22050 - 200, straight, 400);
    for (int i = 0; i < 400; i++)
        assert_near(looped[i], straight[i], 1e-4);
    gj_interpolator_free(&interpolator);
    gj_scene_free(&loop);
    gj_scene_free(&endless);
    gj_clip_free(&tone);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noises_have_the_moments_of_table_5_1),
        cmocka_unit_test(resampling_keeps_the_band_and_rejects_the_rest),
        cmocka_unit_test(fractional_delays_are_true_in_both_directions),
        cmocka_unit_test(a_walking_source_is_heard_from_where_it_is),
        cmocka_unit_test(rooms_ring_for_as_long_as_asked),
        cmocka_unit_test(a_head_shadows_and_delays_the_far_ear),
        cmocka_unit_test(diffuse_noise_has_the_coherence_of_an_isotropic_field),
        cmocka_unit_test(a_looped_scene_is_one_period_of_an_endless_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
