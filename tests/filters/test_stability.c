// RLS, with no guard to reset it, through speech, silence, pure tones and jumps of 40 dB. Whenever
// speech returns, the noise's path has changed and must be found again.
//
// `test_stability MINUTES` runs each case that long; without it, for one round of each kind.
#include "dsp/base/random.h"
#include "lab/scene/speech.h"
#include "tests/filters/rig.h"

#include <stdlib.h>
#include <string.h>

enum { RATE = 8000, PART = 4 * RATE };

enum part { LOUD, QUIET, SILENT, TONE, TONE_AND_TALKER };

static const enum part round_of_parts[] = {LOUD,  SILENT, QUIET, TONE,  LOUD, TONE_AND_TALKER,
                                           QUIET, LOUD,   QUIET, SILENT};
enum { N_PARTS = sizeof round_of_parts / sizeof round_of_parts[0] };

static int n_parts = N_PARTS + 1;
static struct gj_clip speech;
static float sum[PART], reference[PART], estimate[PART];
static const struct signals signals = {sum, reference, estimate};

// A long memory rightly holds on to a loud past, so it is shown no talker and no change of path.
static void make_part(enum part part, bool forgetful, struct gj_random *random)
{
    const float *const words = speech.samples + gj_random_bits(random) % (speech.n_frames - PART);
    const double omega = 3 * gj_random_uniform(random), level = part == QUIET ? 0.01 : 1;
    const double echo = forgetful ? 2 * gj_random_uniform(random) - 1 : 0.5;
    const bool spoken = part == LOUD || part == QUIET;
    for (int i = 0; i < PART; i++) {
        const double x = spoken ? level * words[i] : part == SILENT ? 0 : 0.5 * sin(omega * i);
        reference[i] = (float)x;
        sum[i] = (float)(0.8 * x + echo * reference[(i + PART - 3) % PART]);
        if (spoken)
            sum[i] += (float)(1e-4 * level * gj_random_gaussian(random));
        if (part == TONE_AND_TALKER && forgetful)
            sum[i] += 0.1F * words[i];
    }
}

static void check_case(struct rig rig, double lambda)
{
    set_lambda(&rig, lambda);
    const double n_weights = (double)gj_weights_count(rig.settings.filter, &rig.settings.tuning);
    const bool must_converge = 5 * n_weights * (1 - lambda) <= 1;
    struct gj_canceller *canceller = build(&rig, 1);
    struct gj_random random = {9};
    memset(reference, 0, sizeof reference);
    double worst_db = -INFINITY;
    for (int i = 0; i < n_parts; i++) {
        const enum part part = round_of_parts[i % N_PARTS];
        make_part(part, lambda <= 0.999, &random);
        feed(&rig, canceller, signals, NULL, PART);
        assert_true(isfinite(largest_difference(sum, estimate, PART)));
        if (rig.settings.protect && must_converge)
            assert_at_most(largest_difference(sum, estimate, PART), 100);
        if (part == LOUD || part == QUIET)
            worst_db = fmax(worst_db, 10 * log10(share_left(&rig, signals, 3 * PART / 4, PART)));
    }
    gj_canceller_destroy(canceller);
    print_message("%s, %g weights, lambda %g: at worst %.1f dB\n", rig.settings.filter->name,
                  n_weights, lambda, worst_db);
    if (must_converge)
        assert_at_most(worst_db, -20);
}

static void check_memories(const char *filter, int taps, int order)
{
    struct rig rig = textbook_rig(filter);
    rig.settings.tuning.taps = taps;
    rig.settings.tuning.order = order;
    rig.settings.tuning.odd_only = order == 3;
    static const double lambdas[] = {0.99, 0.997, 0.999, 0.9999, 1};
    for (int form = 0; form < 3; form++) {
        rig.settings.tuning.rule = form == 1 ? GJ_RULE_EXACT : GJ_RULE_RLS;
        rig.settings.protect = rig.settings.condition = form == 2;
        for (size_t i = 0; i < sizeof lambdas / sizeof lambdas[0]; i++)
            check_case(rig, lambdas[i]);
    }
}

static void fir_recovers(void **state)
{
    (void)state;
    check_memories("fir", 19, 0);
    check_memories("fir", 64, 0);
}

static void volterra_recovers(void **state)
{
    (void)state;
    check_memories("volterra", 10, 2);
    check_memories("volterra", 9, 3);
}

static int load_speech(void **state)
{
    (void)state;
    struct gj_error error;
    if (gj_speech_load(&speech, GJ_VOICE_BOOK, RATE, &error))
        return 0;
    print_error("%s\n", error.text);
    return -1;
}

int main(int argc, char **argv)
{
    if (argc > 1)
        n_parts = (int)(strtod(argv[1], NULL) * 60 * RATE / PART);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fir_recovers),
        cmocka_unit_test(volterra_recovers),
    };
    const int failures = cmocka_run_group_tests(tests, load_speech, NULL);
    gj_clip_free(&speech);
    return failures;
}
