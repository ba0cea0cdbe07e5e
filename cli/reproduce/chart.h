// A chart of lines and dots.
#pragma once

#include "cli/files/svg.h"

enum { MAX_SERIES = 12, MAX_POINTS = 256 };

struct series {
    char name[48];
    struct pen pen;
    bool dots; // in place of a line
    size_t count;
    double x[MAX_POINTS], y[MAX_POINTS];
};

struct axis {
    const char *label;
    double least, most;
    double step; // between labels; 0 makes the scale logarithmic
};

struct chart {
    const char *title;
    struct axis x, y;
    struct series series[MAX_SERIES];
    size_t n_series;
};

struct series *chart_add(struct chart *chart, struct pen pen, bool dots, const char *name_format,
                         ...) __attribute__((format(printf, 4, 5)));

// Leaves out a point that is not finite.
void series_add(struct series *series, double x, double y);

bool chart_save(const struct chart *chart, const char *path, struct gj_error *error);
