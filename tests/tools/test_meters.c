#include "dsp/base/random.h"
#include "lab/measure/meters.h"
#include "tests/support/check.h"

#include <float.h>

enum { RATE = 48000, BLOCK = RATE / 30 };

static void fill_tone(float *samples, size_t count, double hz, double rate, float amplitude)
{
    for (size_t i = 0; i < count; i++)
        samples[i] = amplitude * (float)sin(2 * M_PI * hz * (double)i / rate);
}

static void a_tone_has_its_power_in_its_own_band(void **state)
{
    (void)state;
    static const double rates[] = {8000, 44100, 192000};
    static float frame[32768];
    for (int r = 0; r < 3; r++) {
        struct gj_band_analyser *analyser = gj_band_analyser_create(rates[r], 0.125);
        for (int band = 0; band < gj_band_count(rates[r]); band++) {
            fill_tone(frame, gj_band_analyser_frames(analyser), 0.99 * gj_band_centre_hz[band],
                      rates[r], 1);
            double power[GJ_BANDS];
            gj_band_analyser_run(analyser, frame, power);
            for (int other = 0; other < GJ_BANDS; other++)
                assert_near(power[other], other == band ? 0.5 : 0, 0.005);
        }
        gj_band_analyser_destroy(analyser);
    }
}

static void importance_is_rescaled_to_the_bands_that_exist(void **state)
{
    (void)state;
    double db[GJ_BANDS] = {[8] = 100};
    assert_near(gj_bands_weigh(db, 48000), 8.18, 1e-9);
    db[15] = NAN;
    assert_near(gj_bands_weigh(db, 8000), 8.18 / 0.8924, 1e-9);
}

// For four seconds, in which white noise is scaled by `noise_gain` and a white talker by
// `talker_gain`.
static struct gj_meter_figures meter(float talker_gain, float noise_gain, float out_gain,
                                     bool apart)
{
    struct gj_meters *meters = gj_meters_create(RATE);
    struct gj_random random = {1};
    struct gj_meter_figures figures = {0};
    for (int block = 0; block < 120; block++) {
        float dry[BLOCK], out[BLOCK], cleaned[BLOCK], noise_dry[BLOCK], noise_out[BLOCK];
        for (int i = 0; i < BLOCK; i++) {
            const float talker = apart ? 0.01F * (float)gj_random_gaussian(&random) : 0;
            noise_dry[i] = 0.1F * (float)gj_random_gaussian(&random);
            noise_out[i] = noise_gain * noise_dry[i];
            dry[i] = talker + noise_dry[i];
            cleaned[i] = talker_gain * talker + noise_out[i];
            out[i] = out_gain * cleaned[i];
        }
        gj_meters_feed(meters, &(struct gj_meter_block){BLOCK,
                                                        {dry, out},
                                                        dry,
                                                        out,
                                                        cleaned,
                                                        apart ? noise_dry : NULL,
                                                        apart ? noise_out : NULL,
                                                        false,
                                                        out_gain == 0});
        figures = gj_meters_read(meters);
    }
    gj_meters_destroy(meters);
    return figures;
}

static void what_is_removed_shows_whatever_the_output_gain(void **state)
{
    (void)state;
    const struct gj_meter_figures figures = meter(1, 0.1F, 2, false);
    assert_near(figures.mse_db, -40, 0.2);
    assert_near(figures.mse_share, 0.01, 1e-5);
    assert_near(figures.in[0].rms_db, -20, 0.2);
    assert_near(figures.in[1].rms_db, -34, 0.2);
    assert_near(figures.out.rms_db, -34, 0.2);
    // A fall in level is no gain: the talker may have fallen with it.
    for (int band = 0; band < GJ_BANDS; band++)
        assert_near(figures.band_gain_db[band], 0, 1e-9);
    assert_false(figures.gain_is_exact);

    const struct gj_meter_figures muted = meter(1, 0.1F, 0, false);
    assert_near(muted.mse_share, 1, 1e-9);
    assert_near(muted.gain_db, 0, 1e-6);
    assert_near(muted.out.rms_db, GJ_METER_FLOOR_DB, 1e-6);
}

static void the_exact_gain_counts_the_loss_of_the_talker(void **state)
{
    (void)state;
    const struct gj_meter_figures figures = meter(0.5F, 0.05F, 3, true);
    assert_true(figures.gain_is_exact);
    assert_near(figures.gain_db, 20, 0.01);
    assert_near(figures.band_gain_db[3], 20, 0.01);
}

// The audio follows each setting 0.2 s late, as it does through the daemon's tap.
static void the_exact_gain_follows_bypass_mute_and_the_fader_at_once(void **state)
{
    (void)state;
    enum { STAGE = 45, LATE = 6 };
    static const struct {
        bool bypassed;
        float out_gain;
    } stages[] = {{false, 1}, {true, 1}, {false, 1}, {false, 0}, {false, 1}, {false, 0.01F}};
    struct gj_meters *meters = gj_meters_create(RATE);
    struct gj_random random = {1};
    for (int block = 0; block < 6 * STAGE; block++) {
        const int set = block / STAGE, heard = block < LATE ? 0 : (block - LATE) / STAGE;
        float dry[BLOCK], out[BLOCK], cleaned[BLOCK], noise_dry[BLOCK], noise_out[BLOCK];
        for (int i = 0; i < BLOCK; i++) {
            const float talker = 0.1F * (float)gj_random_gaussian(&random);
            noise_dry[i] = 0.1F * (float)gj_random_gaussian(&random);
            noise_out[i] = (stages[heard].bypassed ? 1 : 0.1F) * noise_dry[i];
            dry[i] = talker + noise_dry[i];
            cleaned[i] = talker + noise_out[i];
            out[i] = stages[heard].out_gain * cleaned[i];
        }
        gj_meters_feed(meters, &(struct gj_meter_block){BLOCK,
                                                        {dry, dry},
                                                        dry,
                                                        out,
                                                        cleaned,
                                                        noise_dry,
                                                        noise_out,
                                                        stages[set].bypassed,
                                                        stages[set].out_gain == 0});
        const bool idle = stages[set].bypassed || stages[set].out_gain == 0;
        if (block > 1)
            assert_near(gj_meters_read(meters).gain_db, idle ? 0 : 20, 0.01);
    }
    gj_meters_destroy(meters);
}

static void one_clipped_sample_shows_in_one_reading(void **state)
{
    (void)state;
    struct gj_meters *meters = gj_meters_create(RATE);
    float quiet[101] = {0.5F}, loud[101] = {[100] = -1};
    gj_meters_feed(meters,
                   &(struct gj_meter_block){101, {quiet, loud}, quiet, quiet, .cleaned = quiet});
    const struct gj_meter_block calm = {101, {quiet, quiet}, quiet, quiet, .cleaned = quiet};
    gj_meters_feed(meters, &calm);
    const struct gj_meter_figures figures = gj_meters_read(meters);
    assert_true(figures.in[1].clipped && !figures.in[0].clipped && !figures.out.clipped);
    assert_near(figures.in[0].peak_db, -6.02, 0.01);
    gj_meters_feed(meters, &calm);
    assert_false(gj_meters_read(meters).in[1].clipped);
    gj_meters_destroy(meters);
}

static void assert_finite(struct gj_meter_figures figures)
{
    const double sum = figures.mse_db + figures.mse_share + figures.gain_db + figures.in[0].rms_db +
                       figures.in[0].peak_db + figures.out.rms_db + figures.out.peak_db;
    assert_true(isfinite(sum));
}

static void any_input_gives_finite_figures_and_is_forgotten(void **state)
{
    (void)state;
    static const float amplitudes[] = {0, 1e-40F, NAN, INFINITY, FLT_MAX, 0.1F};
    struct gj_meters *meters = gj_meters_create(RATE);
    assert_finite(gj_meters_read(meters));
    float dry[BLOCK], out[BLOCK];
    for (int i = 0; i < 36; i++) {
        fill_tone(dry, BLOCK, 990, RATE, amplitudes[i / 6]);
        fill_tone(out, BLOCK, 990, RATE, amplitudes[i % 6]);
        for (int block = 0; block < (i == 35 ? 240 : 4); block++) {
            const bool apart = i % 2 == 0;
            gj_meters_feed(meters, &(struct gj_meter_block){BLOCK,
                                                            {dry, dry},
                                                            dry,
                                                            out,
                                                            out,
                                                            apart ? out : NULL,
                                                            apart ? dry : NULL,
                                                            false,
                                                            false});
            assert_finite(gj_meters_read(meters));
        }
    }
    assert_near(gj_meters_read(meters).mse_db, -23.01, 0.05);
    assert_near(gj_meters_read(meters).band_gain_db[8], 0, 0.05);
    gj_meters_destroy(meters);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tone_has_its_power_in_its_own_band),
        cmocka_unit_test(importance_is_rescaled_to_the_bands_that_exist),
        cmocka_unit_test(what_is_removed_shows_whatever_the_output_gain),
        cmocka_unit_test(the_exact_gain_counts_the_loss_of_the_talker),
        cmocka_unit_test(the_exact_gain_follows_bypass_mute_and_the_fader_at_once),
        cmocka_unit_test(one_clipped_sample_shows_in_one_reading),
        cmocka_unit_test(any_input_gives_finite_figures_and_is_forgotten),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
