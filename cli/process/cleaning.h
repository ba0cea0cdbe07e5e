// One file's way through the engine, for `gjbeam process`.
#pragma once

#include "cli/commands/tuning.h"
#include "cli/files/channels.h"
#include "cli/process/batch.h"

// What is asked for every file.
struct cleaning_request {
    struct tuning_request tuning;
    struct channel_choice channels;
    struct reading reading;
    bool raw_out;
    int samples;        // enum sample_format
    int rate;           // of the output; 0 for the input's
    double target_lufs; // 0 for none
    const char *meters; // a path, or NULL
    bool keep_delay;
    bool force;
    bool is_alone;      // there is one file, so the bar may show its time if its length is unknown
    bool makes_folders; // for the outputs
};

// Any thread. Adds the job's bytes to the progress bar.
enum status clean_file(const struct cleaning_request *request, const struct job *job,
                       struct gj_error *error);
