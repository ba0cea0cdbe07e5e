// Builds pipelines and filters for live use: with their trained weights, and only if this
// machine can run them in time. It reads the disk and may run long, so it belongs on a worker.
#pragma once

#include "daemon/audio/pipeline.h"

struct build_target {
    const char *state_dir;
    int rate, period;
    bool demo;
    struct gj_geometry geometry; // of no microphones for a pair, or for one
};

// Whether the settings are light enough. Quick, once anything has been built.
bool builder_can_run(const struct build_target *target, const struct gj_settings *settings,
                     struct gj_error *error);

// Gives the settings the shape of the trained set that they name, if it is one for their filter.
bool builder_shape_to_weights(const char *state_dir, struct gj_settings *settings,
                              struct gj_error *error);

// Brings a pipeline, which may be running, to settings that need a new filter. Refuses NULL.
bool builder_retune(const struct build_target *target, struct pipeline *pipeline,
                    const struct gj_settings *settings, struct gj_error *error);

// NULL, with the cause, on failure.
struct pipeline *builder_make_pipeline(const struct build_target *target,
                                       const struct gj_settings *settings,
                                       const struct gj_calibration *calibration,
                                       struct gj_error *error);
