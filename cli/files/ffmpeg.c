#include "cli/files/ffmpeg.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// FFmpeg goes by a file's contents, and for a playlist under any name it opens the files listed.
// These are the kinds that hold their sound themselves.
static const char self_contained[] =
    "aa,aac,ac3,act,adx,aea,aiff,amr,amrnb,amrwb,ape,asf,ast,au,avi,avr,caf,codec2,dhav,dsf,dss,"
    "dts,dtshd,dv,eac3,epaf,flac,flv,g722,g723_1,g729,gsm,gxf,iff,ilbc,ircam,loas,lxf,matroska,mlp,"
    "mmf,"
    "mov,mp3,mpc,mpc8,mpeg,mpegts,mxf,nistsphere,nsv,nut,nuv,ogg,oma,pvf,qcp,rm,sbc,sds,shn,sln,"
    "sox,spdif,swf,tak,truehd,tta,voc,w64,wav,wtv,wv,wve,xwma";

// Takes over `argument`, which is NULL if there was no memory for it.
static void push(struct ffmpeg *ffmpeg, char *argument)
{
    char **grown = reallocarray(ffmpeg->arguments, ffmpeg->n_arguments + 2, sizeof *grown);
    ffmpeg->arguments = grown ? grown : ffmpeg->arguments;
    if (grown && argument) {
        grown[ffmpeg->n_arguments++] = argument;
        grown[ffmpeg->n_arguments] = NULL;
    } else {
        free(argument);
        ffmpeg->out_of_memory = true;
    }
}

// In a function whose last named parameter is `format`. `text` is NULL if there is no memory.
#define PRINT_TO(text) \
    do { \
        va_list values; \
        va_start(values, format); \
        if (vasprintf(&(text), format, values) < 0) \
            (text) = NULL; \
        va_end(values); \
    } while (0)

void ffmpeg_add(struct ffmpeg *ffmpeg, const char *format, ...)
{
    char *argument;
    PRINT_TO(argument);
    push(ffmpeg, argument);
}

void ffmpeg_append(struct ffmpeg *ffmpeg, const char *format, ...)
{
    char *rest;
    PRINT_TO(rest);
    ffmpeg->out_of_memory |= !rest;
    if (!ffmpeg->out_of_memory) {
        char *start = ffmpeg->arguments[--ffmpeg->n_arguments];
        ffmpeg_add(ffmpeg, "%s%s", start, rest);
        free(start);
    }
    free(rest);
}

void ffmpeg_add_words(struct ffmpeg *ffmpeg, const char *format, ...)
{
    char *words;
    PRINT_TO(words);
    ffmpeg->out_of_memory |= !words;
    for (char *rest = words, *word; (word = strsep(&rest, " "));)
        push(ffmpeg, strdup(word));
    free(words);
}

void ffmpeg_add_input(struct ffmpeg *ffmpeg, const char *path)
{
    ffmpeg_add_words(ffmpeg, "-protocol_whitelist file,pipe -format_whitelist %s -i",
                     self_contained);
    ffmpeg_add(ffmpeg, "%s:%s", path ? "file" : "pipe", path ? path : "0");
}

// As posix_spawnp, which cannot have the child die with its parent. Returns an errno, or 0.
static int spawn(char *const *arguments, const int standard[3], pid_t *pid)
{
    int report[2], failure = 0;
    if (pipe2(report, O_CLOEXEC) != 0)
        return errno;
    const pid_t parent = getpid(), child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        for (int i = 0; i < 3; i++)
            dup2(standard[i], i);
        if (getppid() == parent)
            execvp(arguments[0], arguments);
        _exit(write(report[1], &errno, sizeof errno) < 0);
    }
    if (child < 0)
        failure = errno;
    close(report[1]);
    if (read(report[0], &failure, sizeof failure) > 0)
        waitpid(child, NULL, 0);
    close(report[0]);
    *pid = failure ? 0 : child;
    return failure;
}

bool ffmpeg_start(struct ffmpeg *ffmpeg, int input, int output, struct gj_error *cause)
{
    if (ffmpeg->out_of_memory)
        return gj_fail(cause, "out of memory");
    const int log = memfd_create("log", MFD_CLOEXEC);
    if (log < 0)
        return gj_fail(cause, "%s", strerror(errno));
    const int failure = spawn(ffmpeg->arguments, (int[]){input, output, log}, &ffmpeg->pid);
    if (failure) {
        close(log);
        return gj_fail(cause, "that takes the program %s, from the package ffmpeg (%s)",
                       ffmpeg->arguments[0], strerror(failure));
    }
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
    if (ffmpeg_met_playlist(ffmpeg))
        return gj_fail(cause, "it is a playlist, or of another kind that holds no sound itself");
    *cause = ffmpeg_complaint(ffmpeg);
    if (!cause->text[0] || WIFSIGNALED(status))
        gj_fail(cause, "%s ended early: %s", ffmpeg->arguments[0],
                WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it gave no cause");
    return false;
}

bool ffmpeg_met_playlist(const struct ffmpeg *ffmpeg)
{
    return strstr(ffmpeg->log, "Format not on whitelist") || strstr(ffmpeg->log, "m3u8/hls");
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
    free(ffmpeg->arguments);
    ffmpeg->arguments = NULL;
}
