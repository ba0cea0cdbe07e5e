// Cancels the loudspeakers' echo in every microphone, with no delay.
#pragma once

#include "dsp/base/fade.h"
#include "dsp/stages/echo/drift.h"
#include "dsp/stages/echo/meter.h"
#include "dsp/stages/echo/panning.h"
#include "dsp/stages/echo/path.h"
#include "dsp/stages/echo/report.h"
#include "dsp/stages/echo/supervisor.h"

// Whether the feed is the engine's own output, and so holds the talker by design.
enum gj_echo_loop {
    GJ_LOOP_NONE,
    GJ_LOOP_PROBED, // but for now it is mostly noise
    GJ_LOOP_CLOSED, // the delay cannot be found, and the filter must not be quick
};

struct gj_echo {
    enum gj_echo_loop loop;
    struct gj_echo_report report;
    struct gj_grid grid;
    int n_mics; // the first two decide the gain and the delay for all
    struct gj_feeds feeds;
    struct gj_delay_finder finder;
    struct gj_drift drift;
    struct gj_panning panning;
    struct gj_echo_path path;
    struct gj_supervisor supervisor;
    struct gj_echo_meter meter;

    bool awake;  // a feed has sounded, and may still be in a filter
    bool locked; // the delay has been found, so the path runs
    bool frozen, forgetting;
    int settling_hops; // until the frames hold nothing from before the last shift
    size_t slept_frames;
    double lead;          // frames from the start of the filter to the echo's peak
    struct gj_fade share; // the gain at which the estimate is subtracted
    struct gj_history heard[GJ_MOST_MICROPHONES];
    float peaks[2 * GJ_TICKS_PER_HOP], loudest; // of that, by tick and in all
    struct gj_echo_choice {
        int chosen;
        float power[2];
    } mic, source;           // the microphone, and the mid or side, that the delay is found in
    struct gj_spectrum feed; // a frame of the latter
    double playing_s;        // for which the report will still say so
    double unheard_s;        // of sound since an echo was last heard
    double expected_s;       // of loud sound, after which no echo is expected any more
};

// The stage must stay where it is. A failure shows in the arena.
void gj_echo_init(struct gj_echo *echo, struct gj_arena *arena, const struct gj_grid *grid,
                  int n_mics);

// The same for the engine's own output, where what the filter misses goes round again.
void gj_echo_init_looped(struct gj_echo *echo, struct gj_arena *arena, const struct gj_grid *grid,
                         int n_mics);

// Whether it has work for the ticks.
GJ_REALTIME bool gj_echo_busy(const struct gj_echo *echo);

// Whether the feed comes after the microphones' sound, and so may hold the talker.
GJ_REALTIME static inline bool gj_echo_ignores_feed(const struct gj_echo *echo)
{
    return echo->finder.late_s > 0 && echo->loop == GJ_LOOP_NONE;
}

// Whether a later stage may suppress what sounds like the feed. With headphones that could only
// harm the talker.
GJ_REALTIME static inline bool gj_echo_expected(const struct gj_echo *echo)
{
    return echo->awake && echo->expected_s > 0 && !gj_echo_ignores_feed(echo);
}

// Takes the echo out of `mics`, in place, for a chunk that starts `phase` frames into the hop. A
// feed may be NULL. Returns false if it changed nothing; otherwise `removed` holds what it took out
// of each microphone.
GJ_REALTIME bool gj_echo_run(struct gj_echo *echo, const float *const speakers[2],
                             float mics[][GJ_CHUNK_ROOM], float removed[][GJ_CHUNK_ROOM],
                             size_t phase, size_t n_frames);

// When a chunk has ended on tick `index` of the hop. It learns nothing while `frozen`.
GJ_REALTIME void gj_echo_tick(struct gj_echo *echo, size_t index, bool frozen);

// Forgets the echo paths and the delay, with no click.
GJ_REALTIME void gj_echo_reset(struct gj_echo *echo);
