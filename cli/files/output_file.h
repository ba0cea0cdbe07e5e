// An output that appears whole or not at all. Until it is committed it has no name, so nothing is
// left of it however the program ends. Pipes and devices are written directly.
#pragma once

#include "dsp/base/error.h"

#include <limits.h>
#include <stddef.h>

struct output_file {
    const char *name; // for messages
    int descriptor;
    char path[PATH_MAX]; // where it will appear; empty if it is written directly
};

// "-" is standard output. Close it after a failure too.
bool output_file_open(struct output_file *file, const char *path, struct gj_error *error);

bool output_file_write(struct output_file *file, const void *bytes, size_t size,
                       struct gj_error *error);

// Takes the place of any older file.
bool output_file_commit(struct output_file *file, struct gj_error *error);

// A nameless file beside the output, or else in $TMPDIR or /var/tmp. Its descriptor, or -1.
int output_file_scratch(const struct output_file *file, struct gj_error *error);

// Accepts a zeroed struct.
void output_file_close(struct output_file *file);

// All of the above.
bool write_whole_file(const char *path, const void *bytes, size_t size, struct gj_error *error);

// Whether the two paths, either of which may be "-", lead to one file or pipe.
bool is_same_output(const char *a, const char *b);

// Fails if the two paths, either of which may be "-", lead to one file.
bool check_spares_input(const char *output, const char *input, struct gj_error *error);
