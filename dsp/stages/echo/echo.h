// Cancels the loudspeakers' echo in both microphones, with no delay.
#pragma once

#include "dsp/base/arena.h"
#include "dsp/base/buffers.h"
#include "dsp/base/fade.h"
#include "dsp/base/grid.h"
#include "dsp/base/history.h"
#include "dsp/kalman/learner.h"
#include "dsp/stages/echo/delay_finder.h"
#include "dsp/stages/echo/drift.h"
#include "dsp/stages/echo/feeds.h"
#include "dsp/stages/echo/report.h"

struct gj_echo {
    struct gj_echo_report report;
    const struct gj_echo_kernels *kernels;
    struct gj_grid grid;
    bool awake, frozen, forgetting;
    size_t slept_frames;
    struct gj_feeds feeds;
    struct gj_delay_finder finder;
    struct gj_drift drift;
    struct gj_convolver convolver;
    struct gj_learner learner;
    struct gj_history heard[2], estimate[2];
    struct gj_echo_frame frame;
    struct gj_spectrum feed;
    struct gj_echo_innovation innovation;
    bool locked, updated;
    double lead;          // frames from the start of the filter to the echo's peak
    float gain;           // of the path; the weights are for a gain of 1
    float good_gain;      // the last that worked
    struct gj_fade share; // of the estimate that is subtracted, times the gain
    float peaks[2 * GJ_TICKS_PER_HOP];
    float loudest;
    float evidence, benefit;
    int failing, quiet_hops, unheard_hops;
    float power[2], feed_power[2], heard_power, error_power;
    int mic, source;
    size_t trims;
    float *transition;
};

// A failure shows in the arena.
void gj_echo_init(struct gj_echo *echo, struct gj_arena *arena, const struct gj_grid *grid);

// Whether it has work for the ticks.
GJ_REALTIME bool gj_echo_busy(const struct gj_echo *echo);

// Takes the echo out of `mics`, in place, for a chunk that starts `phase` frames into the hop. A
// feed may be NULL. Returns false if it changed nothing; otherwise `removed` holds what it took out
// of each microphone.
GJ_REALTIME bool gj_echo_run(struct gj_echo *echo, const float *const speakers[2],
                             float mics[2][GJ_CHUNK_ROOM], float removed[2][GJ_CHUNK_ROOM],
                             size_t phase, size_t n_frames);

// When a chunk has ended on tick `index` of the hop. It learns nothing while `frozen`.
GJ_REALTIME void gj_echo_tick(struct gj_echo *echo, size_t index, bool frozen);

// Forgets the echo paths and the delay, with no click.
GJ_REALTIME void gj_echo_reset(struct gj_echo *echo);
