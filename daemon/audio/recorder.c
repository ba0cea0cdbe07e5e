#include "daemon/audio/recorder.h"

#include "daemon/log.h"
#include "protocol/stored/files.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_SECONDS = 600,
    MAX_BYTES = 1000000000, // of all recordings together
    MAX_RECORDINGS = 100,
    BATCHES_PER_S = 2,        // a crash costs the last batch
    MAX_BATCHES_WAITING = 20, // an SD card can pause for seconds
};

#define ENDED_EARLY "It ended early: %s."

struct recorder_job {
    struct job job;
    struct recorder *recorder;
    struct gj_reply *reply;
    char path[PATH_MAX];
    int rate, fd;
    struct recording_layout layout;
    struct gj_error fault; // with the last batch: see recording_close
    json_t *entries;       // the folder after the job, if that changed it
    struct gj_error error; // empty on success
    size_t n_frames;
    float frames[];
};

static size_t frame_bytes(const struct recorder *recorder)
{
    return recording_count_channels(&recorder->layout) * sizeof(float);
}

static struct recorder_job *new_job(struct recorder *recorder, void (*run)(struct job *),
                                    void (*finish)(struct job *), size_t room_frames)
{
    struct recorder_job *job = calloc(1, sizeof *job + room_frames * frame_bytes(recorder));
    if (job)
        *job = (struct recorder_job){.job = {.run = run, .finish = finish}, .recorder = recorder};
    return job;
}

// Answers the job's call, and frees the job.
static void conclude(struct recorder_job *job, json_t *result)
{
    if (job->error.text[0]) {
        json_decref(result);
        gj_reply_refuse(job->reply, job->error.text);
    } else {
        gj_reply_result(job->reply, result);
    }
    free(job);
}

static double seconds_so_far(const struct recorder *recorder)
{
    return round(1000.0 * (double)recorder->n_frames / recorder->rate) / 1000;
}

static bool is_active(const struct recorder *recorder, const char *name)
{
    return recorder->phase >= RECORDER_RUNNING && strcmp(name, recorder->name) == 0;
}

static const char *name_of(const json_t *entry)
{
    return json_string_value(json_object_get(entry, "name"));
}

static json_t *copy_entry(const struct recorder *recorder, json_t *entry)
{
    if (!is_active(recorder, name_of(entry)))
        return json_copy(entry);
    return json_pack("{ss sf sI sb}", "name", recorder->name, "seconds", seconds_so_far(recorder),
                     "bytes", (json_int_t)recorder->n_frames * (json_int_t)frame_bytes(recorder),
                     "active", true);
}

static json_t *find_entry(const struct recorder *recorder, const char *name)
{
    for (size_t i = 0; i < json_array_size(recorder->listing.entries); i++) {
        json_t *entry = json_array_get(recorder->listing.entries, i);
        if (strcmp(name_of(entry), name) == 0)
            return copy_entry(recorder, entry);
    }
    return NULL;
}

json_t *recorder_list(const struct recorder *recorder)
{
    json_t *entries = json_array();
    json_int_t used_bytes = 0;
    // The names are times, so this is the newest first.
    for (size_t i = json_array_size(recorder->listing.entries); i-- > 0;) {
        json_t *entry = copy_entry(recorder, json_array_get(recorder->listing.entries, i));
        used_bytes += json_integer_value(json_object_get(entry, "bytes"));
        json_array_append_new(entries, entry);
    }
    return json_pack("{so sI si si}", "recordings", entries, "used_bytes", used_bytes, "max_bytes",
                     MAX_BYTES, "max_seconds", MAX_SECONDS);
}

json_t *recorder_status(const struct recorder *recorder)
{
    if (recorder->phase != RECORDER_RUNNING)
        return json_null();
    return json_pack("{ss sf}", "name", recorder->name, "seconds", seconds_so_far(recorder));
}

static void write_batch(struct job *base)
{
    struct recorder_job *job = (struct recorder_job *)base;
    struct recorder *recorder = job->recorder;
    if (!recorder->failure.text[0])
        recording_append(&recorder->recording, job->frames, job->n_frames, &recorder->failure);
    job->error = recorder->failure;
}

static void batch_written(struct job *base)
{
    struct recorder_job *job = (struct recorder_job *)base;
    job->recorder->n_batches_waiting--;
    if (job->error.text[0])
        recorder_end(job->recorder, job->error.text);
    free(job);
}

static void write_last_batch(struct job *base)
{
    struct recorder_job *job = (struct recorder_job *)base;
    write_batch(base);
    if (job->error.text[0])
        gj_fail(&job->fault, ENDED_EARLY, job->error.text);
    recording_close(&job->recorder->recording, job->fault.text);
    job->entries = listing_scan(&job->recorder->listing);
}

static void last_batch_written(struct job *base)
{
    struct recorder_job *job = (struct recorder_job *)base;
    struct recorder *recorder = job->recorder;
    struct gj_reply *reply = recorder->stop_reply;
    listing_replace(&recorder->listing, job->entries);
    recorder->trouble = job->fault;
    free(job);
    recorder->phase = RECORDER_IDLE;
    recorder->stop_reply = NULL;
    log_say(LOG_INFO, "recorded %s", recorder->name);
    if (reply)
        gj_reply_result(reply, find_entry(recorder, recorder->name));
}

void recorder_end(struct recorder *recorder, const char *reason)
{
    if (recorder->phase == RECORDER_OPENING)
        recorder->most_frames = 0;
    if (recorder->phase != RECORDER_RUNNING)
        return;
    struct gj_error *fault = &recorder->batch->fault;
    if (reason)
        gj_fail(fault, ENDED_EARLY, reason);
    if (recorder->missing_s > 0)
        gj_fail(
            fault, "%s%sIt lacks %.2f s of audio, from about %.0f s on: the daemon was held up.",
            fault->text, reason ? " " : "", fmax(0.01, recorder->missing_s), recorder->first_gap_s);
    recorder->phase = RECORDER_CLOSING;
    recorder->batch->job = (struct job){.run = write_last_batch, .finish = last_batch_written};
    worker_submit(recorder->disk, &recorder->batch->job);
    recorder->batch = NULL;
}

void recorder_stop(struct recorder *recorder, struct gj_reply *reply)
{
    if (recorder->phase < RECORDER_RUNNING || recorder->stop_reply) {
        gj_reply_refuse(reply, "no recording is running");
        return;
    }
    recorder->stop_reply = reply;
    recorder_end(recorder, NULL);
}

static struct recorder_job *new_batch(struct recorder *recorder)
{
    return new_job(recorder, write_batch, batch_written,
                   recorder->rate / BATCHES_PER_S + TAP_BLOCK_FRAMES);
}

static void pass_on_batch(struct recorder *recorder)
{
    struct recorder_job *next =
        recorder->n_batches_waiting < MAX_BATCHES_WAITING ? new_batch(recorder) : NULL;
    if (!next) {
        recorder_end(recorder, "the disk is too slow");
        return;
    }
    recorder->n_batches_waiting++;
    worker_submit(recorder->disk, &recorder->batch->job);
    recorder->batch = next;
}

void recorder_feed(struct recorder *recorder, const struct tap_block *block)
{
    if (recorder->phase != RECORDER_RUNNING)
        return;
    static const enum tap_channel after_inputs[] = {TAP_OUT, TAP_SPEAKER_1, TAP_SPEAKER_2};
    const int n_inputs = recording_count_inputs(&recorder->layout);
    const int n_channels = recording_count_channels(&recorder->layout);
    struct recorder_job *batch = recorder->batch;
    for (size_t i = 0; i < block->n_frames && recorder->n_frames < recorder->most_frames; i++) {
        float *frame = batch->frames + n_channels * batch->n_frames++;
        for (int c = 0; c < n_channels; c++)
            frame[c] =
                block->channels[c < n_inputs ? TAP_IN_1 + c : (int)after_inputs[c - n_inputs]][i];
        recorder->n_frames++;
    }
    if (recorder->n_frames == recorder->most_frames)
        recorder_end(recorder, recorder->cap.text[0] ? recorder->cap.text : NULL);
    else if (batch->n_frames >= (size_t)recorder->rate / BATCHES_PER_S)
        pass_on_batch(recorder);
}

bool recorder_note_gap(struct recorder *recorder, double seconds)
{
    if (recorder->phase != RECORDER_RUNNING || recorder->n_frames == 0)
        return false;
    if (recorder->missing_s == 0)
        recorder->first_gap_s = seconds_so_far(recorder);
    recorder->missing_s += seconds;
    return true;
}

bool recorder_is_busy(const struct recorder *recorder)
{
    return recorder->phase != RECORDER_IDLE;
}

static void create_file(struct job *base)
{
    struct recorder_job *job = (struct recorder_job *)base;
    struct recorder *recorder = job->recorder;
    recorder->failure.text[0] = '\0';
    recording_create(&recorder->recording, recorder->listing.folder, job->rate, &job->layout,
                     &job->error);
    job->entries = listing_scan(&recorder->listing);
}

static void file_created(struct job *base)
{
    struct recorder_job *job = (struct recorder_job *)base;
    struct recorder *recorder = job->recorder;
    listing_replace(&recorder->listing, job->entries);
    if (job->error.text[0]) {
        free(recorder->batch);
        recorder->phase = RECORDER_IDLE;
        conclude(job, NULL);
        return;
    }
    memcpy(recorder->name, recorder->recording.name, sizeof recorder->name);
    recorder->phase = RECORDER_RUNNING;
    recorder->trouble.text[0] = '\0';
    if (recorder->most_frames == 0)
        recorder_end(recorder, NULL);
    conclude(job, find_entry(recorder, recorder->name));
}

static bool plan_length(struct recorder *recorder, int rate, const struct recording_layout *layout,
                        double seconds, struct gj_error *error)
{
    if (recorder->phase != RECORDER_IDLE)
        return gj_fail(error, "a recording is running already");
    if (seconds > MAX_SECONDS)
        return gj_fail(error, "a recording may last %d s at most", MAX_SECONDS);
    recorder->layout = *layout;
    json_t *list = recorder_list(recorder);
    const double used_bytes = json_number_value(json_object_get(list, "used_bytes"));
    json_decref(list);
    const double room_frames =
        (MAX_BYTES - used_bytes - RECORDING_HEADER_BYTES) / (double)frame_bytes(recorder);
    if (room_frames < rate || json_array_size(recorder->listing.entries) >= MAX_RECORDINGS)
        return gj_fail(error,
                       "the recordings have reached their cap of %d MB or %d files; delete some",
                       MAX_BYTES / 1000000, MAX_RECORDINGS);
    recorder->rate = rate;
    recorder->n_frames = 0;
    recorder->missing_s = 0;
    const double asked_frames = round(rate * (seconds > 0 ? seconds : MAX_SECONDS));
    recorder->most_frames = (size_t)fmin(room_frames, asked_frames);
    recorder->cap.text[0] = '\0';
    if (room_frames < asked_frames)
        gj_fail(&recorder->cap, "the recordings reached their cap of %d MB", MAX_BYTES / 1000000);
    else if (seconds <= 0)
        gj_fail(&recorder->cap, "a recording may last %d s at most", MAX_SECONDS);
    return true;
}

void recorder_start(struct recorder *recorder, const struct pipeline *pipeline, bool with_speakers,
                    double seconds, struct gj_reply *reply)
{
    const struct recording_layout layout = {pipeline->geometry, with_speakers};
    struct gj_error error;
    if (!plan_length(recorder, pipeline->rate, &layout, seconds, &error)) {
        gj_reply_refuse(reply, error.text);
        return;
    }
    struct recorder_job *job = new_job(recorder, create_file, file_created, 0);
    recorder->batch = job ? new_batch(recorder) : NULL;
    if (!recorder->batch) {
        free(job);
        gj_reply_refuse(reply, "out of memory");
        return;
    }
    job->reply = reply;
    job->rate = pipeline->rate;
    job->layout = recorder->layout;
    recorder->phase = RECORDER_OPENING;
    worker_submit(recorder->disk, &job->job);
}

// Only a name from the listing ever becomes a path.
static void submit_for_file(struct recorder *recorder, const char *name, void (*run)(struct job *),
                            void (*finish)(struct job *), struct gj_reply *reply)
{
    json_t *entry = find_entry(recorder, name);
    struct recorder_job *job = new_job(recorder, run, finish, 0);
    struct gj_error error = {"out of memory"};
    if (!entry) {
        gj_fail(&error, "there is no such recording");
    } else if (is_active(recorder, name)) {
        gj_fail(&error, "that recording is still running; stop it first");
    } else if (job && gj_path_join(job->path, recorder->listing.folder, name, &error)) {
        job->reply = reply;
        worker_submit(recorder->disk, &job->job);
        json_decref(entry);
        return;
    }
    json_decref(entry);
    free(job);
    gj_reply_refuse(reply, error.text);
}

static void delete_file(struct job *base)
{
    struct recorder_job *job = (struct recorder_job *)base;
    if (unlink(job->path) != 0)
        gj_fail(&job->error, "cannot delete %s: %s", job->path, strerror(errno));
    job->entries = listing_scan(&job->recorder->listing);
}

static void file_deleted(struct job *base)
{
    struct recorder_job *job = (struct recorder_job *)base;
    listing_replace(&job->recorder->listing, job->entries);
    job->recorder->trouble.text[0] = '\0';
    conclude(job, NULL);
}

void recorder_delete(struct recorder *recorder, const char *name, struct gj_reply *reply)
{
    submit_for_file(recorder, name, delete_file, file_deleted, reply);
}

static void open_file(struct job *base)
{
    struct recorder_job *job = (struct recorder_job *)base;
    job->fd = open(job->path, O_RDONLY | O_CLOEXEC);
    if (job->fd < 0)
        gj_fail(&job->error, "cannot read %s: %s", job->path, strerror(errno));
}

static void file_opened(struct job *base)
{
    struct recorder_job *job = (struct recorder_job *)base;
    conclude(job, json_integer(job->fd));
}

void recorder_open_for_reading(struct recorder *recorder, const char *name, struct gj_reply *reply)
{
    submit_for_file(recorder, name, open_file, file_opened, reply);
}

bool recorder_open(struct recorder *recorder, const char *state_dir, struct loop *loop,
                   struct worker *disk, struct gj_error *error)
{
    *recorder = (struct recorder){.disk = disk};
    return listing_open(&recorder->listing, state_dir, "recordings", RECORDING_SUFFIX,
                        recording_describe, loop, disk, error);
}

void recorder_close(struct recorder *recorder)
{
    listing_close(&recorder->listing);
}
