// An SVG picture, built in memory and saved whole.
#pragma once

#include "dsp/base/error.h"

#include <stdio.h>

struct svg {
    FILE *stream; // takes any further elements
    char *text;
    size_t size;
};

// How a line is drawn.
struct pen {
    int colour; // an index into one palette, which colour-blind readers can tell apart
    bool dashed;
};

// The picture has a white ground, so that it can be read on a dark page.
bool svg_begin(struct svg *svg, int width, int height, const char *title, struct gj_error *error);

// `anchor` is "start", "middle" or "end".
void svg_text(struct svg *svg, double x, double y, const char *anchor, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

// A faint line, for a grid.
void svg_rule(struct svg *svg, double x1, double y1, double x2, double y2);

// Follow with svg_point for each corner, and then svg_line_end.
void svg_line_begin(struct svg *svg, struct pen pen);
void svg_point(struct svg *svg, double x, double y);
void svg_line_end(struct svg *svg);

void svg_dot(struct svg *svg, double x, double y, struct pen pen);

// A sample of the line, or of the dot, and its name.
void svg_legend(struct svg *svg, double x, double y, struct pen pen, bool dot, const char *name);

// Frees the picture, whether or not it could be saved.
bool svg_save(struct svg *svg, const char *path, struct gj_error *error);
