// One engine through hours of audio, while every parameter changes at random.
//
//     test_endurance [HOURS [SEED]]
//
// The default filter is measured first, and again on the same stretch of the scene at the end. It
// gets there with no reset, and runs undisturbed for the last twelfth of the time.
#include "dsp/base/random.h"
#include "dsp/filters/adapter/load.h"
#include "dsp/interface/driver.h"
#include "lab/scene/demo.h"
#include "protocol/control/values.h"
#include "tests/support/check.h"

#include <malloc.h>
#include <stdlib.h>

enum { RATE = 48000, SCENE_FRAMES = 60 * RATE, LONGEST_BLOCK = 2048 };

// A setting stays for up to this long, but a heavy one only for about this much CPU time.
#define LONGEST_HOLD_S 60.0
#define HOLD_CPU_S 0.03

static double hours = 0.15;
static uint64_t seed = 1;

struct run {
    struct gj_random random;
    float *in[2], *talker; // the scene, which loops
    struct gj_driver *driver;
    struct gj_values values;
    uint64_t n_frames;
    int n_changes[GJ_MAX_PARAMETERS], n_visits[GJ_MAX_FILTERS];
    double talker_energy, error_energy;
};

static void render_scene(struct run *run)
{
    struct gj_error error;
    struct gj_demo *demo = gj_demo_create(RATE, &error);
    if (!demo)
        fail_msg("%s", error.text);
    float *noise[2];
    for (int i = 0; i < 2; i++) {
        run->in[i] = test_calloc(SCENE_FRAMES, sizeof(float));
        noise[i] = test_calloc(SCENE_FRAMES, sizeof(float));
    }
    gj_demo_read(demo, run->in, noise, SCENE_FRAMES);
    gj_demo_destroy(demo);
    run->talker = noise[0];
    for (size_t i = 0; i < SCENE_FRAMES; i++)
        run->talker[i] = (run->in[0][i] - noise[0][i] + run->in[1][i] - noise[1][i]) / 2;
    test_free(noise[1]);
}

static size_t pick(struct run *run, size_t count)
{
    return gj_random_bits(&run->random) % count;
}

static void check_block(const struct run *run, const float *samples, size_t n_frames)
{
    bool sound = true;
    for (size_t i = 0; i < n_frames; i++)
        sound &= fabsf(samples[i]) <= 1; // false for NaN too
    if (!sound)
        fail_msg("a sample is not within full scale at %.2f s, under %s",
                 (double)run->n_frames / RATE,
                 json_dumps(gj_values_current(&run->values, RATE), 0));
}

static void compare_with_talker(struct run *run, const float *out, size_t n_frames)
{
    const uint64_t first = run->n_frames - gj_settings_delay_frames(&run->values.globals, RATE);
    for (size_t i = 0; i < n_frames; i++) {
        const double talker = run->talker[(first + i) % SCENE_FRAMES];
        run->talker_energy += talker * talker;
        run->error_energy += (out[i] - talker) * (out[i] - talker);
    }
}

static void play_until(struct run *run, uint64_t end, bool measure)
{
    while (run->n_frames < end) {
        const size_t at = run->n_frames % SCENE_FRAMES;
        size_t n_frames = 1 + pick(run, LONGEST_BLOCK);
        n_frames = n_frames < SCENE_FRAMES - at ? n_frames : SCENE_FRAMES - at;
        n_frames = n_frames < end - run->n_frames ? n_frames : end - run->n_frames;
        float out[LONGEST_BLOCK], noise[LONGEST_BLOCK];
        const struct gj_buffers path = {{run->in[0] + at, run->in[1] + at}, out, .noise = noise};
        gj_driver_process(run->driver, &path, n_frames);
        check_block(run, out, n_frames);
        check_block(run, noise, n_frames);
        if (measure)
            compare_with_talker(run, out, n_frames);
        run->n_frames += n_frames;
        gj_driver_tidy(run->driver);
    }
}

// The talker over all that differs from it in the output, in dB, through one whole loop.
static double measure_quality_db(struct run *run)
{
    run->talker_energy = run->error_energy = 0;
    play_until(run, run->n_frames + SCENE_FRAMES, true);
    return 10 * log10(run->talker_energy / run->error_energy);
}

static double unprocessed_quality_db(const struct run *run)
{
    double talker_energy = 0, noise_energy = 0;
    for (size_t i = 0; i < SCENE_FRAMES; i++) {
        talker_energy += pow(run->talker[i], 2);
        noise_energy += pow((run->in[0][i] + run->in[1][i]) / 2 - run->talker[i], 2);
    }
    return 10 * log10(talker_energy / noise_energy);
}

// False if the daemon would have refused them too.
static bool take_values(struct run *run, const struct gj_values *values)
{
    const struct gj_settings settings = gj_values_settings(values);
    struct gj_error error;
    if (!gj_load_check(&settings, RATE, 1, LONGEST_BLOCK / 2, &error) ||
        !gj_driver_set(run->driver, &settings, NULL, &error))
        return false;
    run->values = *values;
    return true;
}

static json_t *random_value(struct run *run, const struct gj_parameter *parameter)
{
    if (parameter->type == GJ_SWITCH)
        return json_boolean(pick(run, 2));
    if (parameter->type == GJ_CHOICE) {
        int count = 1;
        while (gj_parameter_choice(parameter, count))
            count++;
        return json_string(gj_parameter_choice(parameter, (int)pick(run, count)));
    }
    // The ends of a range get a tenth of the draws each.
    const double position = 1.25 * gj_random_uniform(&run->random) - 0.125;
    return json_pack("{sf}", "fader", fmin(fmax(position, 0), 1));
}

// `weights` is left out: it names a file, which the engine never sees.
static void change_one_parameter(struct run *run)
{
    const size_t row = pick(run, 8) ? pick(run, gj_parameter_count) : GJ_PARAMETER_FILTER;
    const struct gj_parameter *parameter = &gj_parameters[row];
    if (parameter->type == GJ_TEXT)
        return;
    json_t *change = json_pack("{so}", parameter->name, random_value(run, parameter));
    struct gj_values values = run->values;
    struct gj_error error;
    run->n_changes[row] +=
        gj_values_apply(&values, change, RATE, &error) && take_values(run, &values);
    json_decref(change);
}

// Times are drawn on a logarithmic scale, so that many changes come within a cross-fade.
static void hold(struct run *run)
{
    const struct gj_settings settings = gj_values_settings(&run->values);
    const double load = gj_load_estimate(&settings, RATE, 1, LONGEST_BLOCK / 2);
    const double seconds = LONGEST_HOLD_S * pow(1e-5, gj_random_uniform(&run->random));
    play_until(run, run->n_frames + (uint64_t)(RATE * fmin(seconds, HOLD_CPU_S / load)), false);
    for (size_t i = 0; i < gj_filter_count; i++)
        run->n_visits[i] += settings.filter == gj_filters[i];
}

static void check_coverage(const struct run *run)
{
    int n_changes = 0;
    for (size_t i = 0; i < gj_parameter_count; i++) {
        n_changes += run->n_changes[i];
        if (gj_parameters[i].type != GJ_TEXT && run->n_changes[i] == 0)
            fail_msg("%s never changed", gj_parameters[i].name);
    }
    for (size_t i = 0; i < gj_filter_count; i++)
        if (run->n_visits[i] == 0)
            fail_msg("%s never ran", gj_filters[i]->name);
    print_message("%d changes in %.2f hours\n", n_changes, (double)run->n_frames / RATE / 3600);
}

static double heap_kilobytes(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd) / 1000;
}

static void stays_sound(void **state)
{
    (void)state;
    struct run run = {.random = {seed}, .values = gj_values_default()};
    const struct gj_values defaults = run.values;
    const struct gj_settings settings = gj_values_settings(&defaults);
    const struct gj_engine_setup setup = {RATE, 1, .limiter = true, .settings = &settings};
    struct gj_error error;
    render_scene(&run);
    run.driver = gj_driver_create(&setup, &error);
    assert_non_null(run.driver);

    play_until(&run, SCENE_FRAMES, false);
    const double first_db = measure_quality_db(&run), first_kb = heap_kilobytes();
    assert_at_least(first_db, unprocessed_quality_db(&run) + 2);

    const uint64_t n_loops = (uint64_t)(hours * 3600 * RATE / SCENE_FRAMES);
    while (run.n_frames < (n_loops - n_loops / 12 - 2) * SCENE_FRAMES) {
        change_one_parameter(&run);
        hold(&run);
    }
    assert_true(take_values(&run, &defaults));
    play_until(&run, (n_loops - 1) * SCENE_FRAMES, false);
    const double last_db = measure_quality_db(&run), last_kb = heap_kilobytes();

    print_message("talker over error: %.2f dB unprocessed, %.2f at first, %.2f at last\n",
                  unprocessed_quality_db(&run), first_db, last_db);
    print_message("heap: %.0f kB at first, %.0f at last\n", first_kb, last_kb);
    assert_at_least(last_db, first_db - 0.5);
    assert_at_most(last_kb, first_kb + 256);
    check_coverage(&run);

    gj_driver_destroy(run.driver);
    test_free(run.in[0]);
    test_free(run.in[1]);
    test_free(run.talker);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        hours = fmax(strtod(argv[1], NULL), hours);
    if (argc > 2)
        seed = strtoull(argv[2], NULL, 10);
    const struct CMUnitTest tests[] = {cmocka_unit_test(stays_sound)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
