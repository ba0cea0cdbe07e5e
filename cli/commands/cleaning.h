// One file's way through the engine, for `gjbeam process`.
#pragma once

#include "cli/commands/tuning.h"
#include "cli/files/channels.h"

// What is asked for every file.
struct cleaning_request {
    struct tuning_request tuning;
    struct channel_choice channels;
    struct reading reading;
    bool raw_out;
    int samples; // enum sample_format
    bool keep_delay;
    bool force;
    bool is_alone; // there is one file, whose progress the bar shows
};

// Any thread.
enum status clean_file(const struct cleaning_request *request, const char *input,
                       const char *output, struct gj_error *error);
