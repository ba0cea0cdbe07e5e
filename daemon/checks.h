// The set-up check: what is wrong, in plain words, and what to do about it.
#pragma once

#include "daemon/audio/monitor.h"
#include "daemon/jack/backend.h"

#define CHECKS_NO_MICROPHONE \
    "only PipeWire has virtual microphones, and the daemon runs with jackd's library"

#define CHECKS_USE_FEEDBACK \
    "To cancel the daemon's own output in the room, set feedback=on, which needs no wiring."

// What the checks look at. A text is "" when all is well.
struct facts {
    double now_s;
    const json_t *before; // the last checks, or NULL
    bool demo;
    const struct backend_view *jack;
    const struct wiring *wiring;
    struct backend_pulse pulse;
    double xrun_s;                  // when the last one came
    double feed_silent_s;           // for how long it has been connected, if it has never played
    const struct gj_report *report; // or NULL
    const struct audio_history *history;
    bool feedback; // that parameter is on
    bool muted, muted_in_doubt;
    int n_inputs;   // of the pipeline; 0 if there is none
    bool lightened; // the light enhancer stands in for the full one
    const char *tuner_trouble, *recorder_trouble, *set_aside, *save_failure;
};

// [{"id", "severity", "text", "advice"}, ...], worst first.
json_t *checks_run(const struct facts *facts);

// Logs each check that has come, and each error that has gone. While no audio is `in_sight`, one
// that has gone is not mended.
void checks_log_changes(const json_t *before, const json_t *after, bool in_sight);
