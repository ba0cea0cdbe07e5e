#include "cli/files/ffmpeg.h"

#include <assert.h>
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

void ffmpeg_add(struct ffmpeg *ffmpeg, const char *format, ...)
{
    assert(ffmpeg->n_arguments < FFMPEG_MOST_ARGUMENTS);
    char *argument;
    va_list values;
    va_start(values, format);
    if (vasprintf(&argument, format, values) < 0)
        ffmpeg->out_of_memory = true;
    else
        ffmpeg->arguments[ffmpeg->n_arguments++] = argument;
    va_end(values);
}

void ffmpeg_add_words(struct ffmpeg *ffmpeg, const char *words)
{
    while (*words) {
        const size_t length = strcspn(words, " ");
        ffmpeg_add(ffmpeg, "%.*s", (int)length, words);
        words += length + (words[length] == ' ');
    }
}

void ffmpeg_add_input(struct ffmpeg *ffmpeg, const char *path)
{
    ffmpeg_add_words(ffmpeg, "-protocol_whitelist file,pipe -i");
    ffmpeg_add(ffmpeg, "%s:%s", path ? "file" : "pipe", path ? path : "0");
}

bool ffmpeg_start(struct ffmpeg *ffmpeg, int input, int output, struct gj_error *cause)
{
    if (ffmpeg->out_of_memory)
        return gj_fail(cause, "out of memory");
    const int log = memfd_create("log", MFD_CLOEXEC);
    if (log < 0)
        return gj_fail(cause, "%s", strerror(errno));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
    pid_t pid;
    const char *program = ffmpeg->arguments[0];
    const int failure = posix_spawnp(&pid, program, &actions, NULL, ffmpeg->arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure) {
        close(log);
        return gj_fail(cause, "that takes the program %s, from the package ffmpeg (%s)", program,
                       strerror(failure));
    }
    ffmpeg->pid = pid;
    ffmpeg->log_descriptor = log;
    return true;
}

static void read_log(struct ffmpeg *ffmpeg)
{
    const off_t half = FFMPEG_LOG_SIZE / 2 - 1, size = lseek(ffmpeg->log_descriptor, 0, SEEK_END);
    if (pread(ffmpeg->log_descriptor, ffmpeg->log, half, 0) != half ||
        pread(ffmpeg->log_descriptor, ffmpeg->log + half, half, MAX(half, size - half)) < 0)
        ffmpeg->log[half] = '\0';
    close(ffmpeg->log_descriptor);
}

bool ffmpeg_wait(struct ffmpeg *ffmpeg, struct gj_error *cause)
{
    int status = -1;
    while (waitpid(ffmpeg->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    ffmpeg->pid = 0;
    read_log(ffmpeg);
    if (status == 0)
        return true;
    *cause = ffmpeg_complaint(ffmpeg);
    if (!cause->text[0] || WIFSIGNALED(status))
        gj_fail(cause, "%s ended early: %s", ffmpeg->arguments[0],
                WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it gave no cause");
    return false;
}

struct gj_error ffmpeg_complaint(const struct ffmpeg *ffmpeg)
{
    // Lines start with "[mp3 @ 0x55d0] " or "file:talk.mp3: ", and the caller names the file.
    const char *line = ffmpeg->log, *end = strchrnul(line, '\n');
    const char *mark = line[0] == '[' ? "] " : ": ";
    if (line[0] == '[' || !strncmp(line, "file:", 5) || !strncmp(line, "pipe:", 5))
        for (const char *found; (found = memmem(line, end - line, mark, 2));)
            line = found + 2;
    struct gj_error complaint;
    gj_fail(&complaint, "%.*s", (int)(end - line), line);
    return complaint;
}

void ffmpeg_close(struct ffmpeg *ffmpeg)
{
    if (ffmpeg->pid) {
        kill(ffmpeg->pid, SIGKILL);
        ffmpeg_wait(ffmpeg, &(struct gj_error){0});
    }
    while (ffmpeg->n_arguments > 0)
        free(ffmpeg->arguments[--ffmpeg->n_arguments]);
}
