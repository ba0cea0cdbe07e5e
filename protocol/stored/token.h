// The secret that pairs a client with the daemon. It is kept in STATE/token. Any thread.
#pragma once

#include "dsp/base/error.h"

#include <stddef.h>

// 128 random bits as hexadecimal text.
struct gj_token {
    char text[33];
};

bool gj_token_make(struct gj_token *token, struct gj_error *error);

// Takes the same time wherever the two differ.
bool gj_token_matches(const struct gj_token *token, const char *text);

// These wait for the disk. Reading leaves errno at ENOENT if there is no token yet.
bool gj_token_read(const char *state_dir, struct gj_token *token, struct gj_error *error);
bool gj_token_write(const char *state_dir, const struct gj_token *token, struct gj_error *error);
