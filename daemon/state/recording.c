#include "daemon/state/recording.h"

#include "protocol/control/text.h"
#include "protocol/stored/files.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

enum { SPARE_MEGABYTES = 16, COMMENT_LENGTH = 640 };

#define COMMENT_START "gjbeam recording, version "
#define FEED_NAMES ", speaker_1, speaker_2"
#define FAULT_START "; "

// The file says this for as long as it is open.
static const char unfinished[] = "It ended early: the daemon was killed, or the power failed.";

// Always of one length, so that the last can take the place of the first.
static void format_comment(const struct recording *recording, const char *fault,
                           char comment[COMMENT_LENGTH + 1])
{
    const struct recording_layout *layout = &recording->layout;
    const int n_inputs = recording_count_inputs(layout);
    const int version = n_inputs > 2 ? 3 : layout->with_speakers ? 2 : 1;
    char names[128] = "", places[256] = "";
    for (int i = 0; i < n_inputs; i++) {
        const double *place = layout->array.places_m[i];
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "in_%d, ", i + 1);
        used = strlen(places);
        snprintf(places + used, sizeof places - used, "%s%.3f,%.3f,%.3f", i ? "/" : " at ",
                 100 * place[0], 100 * place[1], 100 * place[2]);
    }
    memset(comment, ' ', COMMENT_LENGTH);
    snprintf(comment, COMMENT_LENGTH, COMMENT_START "%d: %sout%s%s%s%s", version, names,
             layout->with_speakers ? FEED_NAMES : "", n_inputs > 2 ? places : "",
             fault[0] ? FAULT_START : "", fault);
    comment[strlen(comment)] = ' ';
    comment[COMMENT_LENGTH] = '\0';
}

static bool has_room(int fd, size_t n_bytes, struct gj_error *error)
{
    struct statvfs disk;
    if (fstatvfs(fd, &disk) != 0 || disk.f_blocks == 0)
        return true;
    return (double)disk.f_bavail * (double)disk.f_frsize >=
               SPARE_MEGABYTES * 1e6 + (double)n_bytes ||
           gj_fail(error, "the disk has under %d MB left", SPARE_MEGABYTES);
}

static bool create_file(struct recording *recording, const char *folder, char path[PATH_MAX],
                        struct gj_error *error)
{
    char stamp[24];
    const time_t now = time(NULL);
    strftime(stamp, sizeof stamp, "%Y-%m-%d_%H-%M-%S", localtime_r(&now, &(struct tm){0}));
    snprintf(recording->name, sizeof recording->name, "%s" RECORDING_SUFFIX, stamp);
    for (int number = 2; gj_path_join(path, folder, recording->name, error); number++) {
        recording->fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (recording->fd >= 0)
            return true;
        if (errno != EEXIST)
            return gj_fail(error, "cannot write %s: %s", path, strerror(errno));
        snprintf(recording->name, sizeof recording->name, "%s_%d" RECORDING_SUFFIX, stamp, number);
    }
    return false;
}

static bool write_header(struct recording *recording, int rate, struct gj_error *error)
{
    SF_INFO format = {.samplerate = rate,
                      .channels = recording_count_channels(&recording->layout),
                      .format = SF_FORMAT_WAV | SF_FORMAT_FLOAT};
    // libsndfile closes the descriptor when it fails, whatever it is told, so it gets a copy.
    recording->file =
        sf_open_fd(fcntl(recording->fd, F_DUPFD_CLOEXEC, 0), SFM_WRITE, &format, true);
    if (!recording->file)
        return gj_fail(error, "cannot write %s: %s", recording->name, sf_strerror(NULL));
    sf_command(recording->file, SFC_SET_ADD_PEAK_CHUNK, NULL, SF_FALSE);
    char comment[COMMENT_LENGTH + 1];
    format_comment(recording, unfinished, comment);
    sf_set_string(recording->file, SF_STR_COMMENT, comment);
    sf_command(recording->file, SFC_UPDATE_HEADER_NOW, NULL, 0);
    return true;
}

bool recording_create(struct recording *recording, const char *folder, int rate,
                      const struct recording_layout *layout, struct gj_error *error)
{
    recording->layout = *layout;
    char path[PATH_MAX];
    if (!gj_folder_make(folder, error) || !create_file(recording, folder, path, error))
        return false;
    if (has_room(recording->fd, 0, error) && write_header(recording, rate, error))
        return true;
    close(recording->fd);
    unlink(path);
    return false;
}

bool recording_append(struct recording *recording, const float *frames, size_t n_frames,
                      struct gj_error *error)
{
    if (!has_room(recording->fd,
                  n_frames * recording_count_channels(&recording->layout) * sizeof *frames, error))
        return false;
    if (sf_writef_float(recording->file, frames, (sf_count_t)n_frames) != (sf_count_t)n_frames)
        return gj_fail(error, "cannot write %s: %s", recording->name, sf_strerror(recording->file));
    if (fdatasync(recording->fd) != 0)
        return gj_fail(error, "cannot write %s: %s", recording->name, strerror(errno));
    sf_command(recording->file, SFC_UPDATE_HEADER_NOW, NULL, 0);
    return true;
}

// libsndfile would append a new comment, for which a full disk has no room.
static bool replace_comment(const struct recording *recording, const char *fault)
{
    char header[RECORDING_HEADER_BYTES] = "", comment[COMMENT_LENGTH + 1];
    format_comment(recording, fault, comment);
    const char *old = pread(recording->fd, header, sizeof header, 0) > 0
                          ? memmem(header, sizeof header, COMMENT_START, strlen(COMMENT_START))
                          : NULL;
    return old && pwrite(recording->fd, comment, COMMENT_LENGTH, old - header) == COMMENT_LENGTH;
}

void recording_close(struct recording *recording, const char *fault)
{
    sf_close(recording->file);
    replace_comment(recording, fault);
    fsync(recording->fd);
    close(recording->fd);
}

static void describe_contents(json_t *entry, SNDFILE *file, const SF_INFO *format)
{
    const double seconds = (double)format->frames / format->samplerate;
    json_object_set_new(entry, "seconds", json_real(round(seconds * 1000) / 1000));
    const char *comment = sf_get_string(file, SF_STR_COMMENT);
    if (!comment || strncmp(comment, COMMENT_START, strlen(COMMENT_START)) != 0)
        return;
    if (strstr(comment, FEED_NAMES))
        json_object_set_new(entry, "speakers", json_true());
    char fault[COMMENT_LENGTH];
    const char *start = strstr(comment, FAULT_START);
    if (start && gj_text_trim(fault, sizeof fault, start + strlen(FAULT_START)))
        json_object_set_new(entry, "cut_short", gj_text_to_json(fault));
}

json_t *recording_describe(const char *path, const char *name)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    json_t *entry = json_pack("{ss sf sI sb}", "name", name, "seconds", 0.0, "bytes",
                              (json_int_t)status.st_size, "active", false);
    SF_INFO format = {0};
    SNDFILE *file = sf_open(path, SFM_READ, &format);
    if (file) {
        describe_contents(entry, file, &format);
        sf_close(file);
    }
    return entry;
}
