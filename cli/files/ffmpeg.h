// Runs FFmpeg's programs. Its libraries would add a tenth of a second to every start of gjbeam.
#pragma once

#include "dsp/base/error.h"

#include <sys/types.h>

enum { FFMPEG_LOG_SIZE = 4096 };

// A command line, and the program once it runs. Starts zeroed.
struct ffmpeg {
    char **arguments;
    int n_arguments;
    bool out_of_memory;
    pid_t pid;
    int log_descriptor;
    char log[FFMPEG_LOG_SIZE]; // after ffmpeg_wait: the start of what it said, and the end
};

// Adds one argument.
__attribute__((format(printf, 2, 3))) void ffmpeg_add(struct ffmpeg *ffmpeg, const char *format,
                                                      ...);

// Lengthens the last argument.
__attribute__((format(printf, 2, 3))) void ffmpeg_append(struct ffmpeg *ffmpeg, const char *format,
                                                         ...);

// Adds the arguments between the spaces. For our own words only, never a user's.
__attribute__((format(printf, 2, 3))) void ffmpeg_add_words(struct ffmpeg *ffmpeg,
                                                            const char *format, ...);

// Adds an input that leads to no other file and to no address, whatever it holds. `path` may be
// NULL for a pipe on the program's standard input.
void ffmpeg_add_input(struct ffmpeg *ffmpeg, const char *path);

// The descriptors become its standard input and output. It ends if the calling thread does.
bool ffmpeg_start(struct ffmpeg *ffmpeg, int input, int output, struct gj_error *cause);

// False, with ffmpeg_complaint, if the program failed.
bool ffmpeg_wait(struct ffmpeg *ffmpeg, struct gj_error *cause);

// Whether it failed because the input only points to other files.
bool ffmpeg_met_playlist(const struct ffmpeg *ffmpeg);

// The first line of the log, without the name of the part that wrote it.
struct gj_error ffmpeg_complaint(const struct ffmpeg *ffmpeg);

// Ends the program if it still runs.
void ffmpeg_close(struct ffmpeg *ffmpeg);
