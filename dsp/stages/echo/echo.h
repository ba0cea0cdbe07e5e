// Cancels the loudspeakers' echo in both microphones, with no delay.
#pragma once

#include "dsp/base/fade.h"
#include "dsp/stages/echo/drift.h"
#include "dsp/stages/echo/panning.h"
#include "dsp/stages/echo/path.h"
#include "dsp/stages/echo/report.h"
#include "dsp/stages/echo/supervisor.h"

struct gj_echo {
    struct gj_echo_report report;
    struct gj_grid grid;
    struct gj_feeds feeds;
    struct gj_delay_finder finder;
    struct gj_drift drift;
    struct gj_panning panning;
    struct gj_echo_path path;
    struct gj_supervisor supervisor;

    bool awake;  // a feed has sounded, and may still be in a filter
    bool locked; // the delay has been found, so the path runs
    bool frozen, forgetting;
    int settling_hops; // until the frames hold nothing from before the last shift
    size_t slept_frames;
    double lead;          // frames from the start of the filter to the echo's peak
    struct gj_fade share; // the gain at which the estimate is subtracted
    struct gj_history heard[2];
    float peaks[2 * GJ_TICKS_PER_HOP], loudest; // of that, by tick and in all
    struct gj_echo_choice {
        int chosen;
        float power[2];
    } mic, source;           // the microphone, and the mid or side, that the delay is found in
    struct gj_spectrum feed; // a frame of the latter
    double playing_s;        // for which the report will still say so
    double unheard_s;        // of sound since an echo was last heard
};

// The stage must stay where it is. A failure shows in the arena.
void gj_echo_init(struct gj_echo *echo, struct gj_arena *arena, const struct gj_grid *grid);

// Whether it has work for the ticks.
GJ_REALTIME bool gj_echo_busy(const struct gj_echo *echo);

// Whether the feed comes after the microphones' sound, and so may hold the talker. No later stage
// may then use it either.
GJ_REALTIME static inline bool gj_echo_ignores_feed(const struct gj_echo *echo)
{
    return echo->finder.late_s > 0;
}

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
