#include "protocol/stored/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Leaves errno as it was.
static bool fail_on(const char *action, const char *path, struct gj_error *error)
{
    const int cause = errno;
    gj_fail(error, "cannot %s %s: %s", action, path, strerror(cause));
    errno = cause;
    return false;
}

bool gj_path_join(char path[PATH_MAX], const char *folder, const char *name, struct gj_error *error)
{
    return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX ||
           gj_fail(error, "the path is too long: %s", folder);
}

bool gj_folder_make(const char *path, struct gj_error *error)
{
    char folder[PATH_MAX];
    if (!gj_path_join(folder, path, "", error))
        return false;
    for (char *slash = folder; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(folder, 0700) != 0 && errno != EEXIST)
            return fail_on("make the folder", folder, error);
        *slash = '/';
    }
    return true;
}

static char *read_open_file(int fd, size_t most_bytes, size_t *size)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return NULL;
    if (!S_ISREG(status.st_mode) || (size_t)status.st_size > most_bytes) {
        errno = S_ISREG(status.st_mode) ? EFBIG : S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
        return NULL;
    }
    char *bytes = calloc(status.st_size + 1, 1);
    const ssize_t n_read = bytes ? read(fd, bytes, status.st_size) : -1;
    if (n_read < 0) {
        free(bytes);
        return NULL;
    }
    *size = n_read;
    return bytes;
}

char *gj_file_read(const char *path, size_t most_bytes, size_t *size, struct gj_error *error)
{
    // Non-blocking, so that a named pipe is refused and not waited for.
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    char *bytes = fd < 0 ? NULL : read_open_file(fd, most_bytes, size);
    if (!bytes)
        fail_on("read", path, error);
    if (fd >= 0)
        close(fd);
    return bytes;
}

size_t gj_file_mark_size(const char *text, size_t size)
{
    return size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

static bool write_all(int fd, const char *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t n_written = write(fd, bytes + done, size - done);
        if (n_written < 0)
            return false;
        done += n_written;
    }
    return true;
}

static int open_folder_of(const char *path)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    return open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

// Some file systems have no owners, and that is no failure to save.
static bool give_to_owner_of(int folder_fd, int fd)
{
    struct stat folder;
    return geteuid() != 0 || fstat(folder_fd, &folder) != 0 || folder.st_uid == 0 ||
           fchown(fd, folder.st_uid, folder.st_gid) == 0 || errno == EPERM;
}

bool gj_file_replace(const char *path, const void *bytes, size_t size, struct gj_error *error)
{
    // A fixed name, so that crashes leave one stray file at most.
    char draft[PATH_MAX];
    if (snprintf(draft, sizeof draft, "%s.new", path) >= PATH_MAX)
        return gj_fail(error, "the path is too long: %s", path);
    struct stat old;
    if (stat(path, &old) == 0 && !S_ISREG(old.st_mode))
        return gj_fail(error, "cannot write %s: it is not a regular file", path);
    unlink(draft);
    const int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return fail_on("write", path, error);
    const int folder_fd = open_folder_of(path);
    const bool done = give_to_owner_of(folder_fd, fd) && write_all(fd, bytes, size) &&
                      fsync(fd) == 0 && rename(draft, path) == 0;
    if (!done) {
        fail_on("write", path, error);
        unlink(draft);
    }
    if (folder_fd >= 0) {
        fsync(folder_fd); // makes the rename last through a power cut, where the file system can
        close(folder_fd);
    }
    close(fd);
    return done;
}
