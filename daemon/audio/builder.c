#include "daemon/audio/builder.h"

#include "dsp/filters/adapter/load.h"
#include "dsp/filters/filter.h"
#include "protocol/stored/files.h"
#include "protocol/stored/weights_file.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int count_paths(const struct build_target *target)
{
    return target->demo ? GJ_MAX_PATHS : 1;
}

bool builder_can_run(const struct build_target *target, const struct gj_settings *settings,
                     struct gj_error *error)
{
    // The default is what runs when nothing else can, so a slow machine must not refuse it.
    const struct gj_filter *standard = gj_filters[0];
    struct gj_settings lightest = *settings;
    lightest.filter = standard;
    lightest.tuning = standard->defaults;
    return gj_load_check(settings, target->rate, count_paths(target), target->period, error) ||
           !gj_settings_need_rebuild(&lightest, settings);
}

// Leaves `weights` NULL if the settings name none.
static bool load_weights(const char *state_dir, const struct gj_settings *settings,
                         struct gj_weights **weights, struct gj_error *error)
{
    const char *name = settings->tuning.weights;
    char file[GJ_NAME_SIZE + 32], path[PATH_MAX];
    *weights = NULL;
    if (!name[0] || !(settings->filter->tunables & GJ_TUNE_WEIGHTS))
        return true;
    snprintf(file, sizeof file, GJ_WEIGHTS_FOLDER "/%s" GJ_WEIGHTS_SUFFIX, name);
    if (!gj_path_join(path, state_dir, file, error))
        return false;
    if (strchr(name, '/') || access(path, F_OK) != 0)
        return gj_fail(error, "there is no trained set called '%s' in %s/" GJ_WEIGHTS_FOLDER, name,
                       state_dir);
    *weights = gj_weights_load(path, error);
    return *weights;
}

bool builder_shape_to_weights(const char *state_dir, struct gj_settings *settings,
                              struct gj_error *error)
{
    struct gj_weights *weights;
    if (!load_weights(state_dir, settings, &weights, error))
        return false;
    if (weights && weights->filter == settings->filter)
        gj_weights_shape(weights, &settings->tuning);
    gj_weights_destroy(weights);
    return true;
}

static bool prepare(const struct build_target *target, const struct gj_settings *settings,
                    struct gj_weights **weights, struct gj_error *error)
{
    if (target->rate < GJ_MIN_RATE || target->rate > GJ_MAX_RATE) {
        gj_fail(error, "JACK runs at %d Hz, and gjbeam only from %d to %d Hz", target->rate,
                GJ_MIN_RATE, GJ_MAX_RATE);
        return false;
    }
    return builder_can_run(target, settings, error) &&
           load_weights(target->state_dir, settings, weights, error);
}

bool builder_retune(const struct build_target *target, struct pipeline *pipeline,
                    const struct gj_settings *settings, struct gj_error *error)
{
    struct gj_weights *weights;
    if (!prepare(target, settings, &weights, error))
        return false;
    const bool taken = pipeline ? gj_driver_set(pipeline->driver, settings, weights, error)
                                : gj_fail(error, "no audio can be processed");
    gj_weights_destroy(weights);
    return taken;
}

struct pipeline *builder_make_pipeline(const struct build_target *target,
                                       const struct gj_settings *settings,
                                       const struct gj_calibration *calibration,
                                       struct gj_error *error)
{
    struct gj_weights *weights;
    if (!prepare(target, settings, &weights, error))
        return NULL;
    const struct gj_engine_setup setup = {.rate = target->rate,
                                          .n_paths = count_paths(target),
                                          .limiter = true,
                                          .settings = settings,
                                          .weights = weights,
                                          .calibration = calibration,
                                          .geometry =
                                              target->geometry.count ? &target->geometry : NULL};
    struct pipeline *pipeline = pipeline_create(&setup, error);
    gj_weights_destroy(weights);
    return pipeline;
}
