// The OSC address space as an OSCQuery tree. Control thread only.
#pragma once

#include "protocol/osc/osc_space.h"

// The answer to GET `path`?`attribute`, where the attribute may be empty. NULL if the HTTP status,
// which is always set, is not 200.
json_t *gj_oscquery_get(const struct gj_osc_space *space, const char *path, const char *attribute,
                        int osc_port, int *http_status);
