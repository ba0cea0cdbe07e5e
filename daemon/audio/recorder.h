// Records the tapped audio within the caps on length and disk use, and keeps the list of
// recordings. Control thread only; a worker does the writing. See struct gj_provider for the calls.
#pragma once

#include "daemon/audio/pipeline.h"
#include "daemon/state/listing.h"
#include "daemon/state/recording.h"
#include "protocol/control/provider.h"

struct recorder {
    struct listing listing;
    struct worker *disk;
    struct gj_error trouble; // why the last recording is not whole, in sentences, or empty

    enum { RECORDER_IDLE, RECORDER_OPENING, RECORDER_RUNNING, RECORDER_CLOSING } phase;
    char name[RECORDING_NAME_SIZE];
    int rate;
    struct recording_layout layout;
    size_t n_frames, most_frames;
    struct gj_error cap; // what ends it at `most_frames`; empty for the length that was asked for
    double missing_s, first_gap_s;
    struct recorder_job *batch; // being filled
    int n_batches_waiting;
    struct gj_reply *stop_reply;

    // The worker's own.
    struct recording recording;
    struct gj_error failure;
};

// Close it after a failure too, once the worker is idle.
bool recorder_open(struct recorder *recorder, const char *state_dir, struct loop *loop,
                   struct worker *disk, struct gj_error *error);
void recorder_close(struct recorder *recorder);

void recorder_start(struct recorder *recorder, const struct pipeline *pipeline, bool with_speakers,
                    double seconds, struct gj_reply *reply);
void recorder_stop(struct recorder *recorder, struct gj_reply *reply);

// Ends the recording, if there is one. `reason` is NULL if nothing is wrong.
void recorder_end(struct recorder *recorder, const char *reason);

void recorder_feed(struct recorder *recorder, const struct tap_block *block);

// So much audio did not reach the recorder since it was last fed. False if no recording has
// begun.
bool recorder_note_gap(struct recorder *recorder, double seconds);

bool recorder_is_busy(const struct recorder *recorder);

void recorder_delete(struct recorder *recorder, const char *name, struct gj_reply *reply);
void recorder_open_for_reading(struct recorder *recorder, const char *name, struct gj_reply *reply);

// The result of `recordings.list`.
json_t *recorder_list(const struct recorder *recorder);

// {"name", "seconds"} while one runs; otherwise JSON's null.
json_t *recorder_status(const struct recorder *recorder);
