// A simulated call for the echo canceller's tests and benchmark: loudspeakers, a talker and two
// microphones in a room. A failure ends the program.
#pragma once

#include "dsp/stages/echo/echo.h"
#include "lab/scene/clip.h"

enum call_feeds {
    FEEDS_EQUAL,
    FEEDS_NEARLY_EQUAL, // the second has another voice in it, 30 dB down
    FEEDS_DIFFERENT,    // two voices at once, one mostly on each side
    FEEDS_FIRST_ALONE,  // the second is NULL
    FEEDS_SECOND_SILENT,
    FEEDS_IN_TURNS, // two voices take turns of 5 s, one on each side
};

// How the loudspeakers are heard.
struct call_path {
    double delay_ms;
    double gain;
    double angle_deg; // of the middle between the two
};

struct call_setup {
    int rate;
    double seconds;
    double t60_s;
    enum call_feeds feeds;
    double feed_level;          // root mean square
    double pause_s, resume_s;   // the feeds are silent between these
    double drift_ppm;           // positive if the echo comes later and later
    double clipping;            // where the loudspeakers clip, in feed levels; 0 is nowhere
    struct call_path path;      // at a gain of 1 the echo has the feed's level
    double change_s;            // 0 is never
    struct call_path changed;   // from then on
    double talker_s, talker_db; // when the talker joins, and how far over the feed's level
    double noise_db;            // likewise
};

struct call {
    int rate;
    size_t n_frames;
    struct gj_clip feeds[2], echo[2], mics[2];
};

// 16 kHz, a T60 of 0.3 s, equal feeds heard 40 ms late, noise 50 dB down, and no talker.
struct call_setup call_default(double seconds);

struct call call_build(const struct call_setup *setup);

void call_free(struct call *call);

// The echo stage alone, driven as the engine drives it.
struct call_stage {
    struct gj_arena arena;
    struct gj_echo *echo;
    bool frozen;
    size_t at, changed_frames;
    struct gj_clip out[2], removed[2];
};

struct call_stage call_stage_create(const struct call *call);

// Goes on for `n_frames`, or to the end of the call.
void call_stage_run(struct call_stage *stage, const struct call *call, size_t n_frames);

void call_stage_free(struct call_stage *stage);

// How far the echo itself has fallen in both microphones, whatever else they hear.
double call_reduction_db(const struct call *call, const struct call_stage *stage, double from_s,
                         double to_s);
