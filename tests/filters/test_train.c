// Off-line training, and a trained set's way through its file into a canceller.
#include "lab/train/train.h"
#include "protocol/stored/files.h"
#include "protocol/stored/weights_file.h"
#include "tests/filters/rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LENGTH = 60000 };

static float jammer[LENGTH + 1], sum[LENGTH], reference[LENGTH], estimate[LENGTH], other[LENGTH];
static const struct signals signals = {sum, reference, estimate};
static char path[] = P_tmpdir "/gjbeam-weights-XXXXXX";

static struct gj_weights *try_training(const struct rig *rig, const float *in_2, size_t n_frames,
                                       double *mse, struct gj_error *error)
{
    struct gj_trainer *trainer = gj_trainer_create(&rig->settings, rig->rate, error);
    struct gj_weights *weights = NULL;
    if (trainer && gj_trainer_feed(trainer, jammer + 1, in_2, n_frames, error))
        weights = gj_trainer_solve(trainer, &(struct gj_training){.epochs = 30}, mse, error);
    gj_trainer_destroy(trainer);
    return weights;
}

static struct gj_weights *train(const struct rig *rig, double *mse)
{
    fill_uniform(jammer, LENGTH + 1, 10);
    struct gj_error error;
    struct gj_weights *weights = try_training(rig, jammer, LENGTH, mse, &error);
    if (!weights)
        fail_msg("%s", error.text);
    fill_uniform(jammer, LENGTH, 11);
    hear_jammer(jammer, 1, sum, reference, LENGTH);
    return weights;
}

static struct rig nine_taps(const char *filter)
{
    struct rig rig = textbook_rig(filter);
    rig.settings.tuning.taps = 9;
    rig.settings.tuning.mu = 0.01;
    return rig;
}

// Thesis appendix B: the weights fall in a straight line, and leave 2 / (N + 2).
static void fir_gets_the_wiener_weights(void **state)
{
    (void)state;
    const struct rig rig = nine_taps("fir");
    double mse = NAN;
    struct gj_weights *weights = train(&rig, &mse);
    assert_near(mse, 0.2, 0.01);
    for (int lag = 0; lag < 9; lag++)
        assert_near(weights->values[8 - lag], 2 * (9 - lag) / 10.0 - (lag == 0), 0.02);
    gj_weights_destroy(weights);
}

static void check_on_new_noise(struct rig rig, double most_mse)
{
    double mse = NAN;
    struct gj_weights *trained = train(&rig, &mse);
    struct gj_error error;
    char *text = gj_weights_text(trained, &error);
    assert_true(text && gj_file_replace(path, text, strlen(text), &error));
    free(text);
    struct gj_weights *loaded = gj_weights_load(path, &error);
    assert_non_null(loaded);

    rig.settings.freeze = true;
    rig.weights = trained;
    run_once(&rig, (struct signals){sum, reference, other}, LENGTH);
    rig.settings.tuning = rig.settings.filter->defaults;
    gj_weights_shape(loaded, &rig.settings.tuning);
    rig.weights = loaded;
    run_once(&rig, signals, LENGTH);
    assert_at_most(largest_difference(estimate, other, LENGTH), 1e-6);
    assert_at_most(share_left(&rig, signals, 0, LENGTH), most_mse);
    assert_near(share_left(&rig, signals, 0, LENGTH), mse, 0.015);

    // As a start, the set is good from the first samples on.
    rig.settings.freeze = false;
    run_once(&rig, signals, 400);
    assert_at_most(share_left(&rig, signals, 20, 400), 2 * most_mse);
    gj_weights_destroy(trained);
    gj_weights_destroy(loaded);
}

// The linear limit is 0.2.
static void trained_sets_work_on_new_noise(void **state)
{
    (void)state;
    struct rig volterra = nine_taps("volterra");
    volterra.settings.tuning.order = 3;
    volterra.settings.tuning.odd_only = true;
    check_on_new_noise(volterra, 0.115);
    check_on_new_noise(nine_taps("perceptron"), 0.18);
    check_on_new_noise(nine_taps("pwl"), 0.18);
    check_on_new_noise(nine_taps("rbf"), 0.21);
}

static void check_cause(const void *result, const struct gj_error *error, const char *cause)
{
    assert_null(result);
    if (!strstr(error->text, cause))
        fail_msg("\"%s\" lacks \"%s\"", error->text, cause);
}

static void hopeless_training_is_refused(void **state)
{
    (void)state;
    fill_uniform(jammer, LENGTH + 1, 10);
    struct gj_error error;
    struct rig rig = textbook_rig("bayes");
    check_cause(try_training(&rig, jammer, LENGTH, NULL, &error), &error, "no weights to train");
    rig = nine_taps("fir");
    check_cause(try_training(&rig, jammer, 9, NULL, &error), &error, "too few");
    check_cause(try_training(&rig, jammer + 1, LENGTH, NULL, &error), &error, "are the same");
    rig = nine_taps("pwl");
    rig.settings.tuning.mu = 2;
    check_cause(try_training(&rig, jammer, 1000, NULL, &error), &error, "diverged");
    rig = textbook_rig("volterra");
    rig.settings.tuning.order = 3;
    rig.settings.tuning.taps = 64;
    check_cause(try_training(&rig, jammer, LENGTH, NULL, &error), &error, "limit is 1024 MB");
}

static void a_set_of_another_shape_is_refused(void **state)
{
    (void)state;
    struct rig rig = nine_taps("fir");
    struct gj_weights *weights = train(&rig, NULL);
    rig.weights = weights;
    struct gj_error error;
    weights->lookahead = 4;
    check_cause(try_build(&rig, 1, &error), &error, "delay_ms of");
    rig.rate = 48000;
    check_cause(try_build(&rig, 1, &error), &error, "rate=8000, not 48000");
    rig.settings.tuning.taps = 10;
    check_cause(try_build(&rig, 1, &error), &error, "taps=9, not 10");
    rig.settings.filter = gj_filter_find("pwl");
    check_cause(try_build(&rig, 1, &error), &error, "for the filter fir");
    gj_weights_destroy(weights);
}

// Every later release must read this.
static const char version_1[] =
    "{\"format\": \"gjbeam-weights\", \"version\": 1,\r\n"
    " \"settings\": {\"filter\": \"fir\", \"condition\": false, \"taps\": 2, \"bias\": false,\r\n"
    "              \"preemphasis\": 0, \"rate\": \"native\"},\r\n"
    " \"sample_rate\": 8000, \"lookahead\": 0, \"weights\": [0.25, -1]}\r\n";

static struct gj_weights *load_edited(const char *old, const char *new, struct gj_error *error)
{
    const char *at = strstr(version_1, old);
    char text[2 * sizeof version_1];
    snprintf(text, sizeof text, "%.*s%s%s", (int)(at - version_1), version_1, new,
             at + strlen(old));
    assert_true(gj_file_replace(path, text, strlen(text), error));
    return gj_weights_load(path, error);
}

static void files_are_read_strictly(void **state)
{
    (void)state;
    struct gj_error error;
    struct gj_weights *weights = load_edited("", "\xef\xbb\xbf", &error);
    assert_true(weights && weights->count == 2 && weights->values[0] == 0.25);
    gj_weights_destroy(weights);

    static const char *const edits[][3] = {
        {"-weights", "-preset", "not a set of weights"},
        {"\"version\": 1", "\"version\": 2", "newer gjbeam"},
        {"\"taps\": 2", "\"taps\": 3", "there are 2 weights, and this filter has 3"},
        {"\"taps\": 2", "\"taps\": -2", "taps"},
        {"\"taps\": 2", "\"taps\": 2, \"mute\": true", "more than the shape"},
        {"\"bias\": false,", "", "lacks \"bias\""},
        {"\"fir\"", "\"fur\"", "fur"},
        {"8000", "80", "sample_rate"},
        {"\"lookahead\": 0", "\"lookahead\": 2", "from 0 to 1"},
        {"\"lookahead\": 0", "\"lookahead\": 4294967296", "from 0 to 1"},
        {"\"lookahead\": 0", "\"lookahead\": 0, \"extra\": 1", "extra"},
        {"-1]", "\"-1\"]", "weight 2"},
        {"-1]", "1e300]", "weight 2"},
        {"-1]}", "", "line 5"},
    };
    for (size_t i = 0; i < sizeof edits / sizeof edits[0]; i++)
        check_cause(load_edited(edits[i][0], edits[i][1], &error), &error, edits[i][2]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fir_gets_the_wiener_weights),
        cmocka_unit_test(trained_sets_work_on_new_noise),
        cmocka_unit_test(hopeless_training_is_refused),
        cmocka_unit_test(a_set_of_another_shape_is_refused),
        cmocka_unit_test(files_are_read_strictly),
    };
    close(mkstemp(path));
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path);
    return failures;
}
