// Girolami's three conditions, in simulated rooms of his geometry.
//
// The paper gives neither the masker, nor the filter's length, nor its step size. The masker here
// is white noise as loud as the talker, and each method gets its best of one grid. A setting counts
// only if it leaves the talker's level nearly as it was.
#include "cli/reproduce/experiment.h"
#include "cli/reproduce/textbook.h"
#include "lab/scene/speech.h"

enum { RATE = 20000 };
static const double PHRASE_S = 2.25, LONG_S = 24, MOST_TALKER_CHANGE_DB = 3;

static const struct condition {
    const char *name;
    struct gj_room room;
    double talker_deg, talker_m, masker_deg, masker_m;
    double paper_db, paper_lms_db;
} conditions[] = {
    {"anechoic", {.spacing_cm = 18, .head = true}, 0, 0.5, 60, 4, 34, NAN},
    // Each loudspeaker stands 0.5 m in front of one microphone.
    {"symmetric room",
     {0.34, {8.5, 6, 2.5}, {3.9, 2.5, 1.2}, 40, .head = false},
     -21.8,
     0.5385,
     21.8,
     0.5385,
     20,
     NAN},
    {"head in a room",
     {0.3, {6.5, 4.5, 2.5}, {2.1, 1.6, 1.2}, 18, .head = true},
     0,
     0.5,
     60,
     4,
     5,
     3},
};

enum { LAPLACIAN, LINEAR, LMS, N_METHODS };
static const struct {
    const char *name, *settings;
} methods[N_METHODS] = {
    {"Laplacian rule", "filter=hebbian density=laplace"},
    {"linear rule", "filter=hebbian density=gaussian"},
    {"LMS canceller", "filter=fir rule=lms bias=off"},
};

// Makes the engine's sum and difference the two microphones themselves.
static void wire_directly(const struct gj_clip pair[2])
{
    for (size_t i = 0; i < pair[0].n_frames; i++) {
        const float first = pair[0].samples[i], second = pair[1].samples[i];
        pair[0].samples[i] = first + second;
        pair[1].samples[i] = first - second;
    }
}

static bool build_condition(struct gj_scene *scene, const struct condition *condition,
                            struct gj_scene_setup setup, struct gj_error *error)
{
    struct gj_clip speech;
    setup.stage.room = condition->room;
    setup.talker = &(struct gj_source){.sound = &speech,
                                       .arrival = GJ_BY_ROOM,
                                       .angle_deg = condition->talker_deg,
                                       .distance_m = condition->talker_m};
    setup.jammers = &(struct gj_source){.density = GJ_DENSITY_GAUSSIAN,
                                        .arrival = GJ_BY_ROOM,
                                        .angle_deg = condition->masker_deg,
                                        .distance_m = condition->masker_m};
    setup.n_jammers = 1;
    setup.level_db = -20;
    const bool done =
        gj_speech_load(&speech, GJ_VOICE_BOOK, RATE, error) && gj_scene_build(scene, &setup, error);
    gj_clip_free(&speech);
    // The paper feeds the microphones to the network. That keeps whichever source is nearer to the
    // first one, so it serves only where the talker is.
    if (done && condition->talker_deg < 0) {
        wire_directly(scene->talker);
        wire_directly(scene->noise);
    }
    return done;
}

// Over the second half of the time.
static bool find_best_gain(const struct lab *lab, size_t job, double seconds, double *gain_db,
                           struct gj_error *error)
{
    static const int taps[] = {16, 64, 256};
    enum { N_STEPS = 10, N_DELAYS = 2 };
    struct gj_scene_setup setup = gj_scene_setup_default(RATE, seconds);
    setup.seed = lab->seed;
    struct gj_scene scene = {0};
    bool done = build_condition(&scene, &conditions[job / N_METHODS], setup, error);
    for (size_t i = 0; done && i < COUNT(taps) * N_STEPS * N_DELAYS; i++) {
        const size_t step = i % N_STEPS, delay_ms = i / N_STEPS % N_DELAYS;
        struct tuning tuning;
        struct gj_trial_result result = {0};
        done = textbook_tune(&tuning, RATE, error, "%s taps=%d mu=%g delay_ms=%zu",
                             methods[job % N_METHODS].settings, taps[i / N_STEPS / N_DELAYS],
                             0.1 / pow(3, (double)step), delay_ms) &&
               textbook_measure(&tuning, &scene, seconds / 2, &result, error);
        if (fabs(result.talker_db) <= MOST_TALKER_CHANGE_DB)
            *gain_db = fmax(*gain_db, result.tjr_out_db - result.tjr_microphones_db);
        tuning_free(&tuning);
    }
    gj_scene_free(&scene);
    return done;
}

static bool run_method(const struct lab *lab, size_t job, double *gain_db, struct gj_error *error)
{
    return find_best_gain(lab, job, PHRASE_S, &gain_db[0], error) &&
           (lab->quick || find_best_gain(lab, job, LONG_S, &gain_db[1], error));
}

static void tabulate_methods(const struct job_values *jobs, struct table *table)
{
    for (size_t job = 0; job < COUNT(conditions) * N_METHODS; job++) {
        const struct condition *condition = &conditions[job / N_METHODS];
        const double paper_db[N_METHODS] = {condition->paper_db, NAN, condition->paper_lms_db};
        table_add(table, paper_db[job % N_METHODS], jobs[job].at[0], "%s, %s", condition->name,
                  methods[job % N_METHODS].name)
            ->beside = jobs[job].at[1];
    }
}

const struct experiment girolami = {
    .name = "girolami",
    .title = "gain in signal-to-noise ratio over one phrase, dB",
    .beside = "over 24 s",
    .decimals = 1,
    .n_jobs = COUNT(conditions) * N_METHODS,
    .work = run_method,
    .tabulate = tabulate_methods,
};
