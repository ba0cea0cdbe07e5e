// What `gjbeam measure` prints.
#pragma once

#include "lab/measure/trial.h"

struct filter_run {
    const char *filter;
    bool done;
    struct gj_error error; // why not
    struct gj_trial_result result;
    double cpu_share; // of one core, for both paths and the measuring
};

void print_filter_run(const struct filter_run *run, bool json);

// Sorts the runs, with the highest gain first.
void print_ranking(struct filter_run *runs, size_t count, bool json);
