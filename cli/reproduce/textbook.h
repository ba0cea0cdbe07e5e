// The papers' set-ups, through the real engine under the preset `textbook`.
#pragma once

#include "cli/commands/tuning.h"
#include "lab/measure/trial.h"
#include "lab/scene/scene.h"

enum { THESIS_RATE = 8000 };

// The format gives NAME=VALUE words with spaces between them. Free the tuning after a failure too.
bool textbook_tune(struct tuning *tuning, int rate, struct gj_error *error, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

// One jammer and no talker, at THESIS_RATE.
struct jamming {
    struct gj_source jammer;
    size_t n_frames;
    uint64_t seed;
};

// I.i.d. noise that reaches the second microphone one sample late.
struct jamming white_jamming(int density, size_t n_frames, uint64_t seed);

// The output, scaled so that its mean square is the thesis's normalised MSE. Free it after a
// failure too.
bool textbook_cancel(const struct tuning *tuning, struct jamming jamming, struct gj_clip *out,
                     struct gj_error *error);

double mean_square(const struct gj_clip *clip, size_t from, size_t to);

// The normalised MSE, once the first tenth has passed.
bool textbook_mse(const struct tuning *tuning, struct jamming jamming, double *mse,
                  struct gj_error *error);

// Gives the tuning weights that were trained off-line, and freezes them.
bool textbook_train(struct tuning *tuning, struct jamming jamming, int epochs,
                    struct gj_error *error);

// Gives the tuning weights of zero, for the caller to fill in.
bool textbook_add_weights(struct tuning *tuning, struct gj_error *error);

bool textbook_measure(const struct tuning *tuning, const struct gj_scene *scene, double skip_s,
                      struct gj_trial_result *result, struct gj_error *error);
