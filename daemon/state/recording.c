#include "daemon/state/recording.h"

#include "protocol/stored/files.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

enum { SPARE_MEGABYTES = 16 };

static const char version_tag[] = "gjbeam recording, version 1: in_1, in_2, out";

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
        recording->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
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
                      .channels = RECORDING_CHANNELS,
                      .format = SF_FORMAT_WAV | SF_FORMAT_FLOAT};
    // libsndfile closes the descriptor when it fails, whatever it is told, so it gets a copy.
    recording->file =
        sf_open_fd(fcntl(recording->fd, F_DUPFD_CLOEXEC, 0), SFM_WRITE, &format, true);
    if (!recording->file)
        return gj_fail(error, "cannot write %s: %s", recording->name, sf_strerror(NULL));
    sf_command(recording->file, SFC_SET_ADD_PEAK_CHUNK, NULL, SF_FALSE);
    sf_set_string(recording->file, SF_STR_COMMENT, version_tag);
    sf_command(recording->file, SFC_UPDATE_HEADER_NOW, NULL, 0);
    return true;
}

bool recording_create(struct recording *recording, const char *folder, int rate,
                      struct gj_error *error)
{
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
    if (!has_room(recording->fd, n_frames * RECORDING_CHANNELS * sizeof *frames, error))
        return false;
    if (sf_writef_float(recording->file, frames, (sf_count_t)n_frames) != (sf_count_t)n_frames)
        return gj_fail(error, "cannot write %s: %s", recording->name, sf_strerror(recording->file));
    if (fdatasync(recording->fd) != 0)
        return gj_fail(error, "cannot write %s: %s", recording->name, strerror(errno));
    sf_command(recording->file, SFC_UPDATE_HEADER_NOW, NULL, 0);
    return true;
}

void recording_close(struct recording *recording)
{
    sf_close(recording->file);
    fsync(recording->fd);
    close(recording->fd);
}

json_t *recording_describe(const char *path, const char *name)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    SF_INFO format = {0};
    SNDFILE *file = sf_open(path, SFM_READ, &format);
    const double seconds = file ? (double)format.frames / format.samplerate : 0;
    if (file)
        sf_close(file);
    return json_pack("{ss sf sI sb}", "name", name, "seconds", round(seconds * 1000) / 1000,
                     "bytes", (json_int_t)status.st_size, "active", false);
}
