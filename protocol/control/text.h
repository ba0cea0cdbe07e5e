// People's text on its way into JSON. Any thread.
#pragma once

#include "dsp/parameters/parse.h"

#include <jansson.h>

// A JSON string, even of text that is not UTF-8 or was cut inside a character.
json_t *gj_text_to_json(const char *text);

// Why a text is not JSON, in words for the user. Lasts as long as `error`.
const char *gj_text_of_json_error(const json_error_t *error);

// The number of characters in UTF-8.
size_t gj_text_length(const char *text);

// Whether two names in UTF-8 differ in letter case alone, in any script. Up to 127 letters.
bool gj_text_same_letters(const char *a, const char *b);
