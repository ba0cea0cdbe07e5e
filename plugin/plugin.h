// One running plug-in. LADSPA and LV2 agree on these steps, and on the threads that take them.
#pragma once

#include "dsp/base/realtime.h"
#include "plugin/ports.h"

struct plugin;

// NULL on failure, with the cause on standard error.
struct plugin *plugin_create(const struct variant *variant, double rate);

void plugin_connect(struct plugin *plugin, size_t port, float *data);

// These take a struct plugin, so that both standards can call them directly.
void plugin_activate(void *handle);
void plugin_destroy(void *handle);

GJ_REALTIME void plugin_run(struct plugin *plugin, size_t n_frames);
