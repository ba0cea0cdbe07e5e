#include "cli/reproduce/textbook.h"

#include "dsp/engine/engine.h"
#include "lab/train/train.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool textbook_tune(struct tuning *tuning, int rate, struct gj_error *error, const char *format, ...)
{
    char words[256], *rest = words;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    struct tuning_request request = {.preset = "textbook"};
    while (rest)
        request.assignments.items[request.assignments.count++] = strsep(&rest, " ");
    return tuning_resolve(tuning, &request, rate, error);
}

struct jamming white_jamming(int density, size_t n_frames, uint64_t seed)
{
    return (struct jamming){{.density = density, .delay = 1}, n_frames, seed};
}

static bool build(struct gj_scene *scene, const struct jamming *jamming, struct gj_error *error)
{
    struct gj_scene_setup setup = gj_scene_setup_default(THESIS_RATE, 0);
    setup.n_frames = jamming->n_frames;
    setup.seed = jamming->seed;
    setup.jammers = &jamming->jammer;
    setup.n_jammers = 1;
    setup.keep_level = true;
    return gj_scene_build(scene, &setup, error);
}

double mean_square(const struct gj_clip *clip, size_t from, size_t to)
{
    double sum = 0;
    for (size_t i = from; i < to; i++)
        sum += (double)clip->samples[i] * clip->samples[i];
    return sum / (double)(to - from);
}

bool textbook_cancel(const struct tuning *tuning, struct jamming jamming, struct gj_clip *out,
                     struct gj_error *error)
{
    *out = (struct gj_clip){0};
    const struct gj_engine_setup setup = {.rate = THESIS_RATE,
                                          .n_paths = 1,
                                          .settings = &tuning->settings,
                                          .weights = tuning->weights};
    struct gj_engine *engine = gj_engine_create(&setup, error);
    struct gj_scene scene = {0};
    const bool ready =
        engine && build(&scene, &jamming, error) && gj_clip_extend(out, scene.n_frames, error);
    if (ready) {
        const struct gj_clip *sum = &scene.talker[0]; // spare, for there is no talker
        const struct gj_buffers buffers = {.in = {scene.noise[0].samples, scene.noise[1].samples},
                                           .out = out->samples,
                                           .dry = sum->samples};
        gj_engine_process(engine, &buffers, scene.n_frames);
        gj_clip_scale(out, 1 / sqrt(gj_clip_variance(sum)));
    }
    gj_scene_free(&scene);
    gj_engine_destroy(engine);
    return ready;
}

bool textbook_mse(const struct tuning *tuning, struct jamming jamming, double *mse,
                  struct gj_error *error)
{
    struct gj_clip out;
    const bool done = textbook_cancel(tuning, jamming, &out, error);
    if (done)
        *mse = mean_square(&out, out.n_frames / 10, out.n_frames);
    gj_clip_free(&out);
    return done;
}

bool textbook_train(struct tuning *tuning, struct jamming jamming, int epochs,
                    struct gj_error *error)
{
    struct gj_trainer *trainer = gj_trainer_create(&tuning->settings, THESIS_RATE, error);
    struct gj_scene scene = {0};
    if (trainer && build(&scene, &jamming, error) &&
        gj_trainer_feed(trainer, scene.noise[0].samples, scene.noise[1].samples, scene.n_frames,
                        error))
        tuning->weights =
            gj_trainer_solve(trainer, &(struct gj_training){.epochs = epochs}, NULL, error);
    gj_scene_free(&scene);
    gj_trainer_destroy(trainer);
    tuning->settings.freeze = true;
    return tuning->weights != NULL;
}

bool textbook_add_weights(struct tuning *tuning, struct gj_error *error)
{
    const struct gj_settings *settings = &tuning->settings;
    tuning->weights = gj_weights_create(gj_weights_count(settings->filter, &settings->tuning));
    if (!tuning->weights)
        return gj_fail(error, "out of memory");
    tuning->weights->filter = settings->filter;
    tuning->weights->tuning = settings->tuning;
    tuning->weights->rate = THESIS_RATE;
    return true;
}

bool textbook_measure(const struct tuning *tuning, const struct gj_scene *scene, double skip_s,
                      struct gj_trial_result *result, struct gj_error *error)
{
    const struct gj_trial_setup setup = {scene->rate, &tuning->settings, tuning->weights, skip_s,
                                         NULL};
    struct gj_trial *trial = gj_trial_create(&setup, error);
    if (!trial)
        return false;
    gj_trial_feed(trial, (const float *[]){scene->talker[0].samples, scene->talker[1].samples},
                  (const float *[]){scene->noise[0].samples, scene->noise[1].samples},
                  scene->n_frames);
    const bool done = gj_trial_finish(trial, result, error);
    gj_trial_destroy(trial);
    return done;
}
