// What the engine is asked to do, as plain values. protocol/ names them and checks their ranges;
// everything in dsp/ trusts them.
#pragma once

#include "dsp/base/realtime.h"

#include <stdbool.h>

enum { GJ_MIN_RATE = 8000, GJ_MAX_RATE = 192000, GJ_NAME_SIZE = 256 };

#define GJ_SOUND_M_PER_S 343.0
#define GJ_MAX_DELAY_MS 20.0
#define GJ_MAX_SPACING_CM 50.0
#define GJ_MIN_WIDTH_DEG 10.0
#define GJ_MAX_WIDTH_DEG 180.0
#define GJ_MAX_POSTFILTER_DB 60.0
#define GJ_MIN_LEVEL_LUFS (-36.0)
#define GJ_MAX_LEVEL_LUFS (-14.0)

enum gj_rule { GJ_RULE_LMS, GJ_RULE_NLMS, GJ_RULE_RLS, GJ_RULE_EXACT };

enum gj_density {
    GJ_DENSITY_UNIFORM,
    GJ_DENSITY_EXPONENTIAL,
    GJ_DENSITY_LAPLACE,
    GJ_DENSITY_GAMMA,
    GJ_DENSITY_GAUSSIAN,
};

enum gj_filter_rate { GJ_RATE_NATIVE, GJ_RATE_16000, GJ_RATE_8000 };

// What is kept of the sound within the beam.
enum gj_wanted { GJ_WANTED_VOICE, GJ_WANTED_ANY };

enum gj_enhancer_size { GJ_ENHANCER_FULL, GJ_ENHANCER_LIGHT };

// The values that each filter keeps for itself.
struct gj_tuning {
    // These change in a running filter, which keeps its weights.
    double memory_ms; // 0 is endless; lambda = exp(-1000 / (memory_ms * the filter's rate))
    double mu;

    // A change to any of these builds a new filter.
    int rule; // enum gj_rule
    int taps;
    int order;
    bool odd_only;
    bool bias; // a constant among the inputs of a linear filter
    int hidden;
    int density;                // enum gj_density
    int jammer_delay;           // samples at the filter's rate
    double preemphasis;         // a in 1 - a/z; 0 is off
    double sensitivity_db;      // most gain for noise that is uncorrelated between the microphones
    int rate;                   // enum gj_filter_rate
    char weights[GJ_NAME_SIZE]; // a trained set; empty for none
};

struct gj_filter;

struct gj_settings {
    const struct gj_filter *filter;
    struct gj_tuning tuning;
    bool protect;
    bool condition;
    bool bypass;
    bool freeze;
    bool mute;
    bool feedback;        // the output plays into the room
    double postfilter_db; // deepest cut, positive; 0 is off
    double delay_ms;
    int wanted;   // enum gj_wanted
    int enhancer; // enum gj_enhancer_size
    double steer_deg;
    double width_deg;  // of the whole beam
    double spacing_cm; // 0 is unknown
    double gain_db;
    double level_lufs; // 0 is off
};

// Whether the enhancer makes the sound.
GJ_REALTIME static inline bool gj_settings_enhance(const struct gj_settings *settings)
{
    return settings->wanted == GJ_WANTED_VOICE && settings->enhancer == GJ_ENHANCER_FULL &&
           settings->postfilter_db > 0;
}

// The rate in Hz at which a filter with this tuning runs; never above `rate`.
GJ_REALTIME double gj_tuning_rate(const struct gj_tuning *tuning, double rate);

// The forgetting factor for one step at `steps_per_s`.
GJ_REALTIME double gj_tuning_lambda(const struct gj_tuning *tuning, double steps_per_s);

// The delay from the engine's inputs to its outputs.
GJ_REALTIME int gj_settings_delay_frames(const struct gj_settings *settings, double rate);
