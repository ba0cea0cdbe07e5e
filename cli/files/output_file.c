#include "cli/files/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_to_write(const struct output_file *file, struct gj_error *error)
{
    return gj_fail(error, "cannot write %s: %s", file->name, strerror(errno));
}

// A path in the output's folder. The thread's id keeps it apart from other writers'.
static void name_beside(const struct output_file *file, char path[PATH_MAX + 32])
{
    char copy[PATH_MAX];
    memcpy(copy, file->path, sizeof copy);
    snprintf(path, PATH_MAX + 32, "%s/.gjbeam-%d.part", dirname(copy), gettid());
}

static int open_nameless(const struct output_file *file)
{
    char path[PATH_MAX + 32];
    name_beside(file, path);
    int descriptor = open(dirname(path), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    if (descriptor >= 0 || errno != EOPNOTSUPP)
        return descriptor;
    // FAT and NFS have no O_TMPFILE.
    name_beside(file, path);
    descriptor = open(path, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
    if (descriptor >= 0)
        unlink(path);
    return descriptor;
}

// -1, with errno, on failure.
static int open_path(struct output_file *file, const char *path)
{
    struct stat old;
    if (stat(path, &old) != 0) {
        if (errno != ENOENT || !*path)
            return -1;
        snprintf(file->path, sizeof file->path, "%s", path);
        return open_nameless(file);
    }
    if (!S_ISREG(old.st_mode))
        return open(path, O_WRONLY | O_CLOEXEC);
    if (access(path, W_OK) != 0 || !realpath(path, file->path))
        return -1;
    const int descriptor = open_nameless(file);
    if (descriptor >= 0)
        fchmod(descriptor, old.st_mode & 0777);
    return descriptor;
}

bool output_file_open(struct output_file *file, const char *path, struct gj_error *error)
{
    const bool is_stdout = !strcmp(path, "-");
    *file = (struct output_file){.name = is_stdout ? "standard output" : path};
    file->descriptor = is_stdout ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) : open_path(file, path);
    return file->descriptor >= 0 || fail_to_write(file, error);
}

int output_file_scratch(const struct output_file *file, struct gj_error *error)
{
    struct output_file place = *file;
    const char *folder = getenv("TMPDIR");
    if (!place.path[0])
        snprintf(place.path, sizeof place.path, "%s/scratch", folder ? folder : "/var/tmp");
    const int descriptor = open_nameless(&place);
    if (descriptor < 0)
        gj_fail(error, "cannot make a scratch file in %s: %s", dirname(place.path),
                strerror(errno));
    return descriptor;
}

bool output_file_write(struct output_file *file, const void *bytes, size_t size,
                       struct gj_error *error)
{
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(file->descriptor, (const char *)bytes + done, size - done);
        if (written < 0)
            return fail_to_write(file, error);
        done += written;
    }
    return true;
}

static bool copy_to(int descriptor, const char *path)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return false;
    const int copy = open(path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, status.st_mode & 0777);
    if (copy < 0)
        return false;
    off_t done = 0;
    while (done < status.st_size && sendfile(copy, descriptor, &done, INT_MAX / 2) > 0)
        continue;
    return close(copy) == 0 && done == status.st_size;
}

bool output_file_commit(struct output_file *file, struct gj_error *error)
{
    if (!file->path[0])
        return true;
    char nameless[32], beside[PATH_MAX + 32];
    snprintf(nameless, sizeof nameless, "/proc/self/fd/%d", file->descriptor);
    name_beside(file, beside);
    const bool named = linkat(AT_FDCWD, nameless, AT_FDCWD, beside, AT_SYMLINK_FOLLOW) == 0 ||
                       copy_to(file->descriptor, beside);
    if (named && rename(beside, file->path) == 0)
        return true;
    fail_to_write(file, error);
    unlink(beside);
    return false;
}

void output_file_close(struct output_file *file)
{
    if (file->name && file->descriptor >= 0)
        close(file->descriptor);
    file->name = NULL;
}

bool write_whole_file(const char *path, const void *bytes, size_t size, struct gj_error *error)
{
    struct output_file file;
    const bool done = output_file_open(&file, path, error) &&
                      output_file_write(&file, bytes, size, error) &&
                      output_file_commit(&file, error);
    output_file_close(&file);
    return done;
}

// Zeroed if there is no such file.
static struct stat status_of(const char *path, int dash_descriptor)
{
    struct stat status;
    const int result =
        strcmp(path, "-") != 0 ? stat(path, &status) : fstat(dash_descriptor, &status);
    return result == 0 ? status : (struct stat){0};
}

static bool is_one_file(struct stat a, struct stat b)
{
    return a.st_mode && !S_ISCHR(a.st_mode) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool is_same_output(const char *a, const char *b)
{
    return is_one_file(status_of(a, STDOUT_FILENO), status_of(b, STDOUT_FILENO));
}

bool check_spares_input(const char *output, const char *input, struct gj_error *error)
{
    const struct stat out = status_of(output, STDOUT_FILENO);
    if (S_ISREG(out.st_mode) && is_one_file(out, status_of(input, STDIN_FILENO)))
        return gj_fail(error, "the output %s is the same file as the input %s", output, input);
    return true;
}
