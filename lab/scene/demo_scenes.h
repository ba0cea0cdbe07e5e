// What each of the demo's scenes holds.
#pragma once

#include "lab/scene/demo.h"
#include "lab/scene/scene.h"

// A looped scene at GJ_SPEECH_RATE. All are equally long, and have the talker's words at the same
// times. `array` is NULL for the pair. Free the scene after a failure too.
bool gj_demo_scene_build(struct gj_scene *scene, enum gj_demo_scene which,
                         const struct gj_geometry *array, struct gj_error *error);
