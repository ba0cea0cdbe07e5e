// The thesis's experiments with speech, in sections 5.1 and 5.4. Its recordings are not to be had,
// so these use the built-in voices.
#include "lab/scene/speech.h"
#include "cli/reproduce/experiment.h"
#include "cli/reproduce/textbook.h"

static bool run_hearing_aid(const struct lab *lab, size_t job, double *tjr_db,
                            struct gj_error *error)
{
    struct gj_clip speech;
    bool done = gj_speech_load(&speech, GJ_VOICE_BOOK, THESIS_RATE, error);
    struct gj_scene_setup setup = gj_scene_setup_default(THESIS_RATE, 0);
    setup.n_frames = speech.n_frames;
    setup.seed = lab->seed;
    setup.talker = &(struct gj_source){.sound = &speech};
    setup.jammers = &(struct gj_source){.density = GJ_DENSITY_UNIFORM, .delay = 1};
    setup.n_jammers = 1;
    setup.keep_level = true;
    setup.tjr_db = -20.3;

    // The Bayes filter for a Gaussian jammer is the best linear one for any.
    struct gj_scene scene = {0};
    struct tuning tuning = {0};
    struct gj_trial_result result = {0};
    done = done && gj_scene_build(&scene, &setup, error) &&
           textbook_tune(&tuning, THESIS_RATE, error, "filter=bayes taps=41 density=%s",
                         job ? "uniform" : "gaussian") &&
           textbook_measure(&tuning, &scene, 0, &result, error);
    *tjr_db = result.tjr_out_db;
    tuning_free(&tuning);
    gj_scene_free(&scene);
    gj_clip_free(&speech);
    return done;
}

static void tabulate_hearing_aid(const struct job_values *jobs, struct table *table)
{
    table_add(table, -4.3, jobs[0].at[0], "linear");
    table_add(table, 4.2, jobs[1].at[0], "Bayes");
}

const struct experiment section_5_1 = {
    .name = "section-5.1",
    .title = "output TJR for speech 20.3 dB under a uniform jammer, N = 40, dB",
    .decimals = 1,
    .n_jobs = 2,
    .work = run_hearing_aid,
    .tabulate = tabulate_hearing_aid,
};

enum { N_LAMBDAS = 7, N_LENGTHS = 3, N_CELLS = N_LAMBDAS * N_LENGTHS };
enum { VOLTERRA, FIR, N_FILTERS };
enum { FIRST_MEASURED = 10000, SCENE_FRAMES = 28000 };

// One excerpt's gains are up to 2 dB from another's, so several are averaged. In each pair of
// excerpts the two voices swap parts.
enum { N_EXCERPTS = 6, N_QUICK_EXCERPTS = 2, EXCERPT_HOP = 24000 };
static const double lambdas[N_LAMBDAS] = {1, 0.999, 0.998, 0.997, 0.996, 0.995, 0.99};
static const int lengths[N_LENGTHS] = {5, 10, 20};

// By length, then by lambda. NaN is where the author heard the talker being cancelled.
static const double with_talker_db[N_FILTERS][N_LENGTHS][N_LAMBDAS] = {
    {{4.4, 4.3, 4.4, 4.6, 4.7, 4.9, 5.4},
     {7.1, 8.3, 8.8, 9.1, 9.3, 9.4, NAN},
     {11.3, 12.8, NAN, NAN, NAN, NAN, NAN}},
    {{3.6, 3.3, 3.2, 3.2, 3.3, 3.3, 3.5},
     {7.0, 7.1, 7.3, 7.5, 7.6, 7.7, NAN},
     {12.4, 13.1, NAN, NAN, NAN, NAN, NAN}},
};
static const double without_talker_db[N_FILTERS][N_LENGTHS][N_LAMBDAS] = {
    {{4.5, 4.4, 4.5, 4.8, 5.0, 5.2, 5.9},
     {7.3, 8.6, 9.2, 9.9, 10.4, 10.8, 12.4},
     {12.4, 14.6, 15.7, 16.9, 17.9, 18.7, 22.1}},
    {{3.6, 3.3, 3.2, 3.3, 3.3, 3.4, 3.7},
     {7.0, 7.1, 7.4, 7.6, 7.8, 8.0, 8.5},
     {12.5, 13.2, 13.2, 13.3, 13.4, 13.5, 13.7}},
};

// The thesis cites its pre-emphasis filter without giving it; this is the usual one.
static bool load_emphasised(struct gj_clip *clip, enum gj_voice voice, struct gj_error *error)
{
    if (!gj_speech_load(clip, voice, THESIS_RATE, error))
        return false;
    for (size_t i = clip->n_frames - 1; i > 0; i--)
        clip->samples[i] -= 0.95F * clip->samples[i - 1];
    return true;
}

static bool build_excerpt(struct gj_scene *scene, const struct gj_clip voices[2], int excerpt,
                          bool with_talker, uint64_t seed, struct gj_error *error)
{
    struct gj_clip parts[2];
    for (int i = 0; i < 2; i++) {
        const struct gj_clip *voice = &voices[(excerpt + i) % 2];
        const size_t start = excerpt / 2 * EXCERPT_HOP % voice->n_frames;
        parts[i] = (struct gj_clip){voice->samples + start, voice->n_frames - start};
    }
    struct gj_scene_setup setup = gj_scene_setup_default(THESIS_RATE, 0);
    setup.n_frames = SCENE_FRAMES;
    setup.seed = seed;
    setup.talker = with_talker ? &(struct gj_source){.sound = &parts[0]} : NULL;
    setup.jammers = &(struct gj_source){.sound = &parts[1], .delay = 4};
    setup.n_jammers = 1;
    setup.tjr_db = -10;
    setup.level_db = with_talker ? -20 : -10;
    setup.sensor_snr_db = 40;
    return gj_scene_build(scene, &setup, error);
}

// Adds equation 5.13 for each filter: first a posteriori, as the thesis has it, then a priori.
static bool add_gains(const struct gj_scene *scene, size_t cell, double *gain_db,
                      struct gj_error *error)
{
    static const char *const filters[N_FILTERS] = {"volterra order=2 odd_only=off bias=on",
                                                   "fir bias=off"};
    bool done = true;
    for (int i = 0; done && i < 2 * N_FILTERS; i++) {
        struct tuning tuning;
        struct gj_trial_result result = {0};
        done =
            textbook_tune(&tuning, THESIS_RATE, error, "filter=%s rule=%s lambda=%g taps=%d",
                          filters[i / 2], i % 2 ? "rls" : "exact", lambdas[cell % N_LAMBDAS],
                          lengths[cell / N_LAMBDAS] + 1) &&
            textbook_measure(&tuning, scene, (double)FIRST_MEASURED / THESIS_RATE, &result, error);
        gain_db[i] -= result.noise_db;
        tuning_free(&tuning);
    }
    return done;
}

static bool run_cell(const struct lab *lab, size_t cell, bool with_talker, double *gain_db,
                     struct gj_error *error)
{
    const int n_excerpts = lab->quick ? N_QUICK_EXCERPTS : N_EXCERPTS;
    struct gj_clip voices[2] = {0};
    double sum_db[2 * N_FILTERS] = {0};
    bool done = load_emphasised(&voices[0], GJ_VOICE_BOOK, error) &&
                load_emphasised(&voices[1], GJ_VOICE_CARDS, error);
    for (int excerpt = 0; done && excerpt < n_excerpts; excerpt++) {
        struct gj_scene scene;
        done = build_excerpt(&scene, voices, excerpt, with_talker, lab->seed, error) &&
               add_gains(&scene, cell, sum_db, error);
        gj_scene_free(&scene);
    }
    for (int i = 0; i < 2 * N_FILTERS; i++)
        gain_db[i] = sum_db[i] / n_excerpts;
    gj_clip_free(&voices[0]);
    gj_clip_free(&voices[1]);
    return done;
}

static void tabulate_cells(const struct job_values *jobs,
                           const double paper_db[N_FILTERS][N_LENGTHS][N_LAMBDAS],
                           struct table *table)
{
    for (int cell = 0; cell < N_CELLS; cell++)
        for (int filter = 0; filter < N_FILTERS; filter++) {
            const int length = cell / N_LAMBDAS, lambda = cell % N_LAMBDAS;
            const double *gain_db = &jobs[cell].at[2 * filter];
            table_add(table, paper_db[filter][length][lambda], gain_db[0],
                      "N = %d, lambda = %g, %s", lengths[length], lambdas[lambda],
                      filter == FIR ? "FIR" : "Volterra")
                ->beside = gain_db[1];
        }
}

static bool run_with_talker(const struct lab *lab, size_t job, double *gain_db,
                            struct gj_error *error)
{
    return run_cell(lab, job, true, gain_db, error);
}

static void tabulate_with_talker(const struct job_values *jobs, struct table *table)
{
    tabulate_cells(jobs, with_talker_db, table);
}

const struct experiment table_5_4 = {
    .name = "table-5.4",
    .title = "a posteriori G_I for a speech jammer 10 dB over the talker, dB",
    .beside = "a priori",
    .decimals = 1,
    .n_jobs = N_CELLS,
    .work = run_with_talker,
    .tabulate = tabulate_with_talker,
};

static bool run_without_talker(const struct lab *lab, size_t job, double *gain_db,
                               struct gj_error *error)
{
    return run_cell(lab, job, false, gain_db, error);
}

static void tabulate_without_talker(const struct job_values *jobs, struct table *table)
{
    tabulate_cells(jobs, without_talker_db, table);
}

const struct experiment table_5_5 = {
    .name = "table-5.5",
    .title = "a posteriori G_I for a speech jammer alone, dB",
    .beside = "a priori",
    .decimals = 1,
    .n_jobs = N_CELLS,
    .work = run_without_talker,
    .tabulate = tabulate_without_talker,
};
