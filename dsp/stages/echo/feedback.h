// Cancels the engine's own output at the microphones, when it plays into their room.
//
// In such a loop the talker is always in the reference, so the path is first learned from a moment
// of soft noise, while the voice comes up. From then on it is followed, with the help of a slight
// shift in frequency. If a howl starts all the same, it begins again.
#pragma once

#include "dsp/base/random.h"
#include "dsp/stages/echo/echo.h"
#include "dsp/stages/echo/howl.h"
#include "dsp/stages/echo/shifter.h"

enum gj_feedback_state {
    GJ_FEEDBACK_OFF,
    GJ_FEEDBACK_TESTING,  // is there a loop at all?
    GJ_FEEDBACK_LEARNING, // the voice comes up as far as the path is known
    GJ_FEEDBACK_OPEN,
    GJ_FEEDBACK_HUSHED, // a howl now dies away, and a loud note does not
};

struct gj_feedback {
    struct gj_echo echo;
    struct gj_shifter shifter;
    struct gj_howl howl;
    struct gj_history played;
    size_t most_frames; // in a chunk, since its own output is not known yet; the shortest loop

    enum gj_feedback_state state;
    double state_s;   // time spent in it
    double open_s;    // since the last howl
    double doubt_s;   // for which a loud sound will be hushed, whatever the path's gain says
    double howling_s; // for which the report will still say so
    bool suspicious;  // the test is for a howl, not for a start
    struct gj_loudness hushed;   // the sound that may have been a howl
    bool relapsed;               // and that came soon after the last
    bool muted;                  // time stands still meanwhile
    float output_gain;           // the last that was not 0
    float most_voice;            // under 1 while the loop has too much gain to be held
    struct gj_fade voice, probe; // their gains
    struct gj_fade plain;        // to 1 when it is switched off
    struct gj_random random;
    float rumble; // the probe's low part
};

// The stage must stay where it is, and starts off. A failure shows in the arena.
void gj_feedback_init(struct gj_feedback *feedback, struct gj_arena *arena,
                      const struct gj_grid *grid, int n_mics);

// `output_gain` is 0 while muted.
GJ_REALTIME void gj_feedback_retune(struct gj_feedback *feedback, bool on, float output_gain);

// Learns the path afresh.
GJ_REALTIME void gj_feedback_reset(struct gj_feedback *feedback);

// While it is, it needs the ticks, and chunks of at most `most_frames`.
GJ_REALTIME bool gj_feedback_busy(const struct gj_feedback *feedback);

// Whether it is playing noise, to learn the path.
GJ_REALTIME bool gj_feedback_probing(const struct gj_feedback *feedback);

// Whether a howl has just been ducked.
GJ_REALTIME bool gj_feedback_howling(const struct gj_feedback *feedback);

// As gj_echo_run.
GJ_REALTIME bool gj_feedback_cancel(struct gj_feedback *feedback, float mics[][GJ_CHUNK_ROOM],
                                    float removed[][GJ_CHUNK_ROOM], size_t phase, size_t n_frames);

// Then with the same chunk of the finished output, which it may change.
GJ_REALTIME void gj_feedback_play(struct gj_feedback *feedback, float *out, size_t n_frames);

GJ_REALTIME void gj_feedback_tick(struct gj_feedback *feedback, size_t index, bool frozen);
