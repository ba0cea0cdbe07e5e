// From the operands of `gjbeam process` to pairs of an input and an output.
#pragma once

#include "dsp/base/error.h"

#include <stddef.h>

struct job {
    char *input, *output;
    double bytes; // of the input; at least 1
};

// Starts zeroed.
struct batch {
    struct job *jobs; // sorted by output
    size_t n_jobs;
    double bytes;
    bool has_folders;            // among its inputs, so the outputs' folders are to be made
    struct gj_error passed_over; // the files in those that are of no known kind
};

// An input that is a folder stands for the recordings in it and under it, or with `is_raw` for the
// files of bare samples. No output is an input or another's output. Free it after a failure too.
bool batch_plan(struct batch *batch, char **inputs, size_t n_inputs, const char *output,
                bool is_raw, struct gj_error *error);

// Makes those that the job's output needs.
bool batch_make_folders(const struct job *job, struct gj_error *error);

void batch_free(struct batch *batch);
