// Empties the pipeline's tap into the meters, the listeners and the recorder, and keeps what the
// status needs to know of the audio. Control thread only.
#pragma once

#include "daemon/audio/recorder.h"
#include "daemon/audio/tuner.h"
#include "daemon/net/server.h"

struct monitor_setup {
    struct loop *loop;
    struct server *server;
    struct backend *backend;
    struct tuner *tuner;
    struct recorder *recorder;
    struct store *store;
};

// Times are on the loop's clock.
struct audio_history {
    double load;
    uint64_t resets;
    uint64_t clips[N_OWN_PORTS]; // readings of the meters that showed clipping
    double clipped_s[N_OWN_PORTS];
    double silent_for_s[GJ_MOST_MICROPHONES]; // of audio
    double wordless_for_s;                    // of audio, since the talker last spoke
    bool beam_is_empty;                       // nobody has spoken in it for a while
};

struct monitor {
    struct monitor_setup setup;
    struct audio_history history;

    struct loop_watch *timer;
    struct pipeline *pipeline;
    struct gj_meters *meters;
    uint64_t frames_seen, busy_ns_seen, not_tapped_seen;
    uint32_t resets_seen;
    double missed_s_seen;
    struct tap_block block;

    struct gj_reply *aim_reply;
    uint32_t aims_seen;
    double aim_asked_s;
    bool aim_started;
};

// Close it after a failure too.
bool monitor_open(struct monitor *monitor, const struct monitor_setup *setup,
                  struct gj_error *error);
void monitor_close(struct monitor *monitor);

// Call when the tuner's pipeline has changed.
void monitor_follow_pipeline(struct monitor *monitor);

// Catches up with the audio now.
void monitor_poll(struct monitor *monitor);

// See struct gj_provider. Audio must be running.
void monitor_aim(struct monitor *monitor, struct gj_reply *reply);
