#include "plugin/plugin.h"

#include <lv2/core/lv2.h>
#include <pthread.h>
#include <string.h>

static LV2_Descriptor descriptors[N_VARIANTS];

static LV2_Handle instantiate(const LV2_Descriptor *descriptor, double rate, const char *bundle,
                              const LV2_Feature *const *features)
{
    (void)bundle;
    (void)features;
    for (size_t i = 0; i < N_VARIANTS; i++)
        if (strcmp(descriptor->URI, variants[i].uri) == 0)
            return plugin_create(&variants[i], rate);
    return NULL;
}

static void connect_port(LV2_Handle handle, uint32_t port, void *data)
{
    plugin_connect(handle, port, data);
}

GJ_REALTIME static void run(LV2_Handle handle, uint32_t n_frames)
{
    plugin_run(handle, n_frames);
}

static void describe_all(void)
{
    for (size_t i = 0; i < N_VARIANTS; i++)
        descriptors[i] = (LV2_Descriptor){.URI = variants[i].uri,
                                          .instantiate = instantiate,
                                          .connect_port = connect_port,
                                          .activate = plugin_activate,
                                          .run = run,
                                          .cleanup = plugin_destroy};
}

LV2_SYMBOL_EXPORT const LV2_Descriptor *lv2_descriptor(uint32_t index)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_all);
    return index < N_VARIANTS ? &descriptors[index] : NULL;
}
