// A host changes controls on the audio thread. Most are set right there. One that needs a new
// filter goes to a thread of our own, since LADSPA offers none.
//
// Hosts also activate on the audio thread, or on another while `run` is under way, and after every
// pause. So the engine lasts as long as the instance, with all that it has learned.
#include "plugin/plugin.h"

#include "dsp/base/settings.h"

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
    size_t delay_control;
    atomic_bool has_run, resumed;
    size_t n_stale; // frames of output that are still from before a pause

    // Whoever has set `busy` may set parameters and use `values`, and may pass that on to the
    // builder.
    atomic_bool busy;
    double values[MAX_CONTROLS];
    atomic_bool closing;
    pthread_t builder;
    sem_t wake;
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
        if (sem_wait(&plugin->wake) != 0 || plugin->closing)
            continue;
        set_all(plugin);
        plugin->busy = false;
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
    *plugin = (struct plugin){.variant = variant, .rate = rate, .beam = gjbeam_create(rate)};
    controls_list(&plugin->controls);
    for (size_t i = 0; i < plugin->controls.count; i++) {
        plugin->values[i] = plugin->controls.parameters[i].default_value;
        if (strcmp(plugin->controls.parameters[i].name, "delay_ms") == 0)
            plugin->delay_control = i;
    }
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

// A plug-in cannot refuse a value, so it takes the nearest that is valid, or else the default.
static double read_control(const struct plugin *plugin, size_t index)
{
    const struct gjbeam_parameter *parameter = &plugin->controls.parameters[index];
    const float *port = plugin->ports[first_control_port(plugin->variant) + index];
    if (!port || isnan(*port))
        return parameter->default_value;
    if (parameter->type == GJBEAM_SWITCH)
        return *port > 0;
    if (parameter->flags & GJBEAM_ZERO_IS_OFF && *port > parameter->most / 2)
        return 0;
    // Rounding turns the float nearest to 4.95 back into 4.95.
    const double steps = parameter->type == GJBEAM_NUMBER ? 1e4 : 1;
    return fmin(fmax(round(*port * steps) / steps, parameter->least), parameter->most);
}

// Before the first run this may allocate, so that the controls hold from the first frame.
void plugin_activate(void *handle)
{
    struct plugin *plugin = handle;
    if (plugin->has_run) {
        plugin->resumed = true;
    } else if (!atomic_exchange(&plugin->busy, true)) {
        for (size_t i = 0; i < plugin->controls.count; i++)
            plugin->values[i] = read_control(plugin, i);
        set_all(plugin);
        plugin->busy = false;
    }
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
        GJ_TRUST_REALTIME(sem_post(&plugin->wake);)
    } else {
        plugin->busy = false;
    }
}

// From the control, since a host reads it once, before the builder is done.
GJ_REALTIME static size_t latency_of(const struct plugin *plugin)
{
    const struct gj_settings settings = {.delay_ms = read_control(plugin, plugin->delay_control)};
    return (size_t)gj_settings_delay_frames(&settings, plugin->rate);
}

GJ_REALTIME static void silence_stale(struct plugin *plugin, float *out, size_t n_frames)
{
    if (atomic_exchange(&plugin->resumed, false))
        plugin->n_stale = gjbeam_delay(plugin->beam);
    for (size_t i = 0; i < n_frames && plugin->n_stale > 0; i++, plugin->n_stale--)
        out[i] = 0;
}

void plugin_run(struct plugin *plugin, size_t n_frames)
{
    // Setting is realtime-safe only once the audio has started.
    if (!atomic_exchange(&plugin->has_run, true))
        gjbeam_process(plugin->beam, NULL, NULL, NULL, 0);
    if (!atomic_exchange(&plugin->busy, true))
        follow_controls(plugin);

    const struct variant *variant = plugin->variant;
    float *const *in = plugin->ports, *const *feeds = in + variant->n_microphones;
    float *const *out = feeds + variant->n_feeds;
    gjbeam_process_with_speakers(plugin->beam, in[0], variant->n_microphones > 1 ? in[1] : NULL,
                                 variant->n_feeds ? feeds[0] : NULL,
                                 variant->n_feeds ? feeds[1] : NULL, out[0], n_frames);
    silence_stale(plugin, out[0], n_frames);
    if (variant->n_outputs > 1 && n_frames > 0)
        memmove(out[1], out[0], n_frames * sizeof(float));
    float *latency = plugin->ports[latency_port(variant)];
    if (latency)
        *latency = (float)latency_of(plugin);
}
