// Figures for scripts and for people.
#pragma once

#include <jansson.h>
#include <stddef.h>

// Prints one line on standard output, and releases the value.
void print_json(json_t *value);

// JSON has no NaN or infinity, so those become null.
json_t *json_figure(double value);

json_t *json_figures(const double *values, size_t count);

// One right-aligned column of a table; a dash if the value is not finite.
void print_cell(double value, int width, int decimals);
