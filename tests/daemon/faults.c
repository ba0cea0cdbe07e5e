// Linked into a copy of the daemon with --wrap, to bring about what is hard to arrange for real. A
// fault is in force while a file of its name exists in the folder $GJBEAM_FAULTS.
#include <jack/jack.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// The linker's names for a function and for its stand-in.
#define WRAP(type, name, parameters) \
    type real_##name parameters __asm__("__real_" #name); \
    type wrap_##name parameters __asm__("__wrap_" #name); \
    type wrap_##name parameters

static bool in_force(const char *fault)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", getenv("GJBEAM_FAULTS"), fault);
    return access(path, F_OK) == 0;
}

static void hang_during(const char *fault)
{
    while (in_force(fault))
        usleep(10000);
}

WRAP(int, jack_client_close, (jack_client_t * client))
{
    hang_during("hang-in-close");
    return real_jack_client_close(client);
}

WRAP(void *, jack_port_get_buffer, (jack_port_t * port, jack_nframes_t n_frames))
{
    hang_during("hang-in-callback");
    return real_jack_port_get_buffer(port, n_frames);
}

WRAP(int, fsync, (int fd))
{
    hang_during("hang-in-disk");
    return real_fsync(fd);
}

WRAP(char *, gj_file_read, (const char *path, size_t most_bytes, size_t *size, void *error))
{
    hang_during("hang-in-open");
    return real_gj_file_read(path, most_bytes, size, error);
}

WRAP(ssize_t, pread, (int fd, void *bytes, size_t size, off_t offset))
{
    hang_during("hang-in-read");
    return real_pread(fd, bytes, size, offset);
}

// Writes a few bytes at a time, so that a kill is likely to find a file half written.
WRAP(ssize_t, write, (int fd, const void *bytes, size_t size))
{
    if (!in_force("slow-disk"))
        return real_write(fd, bytes, size);
    usleep(2000);
    return real_write(fd, bytes, size > 16 ? size / 2 : size);
}

WRAP(int, sd_notify, (int unset_environment, const char *state))
{
    fprintf(stderr, "notify %s\n", state);
    return real_sd_notify(unset_environment, state);
}
