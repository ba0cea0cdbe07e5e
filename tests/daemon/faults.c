// Linked into a copy of the daemon with --wrap, to bring about what is hard to arrange for real. A
// fault is in force while a file of its name exists in the folder $GJBEAM_FAULTS.
#include "dsp/interface/driver.h"

#include <jack/jack.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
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

static _Atomic int enhancer = GJ_ENHANCER_FULL;

WRAP(bool, gj_driver_set,
     (struct gj_driver * driver, const struct gj_settings *settings,
      const struct gj_weights *weights, struct gj_error *error))
{
    enhancer = settings->enhancer;
    return real_gj_driver_set(driver, settings, weights, error);
}

static double cpu_s(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

// On a slow processor the full enhancer takes nine tenths of the time, at 48 kHz.
WRAP(void, gj_driver_process,
     (struct gj_driver * driver, const struct gj_buffers *paths, size_t n_frames))
{
    const double end_s = cpu_s() + 0.9 * (double)n_frames / 48000;
    real_gj_driver_process(driver, paths, n_frames);
    while (enhancer == GJ_ENHANCER_FULL && in_force("slow-processor") && cpu_s() < end_s)
        continue;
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
