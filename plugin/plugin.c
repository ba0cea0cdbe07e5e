// A host changes controls on the audio thread. Most are set right there. One that needs a new
// filter goes to a thread of our own, since LADSPA offers none.
#include "plugin/plugin.h"

#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct plugin {
    const struct variant *variant;
    double rate;
    struct controls controls;
    float *ports[MAX_PORTS];
    gjbeam *beam;
    bool has_run;

    // While `building`, the builder may set parameters and read `values`. Otherwise the host may.
    double values[MAX_CONTROLS];
    atomic_bool building, closing;
    pthread_t builder;
    sem_t wake;
    pthread_mutex_t builder_lock; // keeps activation apart from a build
};

static void complain(const gjbeam *beam)
{
    fprintf(stderr, "gjbeam: %s\n", gjbeam_error(beam));
}

static void set_all(struct plugin *plugin)
{
    for (size_t i = 0; i < plugin->controls.count; i++)
        if (gjbeam_set_number(plugin->beam, plugin->controls.parameters[i].name, plugin->values[i]))
            complain(plugin->beam);
}

static void *build(void *context)
{
    struct plugin *plugin = context;
    while (!plugin->closing) {
        if (sem_wait(&plugin->wake) != 0 || !plugin->building)
            continue;
        pthread_mutex_lock(&plugin->builder_lock);
        set_all(plugin);
        plugin->building = false;
        pthread_mutex_unlock(&plugin->builder_lock);
    }
    return NULL;
}

// The builder must not take the host's signals.
static bool start_builder(struct plugin *plugin)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int failure = pthread_create(&plugin->builder, NULL, build, plugin);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure)
        fprintf(stderr, "gjbeam: cannot start a thread: %s\n", strerror(failure));
    return !failure;
}

struct plugin *plugin_create(const struct variant *variant, double rate)
{
    struct plugin *plugin = malloc(sizeof *plugin);
    if (!plugin)
        return NULL;
    *plugin = (struct plugin){.variant = variant,
                              .rate = rate,
                              .beam = gjbeam_create(rate),
                              .builder_lock = PTHREAD_MUTEX_INITIALIZER};
    controls_list(&plugin->controls);
    for (size_t i = 0; i < plugin->controls.count; i++)
        plugin->values[i] = plugin->controls.parameters[i].default_value;
    sem_init(&plugin->wake, 0, 0);
    if (!plugin->beam)
        complain(NULL);
    else if (start_builder(plugin))
        return plugin;
    gjbeam_destroy(plugin->beam);
    free(plugin);
    return NULL;
}

void plugin_destroy(void *handle)
{
    struct plugin *plugin = handle;
    plugin->closing = true;
    sem_post(&plugin->wake);
    pthread_join(plugin->builder, NULL);
    sem_destroy(&plugin->wake);
    gjbeam_destroy(plugin->beam);
    free(plugin);
}

void plugin_connect(struct plugin *plugin, size_t port, float *data)
{
    if (port < MAX_PORTS)
        plugin->ports[port] = data;
}

// A plug-in cannot refuse a value, so it takes the nearest that is valid.
static double read_control(const struct plugin *plugin, size_t index)
{
    const struct gjbeam_parameter *parameter = &plugin->controls.parameters[index];
    const float *port = plugin->ports[first_control_port(plugin->variant) + index];
    if (!port || isnan(*port))
        return plugin->values[index];
    if (parameter->type == GJBEAM_SWITCH)
        return *port > 0;
    // Rounding turns the float nearest to 4.95 back into 4.95.
    const double steps = parameter->type == GJBEAM_NUMBER ? 1e4 : 1;
    return fmin(fmax(round(*port * steps) / steps, parameter->least), parameter->most);
}

// The controls that are connected by now hold from the first frame.
void plugin_activate(void *handle)
{
    struct plugin *plugin = handle;
    pthread_mutex_lock(&plugin->builder_lock);
    gjbeam *fresh = plugin->has_run ? gjbeam_create(plugin->rate) : NULL;
    if (fresh) {
        gjbeam_destroy(plugin->beam);
        plugin->beam = fresh;
        plugin->has_run = false;
    }
    for (size_t i = 0; i < plugin->controls.count; i++)
        plugin->values[i] = read_control(plugin, i);
    set_all(plugin);
    pthread_mutex_unlock(&plugin->builder_lock);
}

GJ_REALTIME static void follow_controls(struct plugin *plugin)
{
    bool needs_builder = false;
    for (size_t i = 0; i < plugin->controls.count; i++) {
        const struct gjbeam_parameter *parameter = &plugin->controls.parameters[i];
        const double value = read_control(plugin, i);
        if (value == plugin->values[i])
            continue;
        plugin->values[i] = value;
        needs_builder |= !(parameter->flags & GJBEAM_REALTIME);
        if (parameter->flags & GJBEAM_REALTIME) {
            GJ_TRUST_REALTIME(gjbeam_set_number(plugin->beam, parameter->name, value);)
        }
    }
    if (needs_builder) {
        plugin->building = true;
        GJ_TRUST_REALTIME(sem_post(&plugin->wake);)
    }
}

void plugin_run(struct plugin *plugin, size_t n_frames)
{
    // Setting is realtime-safe only once the audio has started.
    if (!plugin->has_run)
        gjbeam_process(plugin->beam, NULL, NULL, NULL, 0);
    plugin->has_run = true;
    if (!plugin->building)
        follow_controls(plugin);

    const struct variant *variant = plugin->variant;
    float *const *in = plugin->ports, *const *out = in + variant->n_inputs;
    const bool has_feeds = variant->n_inputs > N_MICROPHONES;
    gjbeam_process_with_speakers(plugin->beam, in[0], in[1], has_feeds ? in[2] : NULL,
                                 has_feeds ? in[3] : NULL, out[0], n_frames);
    if (variant->n_outputs > 1 && n_frames > 0)
        memmove(out[1], out[0], n_frames * sizeof(float));
    float *latency = plugin->ports[latency_port(variant)];
    if (latency)
        *latency = (float)gjbeam_delay(plugin->beam);
}
