// The status in Prometheus's text form. Any thread.
#pragma once

#include "protocol/osc/osc.h"

// To be freed. NULL if out of memory.
char *gj_metrics_text(const json_t *status, const struct gj_osc *osc);
