// Ours beside each peer, in CPU time: `bench-speed [SECTION]...`, from the build folder.
#include "dsp/filters/adapter/load.h"
#include "dsp/filters/filter.h"
#include "dsp/kernels/isa.h"
#include "tests/bench/library.h"
#include "tests/bench/measure.h"
#include "tests/bench/ours.h"
#include "tests/bench/peers.h"

#include <stdio.h>
#include <string.h>

enum { RATE = 48000, PERIOD = 256, SHORT_PERIOD = 64 };

static struct sound scene;

static struct sound first_frames(double n_frames)
{
    struct sound part = scene;
    if (n_frames < (double)scene.n_frames)
        part.n_frames = (size_t)n_frames / PERIOD * PERIOD;
    return part;
}

static void print_race(const char *work, const char *unit, double *ours, const char *peer,
                       double *theirs, double wanted_ratio)
{
    const double our_median = quantile(ours, ROUNDS, 0.5),
                 their_median = quantile(theirs, ROUNDS, 0.5);
    const double ratio = their_median / our_median;
    printf("%-44s %8.4g %-9s %-10s %8.4g %6.2f x  target %g x: %s\n", work, our_median, unit, peer,
           their_median, ratio, wanted_ratio, ratio >= wanted_ratio ? "met" : "MISSED");
}

static void print_limit(const char *work, const char *unit, double *ours, double limit)
{
    const double median = quantile(ours, ROUNDS, 0.5);
    printf("%-44s %8.4g %-38s  target under %.3g: %s\n", work, median, unit, limit,
           median < limit ? "met" : "MISSED");
}

static double duration(const struct sound *sound)
{
    return (double)sound->n_frames / sound->rate;
}

static void bench_chain(void)
{
    const struct sound sound = first_frames(20 * RATE);
    double voice[ROUNDS], late[ROUNDS], light[ROUNDS], any[ROUNDS], theirs[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        voice[round] = 100 * time_engine(&sound, "", PERIOD, true) / duration(&sound);
        late[round] = 100 * time_engine(&sound, "delay_ms=20", PERIOD, true) / duration(&sound);
        light[round] = 100 * time_engine(&sound, "enhancer=light", PERIOD, true) / duration(&sound);
        any[round] = 100 * time_engine(&sound, "wanted=any", PERIOD, true) / duration(&sound);
        theirs[round] = 100 / duration(&sound) *
                        time_webrtc_beamformer((const float **)sound.in, sound.n_frames, RATE);
    }
    const double wanted = gj_isa_best() == GJ_ISA_AVX512 ? 1 / 2.5 : 1 / 4.0;
    print_race("default chain, 48 kHz, meters on", "% of core", voice, "WebRTC", theirs, wanted);
    print_race("the same with delay_ms=20", "% of core", late, "WebRTC", theirs, wanted);
    print_race("the same with enhancer=light", "% of core", light, "WebRTC", theirs, 1);
    print_race("the same with wanted=any", "% of core", any, "WebRTC", theirs, 2);
}

static void bench_rls(void)
{
    static const struct {
        int n_weights;
        const char *shape;
    } sizes[] = {{66, "order=2 taps=10"},
                 {175, "order=3 odd_only=on taps=9"},
                 {253, "order=2 taps=21"},
                 {987, "order=3 odd_only=on taps=17"}};
    for (size_t i = 0; i < sizeof sizes / sizeof sizes[0]; i++) {
        const int n = sizes[i].n_weights;
        const struct sound sound = first_frames(1.5e10 / (n * n));
        char tuning[128], work[64];
        snprintf(tuning, sizeof tuning, "textbook filter=volterra rule=rls %s", sizes[i].shape);
        snprintf(work, sizeof work, "RLS, %d weights, gjbeam process", n);
        double ours[ROUNDS], theirs[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            ours[round] = 1e6 * time_program(&sound, tuning) / (double)sound.n_frames;
            theirs[round] = 1e6 * time_openblas_rls(n);
        }
        print_race(work, "us/sample", ours, "OpenBLAS", theirs, 3);
    }
}

static void bench_volterra(void)
{
    const struct sound sound = first_frames(2 * RATE);
    const char *tuning = "filter=volterra rule=rls order=3 odd_only=on taps=17 rate=8000";
    const struct gj_settings settings = settings_from(tuning, RATE);
    double ours[ROUNDS];
    for (int round = 0; round < ROUNDS; round++)
        ours[round] = 100 * time_engine(&sound, tuning, PERIOD, true) / duration(&sound);
    char unit[64];
    snprintf(unit, sizeof unit, "%% of core (estimated: %.1f)",
             100 * gj_load_estimate(&settings, RATE, 1, PERIOD));
    print_limit("cubic Volterra RLS, N = 16, 8 kHz, live", unit, ours, 35);
}

static void bench_nlms(void)
{
    static const int sizes[] = {32, 256, 1024};
    for (size_t i = 0; i < sizeof sizes / sizeof sizes[0]; i++) {
        const struct sound sound = first_frames(1e8 / sizes[i]);
        char tuning[128], work[64];
        snprintf(tuning, sizeof tuning, "textbook filter=fir rule=nlms taps=%d", sizes[i]);
        snprintf(work, sizeof work, "NLMS, %d taps, whole engine", sizes[i]);
        double ours[ROUNDS], theirs[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            ours[round] = 1e9 * time_engine(&sound, tuning, PERIOD, false) / (double)sound.n_frames;
            theirs[round] =
                1e9 * time_liquid_nlms((const float **)sound.in, sound.n_frames, sizes[i]);
        }
        print_race(work, "ns/sample", ours, "liquid-dsp", theirs, 5);
    }
}

static void bench_callback(void)
{
    const struct sound sound = first_frames(20 * RATE);
    double steady[ROUNDS], switching[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        steady[round] = 1e6 * time_worst_callback(&sound, "", NULL, SHORT_PERIOD);
        switching[round] = 1e6 * time_worst_callback(&sound, "", "filter=fir", SHORT_PERIOD);
    }
    const double limit = 0.15 * 1e6 * SHORT_PERIOD / RATE;
    print_limit("callback of 64 frames, default chain", "us, 99.9th percentile", steady, limit);
    print_limit("the same, switching to fir and back", "us, 99.9th percentile", switching, limit);
}

static void race_echo(const char *work, enum call_feeds feeds, double delay_ms)
{
    struct call_setup setup = call_default(20);
    setup.rate = RATE;
    setup.feeds = feeds;
    setup.path.delay_ms = delay_ms;
    setup.drift_ppm = 50;
    setup.talker_s = 10;
    setup.talker_db = -10;
    struct call call = call_build(&setup);
    const struct sound sound = {RATE,
                                call.n_frames,
                                {call.mics[0].samples, call.mics[1].samples},
                                .feeds = {call.feeds[0].samples, call.feeds[1].samples}};
    double ours[ROUNDS], theirs[ROUNDS], worst[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        ours[round] = 100 * time_echo_stage(&call, PERIOD) / duration(&sound);
        theirs[round] =
            100 / duration(&sound) *
            time_webrtc_echo((const float **)sound.in, sound.feeds, sound.n_frames, RATE);
        worst[round] = 1e6 * time_worst_callback(&sound, "", NULL, SHORT_PERIOD);
    }
    print_race(work, "% of core", ours, "WebRTC", theirs, 2);
    print_limit("  the same", "% of core", ours, 0.4);
    print_limit("  callback of 64 frames, whole engine", "us, 99.9th percentile", worst,
                0.1 * 1e6 * SHORT_PERIOD / RATE);
    call_free(&call);
}

// An echo that comes within a hop costs the most, because part of its filter must run in time.
static void bench_echo(void)
{
    race_echo("echo stage, equal feeds, 40 ms late", FEEDS_EQUAL, 40);
    race_echo("echo stage, different feeds, 40 ms late", FEEDS_DIFFERENT, 40);
    race_echo("echo stage, different feeds, 5 ms late", FEEDS_DIFFERENT, 5);
}

static void bench_filters(void)
{
    static const int rates[] = {16000, 48000, 192000};
    enum { N_RATES = sizeof rates / sizeof rates[0] };
    struct sound sounds[N_RATES];
    printf("\n%-16s", "% of a core at");
    for (int r = 0; r < N_RATES; r++) {
        sounds[r] = sound_create(rates[r], 4, NULL);
        printf(" %4d kHz (estimated)", rates[r] / 1000);
    }
    printf("  us in 99.9%% of callbacks of 64 frames at 48 kHz\n");
    for (size_t f = 0; f < gj_filter_count; f++) {
        char tuning[64];
        snprintf(tuning, sizeof tuning, "filter=%s", gj_filters[f]->name);
        printf("%-16s", gj_filters[f]->name);
        double runs[ROUNDS];
        for (int r = 0; r < N_RATES; r++) {
            for (int round = 0; round < ROUNDS; round++)
                runs[round] = time_engine(&sounds[r], tuning, PERIOD, false) / duration(&sounds[r]);
            const struct gj_settings settings = settings_from(tuning, rates[r]);
            printf(" %8.2f (%9.2f)", 100 * quantile(runs, ROUNDS, 0.5),
                   100 * gj_load_estimate(&settings, rates[r], 1, PERIOD));
        }
        for (int round = 0; round < ROUNDS; round++)
            runs[round] = time_worst_callback(&sounds[1], tuning, NULL, SHORT_PERIOD);
        printf("  %.0f\n", 1e6 * quantile(runs, ROUNDS, 0.5));
    }
    for (int r = 0; r < N_RATES; r++)
        sound_free(&sounds[r]);
}

static const struct section {
    const char *name;
    void (*run)(void);
} sections[] = {
    {"chain", bench_chain}, {"rls", bench_rls},           {"volterra", bench_volterra},
    {"nlms", bench_nlms},   {"callback", bench_callback}, {"filters", bench_filters},
    {"echo", bench_echo},   {"library", bench_library},
};

enum { N_SECTIONS = sizeof sections / sizeof sections[0] };

static const struct section *find_section(const char *name)
{
    for (size_t i = 0; i < N_SECTIONS; i++)
        if (strcmp(sections[i].name, name) == 0)
            return &sections[i];
    give_up("the sections are chain, rls, volterra, nlms, callback, filters, echo and library");
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    scene = sound_create(RATE, 60, NULL);
    printf("\nKernels: %s. CPU time, medians of %d runs.\n", gj_isa_name(gj_isa_best()), ROUNDS);
    for (int i = 1; i < argc; i++)
        find_section(argv[i])->run();
    for (size_t i = 0; argc == 1 && i < N_SECTIONS; i++)
        sections[i].run();
    sound_free(&scene);
    return 0;
}
