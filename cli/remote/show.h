// The daemon's answers as text.
#pragma once

#include <jansson.h>
#include <stdbool.h>

// A member of an object; "" or 0 if it is missing.
const char *text_in(const json_t *object, const char *key);
double number_in(const json_t *object, const char *key);
bool is_set(const json_t *object, const char *key);

// What the daemon's ports are really connected to.
void show_wiring(const json_t *status);

// As `gjbeam set` takes it, with no newline.
void show_value(const json_t *value);

// A line NAME=VALUE for each member, after `prefix`.
void show_values(const char *prefix, json_t *values);

// The set-up checks of a status, each with its advice.
void show_checks(const json_t *status);

// The name of one entry, on a line.
void show_name(json_t *entry);

// The name of each entry of an array, one a line.
void show_names(const json_t *entries);
