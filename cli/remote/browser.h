// Opens a link that holds a secret in the user's browser.
#pragma once

#include "dsp/base/error.h"

// Returns once the browser has taken the link, or has failed to for a minute.
bool browser_open(const char *link, struct gj_error *error);
