#include "daemon/state/store.h"

#include "daemon/log.h"
#include "protocol/stored/files.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

// Changes within this time share one write.
static const double gather_s = 1;
static const double retry_s = 3;

// Other changes wait for the answer to a change of presets, so it waits for the disk only so long.
static const double presets_patience_s = 0.25;

// A talker who keeps moving must not wear out an SD card: after a burst of this many saves, the
// calibration gets one in each interval.
static const double calibration_burst = 8;
static const double calibration_interval_s = 300;

static bool kept_by(enum state_part part, bool demo)
{
    return !demo || part == STATE_PRESETS;
}

bool store_set_aside(const char *folder, const char *name, const char *reason,
                     char new_path[PATH_MAX], struct gj_error *error)
{
    char path[PATH_MAX], new_name[NAME_MAX];
    int number = 1;
    do {
        snprintf(new_name, sizeof new_name, "%s.%s-%d", name, reason, number++);
        if (!gj_path_join(new_path, folder, new_name, error))
            return false;
    } while (access(new_path, F_OK) == 0);
    if (!gj_path_join(path, folder, name, error))
        return false;
    return rename(path, new_path) == 0 || errno == ENOENT ||
           gj_fail(error, "cannot set %s aside: %s", path, strerror(errno));
}

static enum state_verdict read_part(const char *folder, enum state_part part, struct state *state,
                                    struct gj_error *error)
{
    char path[PATH_MAX];
    size_t size;
    if (!gj_path_join(path, folder, state_file_name(part), error))
        return STATE_DAMAGED;
    char *text = gj_file_read(path, STATE_MAX_FILE_BYTES, &size, error);
    if (!text)
        return errno == ENOENT ? STATE_GOOD : STATE_DAMAGED;
    const enum state_verdict verdict = state_parse(text, size, part, state, error);
    free(text);
    return verdict;
}

void store_peek(const char *folder, bool demo, struct state *state)
{
    struct gj_error ignored;
    for (int part = 0; part < N_STATE_PARTS; part++)
        if (kept_by(part, demo))
            read_part(folder, part, state, &ignored);
}

static void load_part(struct store *store, enum state_part part)
{
    struct gj_error cause, failure;
    const enum state_verdict verdict = read_part(store->folder, part, &store->state, &cause);
    store->files[part].on_disk = state_format(&store->state, part);
    if (verdict == STATE_GOOD)
        return;

    // The file may have held a mute, or a low gain. The mark comes before the evidence goes.
    if (part == STATE_SETTINGS) {
        store->muted_in_doubt = true;
        mute_mark_write(store->folder, true, &failure);
    }
    const char *name = state_file_name(part);
    const char *reason = verdict == STATE_NEWER ? "newer" : "damaged";
    char path[PATH_MAX];
    const bool moved = store_set_aside(store->folder, name, reason, path, &failure);
    if (!moved)
        store->files[part].in_the_way = reason;
    log_say(LOG_WARNING, "%s/%s cannot be used: %s", store->folder, name, cause.text);
    gj_fail(&store->set_aside, "%s%s%s %s, and is kept as %s.", store->set_aside.text,
            store->set_aside.text[0] ? " " : "", name,
            verdict == STATE_NEWER ? "is from a newer release" : "is damaged",
            moved ? strrchr(path, '/') + 1 : "it is");
}

static enum state_part part_of(const struct store_file *file)
{
    return file - file->store->files;
}

static void write_file(struct job *job)
{
    struct store_file *file = (struct store_file *)job;
    const char *folder = file->store->folder, *name = state_file_name(part_of(file));
    char path[PATH_MAX];
    if (file->in_the_way && !store_set_aside(folder, name, file->in_the_way, path, &file->error))
        return;
    file->in_the_way = NULL;
    if (gj_folder_make(folder, &file->error) && gj_path_join(path, folder, name, &file->error) &&
        gj_file_replace(path, file->text, strlen(file->text), &file->error))
        file->error.text[0] = '\0';
}

static void answer_presets(struct store *store, const char *failure)
{
    struct gj_reply *reply = store->presets_reply;
    store->presets_reply = NULL;
    loop_timer_set(store->presets_timer, 0);
    json_decref(failure ? store->state.presets : store->presets_before);
    if (failure) {
        store->state.presets = store->presets_before;
        gj_reply_refuse(reply, failure);
    } else {
        gj_reply_result(reply, NULL);
    }
}

static void file_written(struct job *job)
{
    struct store_file *file = (struct store_file *)job;
    struct store *store = file->store;
    const bool failed = file->error.text[0];
    file->writing = false;
    free(failed ? file->text : file->on_disk);
    if (!failed)
        file->on_disk = file->text;
    if (part_of(file) == STATE_PRESETS && store->presets_reply) {
        answer_presets(store, failed ? file->error.text : NULL);
        return;
    }
    store->failure = file->error;
    file->dirty |= failed;
    if (file->dirty)
        loop_timer_set(store->timer, failed ? retry_s : gather_s);
}

// False if there is nothing to write.
static bool start_writing(struct store_file *file)
{
    file->dirty = false;
    file->text = state_format(&file->store->state, part_of(file));
    if (!file->text || (file->on_disk && strcmp(file->text, file->on_disk) == 0)) {
        free(file->text);
        return false;
    }
    file->writing = true;
    worker_submit(file->store->disk, &file->job);
    return true;
}

void store_flush(struct store *store)
{
    bool any_writing = false;
    loop_timer_set(store->timer, 0);
    for (struct store_file *file = store->files; file < store->files + N_STATE_PARTS; file++) {
        if (file->dirty && !file->writing)
            start_writing(file);
        any_writing |= file->writing;
    }
    if (!any_writing)
        store->failure.text[0] = '\0';
}

static void on_timer(void *store)
{
    store_flush(store);
}

void store_touch(struct store *store, enum state_part part)
{
    if (!store->files[part].kept)
        return;
    store->files[part].dirty = true;
    loop_timer_set(store->timer, gather_s);
}

void store_confirm(struct store *store, struct gj_reply *reply)
{
    const bool muted = store->state.values.globals.mute;
    store->muted_in_doubt &= muted;
    mute_mark_set(&store->mute, muted, reply);
}

static void on_presets_timer(void *store)
{
    answer_presets(store, NULL);
}

void store_set_presets(struct store *store, json_t *presets, struct gj_reply *reply)
{
    struct store_file *file = &store->files[STATE_PRESETS];
    store->presets_reply = reply;
    store->presets_before = store->state.presets;
    store->state.presets = json_incref(presets);
    file->dirty = true;
    if (!file->writing && start_writing(file))
        loop_timer_set(store->presets_timer, presets_patience_s);
    else
        answer_presets(store, NULL);
}

// The root mean square of the change in the talker's leak. 0.03 is 0.5 dB of mismatch.
static double leak_distance(const struct gj_calibration *a, const struct gj_calibration *b)
{
    double sum = 0;
    for (int i = 0; i < GJ_CALIBRATION_POINTS; i++)
        sum += pow(a->leak_re[i] - b->leak_re[i], 2) + pow(a->leak_im[i] - b->leak_im[i], 2);
    return sqrt(sum / GJ_CALIBRATION_POINTS);
}

void store_offer_calibration(struct store *store, const struct gj_calibration *calibration,
                             bool is_last)
{
    struct gj_calibration *saved = &store->state.calibration;
    const bool moved = calibration->reversed != saved->reversed ||
                       fabsf(calibration->spacing_cm - saved->spacing_cm) > 1 ||
                       leak_distance(calibration, saved) > 0.03;
    const double now_s = loop_now_s();
    const bool urgent = is_last || calibration->talker_established != saved->talker_established;
    if (!urgent && (!moved || now_s < store->calibration_allowed_s))
        return;
    const double full_burst_s = now_s - (calibration_burst - 1) * calibration_interval_s;
    if (!store->files[STATE_CALIBRATION].dirty)
        store->calibration_allowed_s =
            fmax(store->calibration_allowed_s, full_burst_s) + calibration_interval_s;
    *saved = *calibration;
    store_touch(store, STATE_CALIBRATION);
}

// The lock is on the folder itself, so that it works on a read-only disk and leaves nothing stale.
static bool lock_folder(struct store *store, struct gj_error *error)
{
    if (!gj_folder_make(store->folder, error))
        return errno == EROFS || errno == ENOSPC || errno == EDQUOT;
    store->lock_fd = open(store->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (store->lock_fd < 0)
        return gj_fail(error, "cannot open the state folder %s: %s", store->folder,
                       strerror(errno));
    // `gjbeam` takes the lock for a moment, to see whether a daemon runs.
    for (int attempt = 0; attempt < 25; attempt++) {
        if (flock(store->lock_fd, LOCK_EX | LOCK_NB) == 0)
            return true;
        if (errno != EWOULDBLOCK)
            return gj_fail(error, "cannot lock %s: %s", store->folder, strerror(errno));
        usleep(20000);
    }
    return gj_fail(error,
                   "another gjbeamd is using the state folder %s; stop it, or give this one its "
                   "own --name or --state-dir",
                   store->folder);
}

bool store_open(struct store *store, const char *folder, bool demo, struct loop *loop,
                struct worker *disk, struct gj_error *error)
{
    *store = (struct store){.lock_fd = -1,
                            .disk = disk,
                            .timer = loop_timer(loop, on_timer, store),
                            .presets_timer = loop_timer(loop, on_presets_timer, store),
                            .calibration_allowed_s = -INFINITY};
    snprintf(store->folder, sizeof store->folder, "%s", folder);
    state_init(&store->state);
    if (!store->timer || !store->presets_timer)
        return gj_fail(error, "cannot make a timer");
    if (!lock_folder(store, error))
        return false;
    for (int part = 0; part < N_STATE_PARTS; part++) {
        store->files[part] = (struct store_file){.job = {.run = write_file, .finish = file_written},
                                                 .store = store,
                                                 .kept = kept_by(part, demo)};
        if (store->files[part].kept)
            load_part(store, part);
    }
    if (!kept_by(STATE_SETTINGS, demo))
        return true;
    store->state.values.globals.mute |= store->muted_in_doubt || mute_mark_read(folder);
    return mute_mark_open(&store->mute, store->folder, loop, error);
}

void store_close(struct store *store)
{
    if (!store->disk)
        return;
    for (int part = 0; part < N_STATE_PARTS; part++)
        free(store->files[part].on_disk);
    state_release(&store->state);
    mute_mark_close(&store->mute);
    loop_cancel(store->timer);
    loop_cancel(store->presets_timer);
    if (store->lock_fd >= 0)
        close(store->lock_fd);
}
