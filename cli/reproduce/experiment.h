// One table or figure of a paper. Its jobs are independent, so that they can run on all cores;
// each yields a row of numbers, from which the table and the chart are then made.
#pragma once

#include "cli/reproduce/chart.h"
#include "lab/scene/clip.h"

#include <stdint.h>

struct lab {
    bool quick;
    uint64_t seed;
};

enum { MAX_JOB_VALUES = 256, MAX_TABLE_ROWS = 48 };

// All NaN at first, and still so where the quick form leaves the job out.
struct job_values {
    double at[MAX_JOB_VALUES];
};

struct table {
    struct row {
        char label[64];
        double paper, ours, beside; // NaN where there is none
    } rows[MAX_TABLE_ROWS];
    size_t n_rows;
};

// Returns the row, so that `beside` can be set.
struct row *table_add(struct table *table, double paper, double ours, const char *label_format, ...)
    __attribute__((format(printf, 4, 5)));

struct experiment {
    const char *name;
    const char *title;
    const char *beside; // the heading of a further column of ours, or NULL
    int decimals;
    size_t n_jobs;
    bool (*work)(const struct lab *lab, size_t job, double *values, struct gj_error *error);
    void (*tabulate)(const struct job_values *jobs, struct table *table);
    const char *figure; // the chart's file name, without its ending; NULL if there is no chart
    void (*plot)(const struct job_values *jobs, struct chart *chart);
};

#define COUNT(array) (sizeof(array) / sizeof *(array))

extern const struct experiment section_1_2, table_3_1, equation_3_25, figure_3_8; // theory.c
extern const struct experiment table_5_2, figure_5_3;                             // optimum.c
extern const struct experiment figure_5_5, figure_5_6, table_5_3;                 // learning.c
extern const struct experiment section_5_1, table_5_4, table_5_5;                 // speech.c
extern const struct experiment girolami;                                          // girolami.c
