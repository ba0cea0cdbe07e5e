#include "plugin/plugin.h"

#include <ladspa.h>
#include <math.h>
#include <pthread.h>

// The letters "gj", and a number. It is not registered; hosts find a plug-in by file and label.
enum { FIRST_ID = 0x676a00 };

static struct {
    LADSPA_Descriptor descriptor;
    LADSPA_PortDescriptor kinds[MAX_PORTS];
    const char *names[MAX_PORTS];
    LADSPA_PortRangeHint hints[MAX_PORTS];
} described[N_VARIANTS];

static LADSPA_Handle instantiate(const LADSPA_Descriptor *descriptor, unsigned long rate)
{
    return plugin_create(&variants[descriptor->UniqueID - FIRST_ID], (double)rate);
}

static void connect_port(LADSPA_Handle handle, unsigned long port, LADSPA_Data *data)
{
    plugin_connect(handle, port, data);
}

GJ_REALTIME static void run(LADSPA_Handle handle, unsigned long n_frames)
{
    plugin_run(handle, n_frames);
}

// LADSPA can state a default only as 0, 1 or a quarter point of the range. So the range is widened,
// as little as will do, until the default lies on such a point.
static LADSPA_PortRangeHint widen_to_default(const struct gjbeam_parameter *parameter)
{
    static const LADSPA_PortRangeHintDescriptor quarter_points[] = {
        LADSPA_HINT_DEFAULT_LOW, LADSPA_HINT_DEFAULT_MIDDLE, LADSPA_HINT_DEFAULT_HIGH};
    const double value = parameter->default_value;
    LADSPA_PortRangeHint best = {0};
    double least_span = INFINITY;
    for (int i = 0; i < 3; i++) {
        const double share = (i + 1) / 4.0;
        const double span =
            fmax((value - parameter->least) / share, (parameter->most - value) / (1 - share));
        if (span >= least_span)
            continue;
        least_span = span;
        best = (LADSPA_PortRangeHint){quarter_points[i], (float)(value - share * span),
                                      (float)(value + (1 - share) * span)};
    }
    return best;
}

static LADSPA_PortRangeHint hint_for(const struct gjbeam_parameter *parameter)
{
    const double value = parameter->default_value;
    LADSPA_PortRangeHint hint = {value == 0 ? LADSPA_HINT_DEFAULT_0 : LADSPA_HINT_DEFAULT_1,
                                 (float)parameter->least, (float)control_most(parameter)};
    if (value != 0 && value != 1)
        hint = widen_to_default(parameter);
    if (parameter->type == GJBEAM_SWITCH)
        hint.HintDescriptor |= LADSPA_HINT_TOGGLED;
    else
        hint.HintDescriptor |= LADSPA_HINT_BOUNDED_BELOW | LADSPA_HINT_BOUNDED_ABOVE |
                               (parameter->type == GJBEAM_NUMBER ? 0 : LADSPA_HINT_INTEGER);
    return hint;
}

static void describe(size_t index, const struct controls *controls)
{
    const struct variant *variant = &variants[index];
    LADSPA_PortDescriptor *kinds = described[index].kinds;
    const char **names = described[index].names;
    size_t port = 0;
    for (; port < latency_port(variant); port++) {
        kinds[port] = LADSPA_PORT_AUDIO |
                      (port < count_inputs(variant) ? LADSPA_PORT_INPUT : LADSPA_PORT_OUTPUT);
        names[port] = variant->audio_ports[port];
    }
    kinds[port] = LADSPA_PORT_CONTROL | LADSPA_PORT_OUTPUT;
    names[port++] = "latency";
    for (size_t i = 0; i < controls->count; i++, port++) {
        kinds[port] = LADSPA_PORT_CONTROL | LADSPA_PORT_INPUT;
        names[port] = controls->parameters[i].name;
        described[index].hints[port] = hint_for(&controls->parameters[i]);
    }
    described[index].descriptor = (LADSPA_Descriptor){
        .UniqueID = FIRST_ID + index,
        .Label = variant->label,
        .Properties = LADSPA_PROPERTY_HARD_RT_CAPABLE,
        .Name = variant->name,
        .Maker = "gjbeam",
        .Copyright = "GPL-3.0-or-later",
        .PortCount = port,
        .PortDescriptors = kinds,
        .PortNames = names,
        .PortRangeHints = described[index].hints,
        .instantiate = instantiate,
        .connect_port = connect_port,
        .activate = plugin_activate,
        .run = run,
        .cleanup = plugin_destroy,
    };
}

static void describe_all(void)
{
    struct controls controls;
    controls_list(&controls);
    for (size_t i = 0; i < N_VARIANTS; i++)
        describe(i, &controls);
}

__attribute__((visibility("default"))) const LADSPA_Descriptor *
ladspa_descriptor(unsigned long Index)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_all);
    return Index < N_VARIANTS ? &described[Index].descriptor : NULL;
}
