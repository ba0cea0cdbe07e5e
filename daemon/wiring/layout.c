#include "daemon/wiring/layout.h"

#include "dsp/parameters/arrays.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum { MOST_CHANNELS = 2 * GJ_MOST_MICROPHONES }; // the microphones are among the first so many

// The capture ports of one client.
struct source {
    int n_channels;
    const struct foreign_port *channels[MOST_CHANNELS];
};

// `port` may be NULL.
static struct source source_of(const struct survey *survey, const struct foreign_port *port)
{
    struct source source = {0};
    for (size_t i = 0; port && i < survey->count; i++) {
        const struct foreign_port *other = &survey->ports[i];
        if (!other->gives || !foreign_ports_share_client(port, other) ||
            (other->device == DEVICE_NONE) != (port->device == DEVICE_NONE))
            continue;
        if (source.n_channels < MOST_CHANNELS)
            source.channels[source.n_channels] = other;
        source.n_channels++;
    }
    return source;
}

// The array's text for that source, or "".
static const char *name_array(const struct wiring *wiring, const struct source *source)
{
    for (enum port_text text = TEXT_NAME;
         !wiring->array[0] && source->n_channels && text <= TEXT_LINK_NAME; text++) {
        const char *name = source->channels[0]->texts[text];
        const struct gj_device *known = name ? gj_device_recognise(name, source->n_channels) : NULL;
        if (known)
            return known->name;
    }
    return wiring->array;
}

// False if there is no such array, or else with the cause if the source is too small for it.
static bool find_microphones(const char *text, const struct source *source,
                             struct port_list *microphones, struct gj_error *misfit)
{
    struct gj_array array;
    if (!text[0] || !source->n_channels || !gj_array_parse(text, &array, misfit))
        return false;
    const int first = gj_array_first_channel(&array, source->n_channels, misfit);
    if (first < 0)
        return gj_fail(misfit, "the array has %d microphones, but the device of %.200s has %d",
                       array.geometry.count, source->channels[0]->texts[TEXT_NAME],
                       source->n_channels);
    microphones->count = array.geometry.count;
    for (int i = 0; i < microphones->count; i++)
        snprintf(microphones->names[i], PORT_NAME_SIZE, "%s",
                 source->channels[first + i]->texts[TEXT_NAME]);
    return true;
}

static void favour(struct survey *survey, const struct foreign_port *first,
                   const struct port_list *microphones)
{
    char rival[PORT_NAME_SIZE] = "";
    for (int i = 0; i < microphones->count; i++) {
        const char *name = survey_find(survey, microphones->names[i])->texts[TEXT_TAKEN_BY];
        if (name)
            snprintf(rival, sizeof rival, "%s", name);
    }
    for (struct foreign_port *port = survey->ports; port < survey->ports + survey->count; port++) {
        if (port->device != DEVICE_NONE && foreign_ports_share_client(first, port)) {
            port->device = DEVICE_ARRAY;
            foreign_port_set(port, TEXT_TAKEN_BY, rival);
        }
    }
}

void layout_favour_arrays(const struct wiring *wiring, struct survey *survey)
{
    // Any pair fits an array of two, and a loopback has channels enough for anything.
    if (wiring->array[0] && wiring_count_array(wiring) <= 2)
        return;
    for (struct foreign_port *port = survey->ports; port < survey->ports + survey->count; port++) {
        if (port->device <= DEVICE_LOOPBACK || port->device == DEVICE_ARRAY)
            continue;
        const struct source source = source_of(survey, port);
        struct port_list microphones;
        if (find_microphones(name_array(wiring, &source), &source, &microphones,
                             &(struct gj_error){0}))
            favour(survey, port, &microphones);
    }
}

static void complete(struct layout *layout, const struct wiring *wiring, const char *text)
{
    struct gj_array array;
    layout->n_ports = MAX(MAX(2, layout->inputs.count), wiring_count_array(wiring));
    if (!text[0] || layout->misfit.text[0] || !gj_array_parse(text, &array, &layout->misfit) ||
        array.geometry.count == 1)
        return;
    layout->geometry = array.geometry;
    snprintf(layout->array, sizeof layout->array, "%s", text);
}

// The name of the device whose microphones those are, all and in order; or "".
static const char *recognise_picked(const struct wiring *wiring, const struct survey *survey,
                                    const struct port_list *inputs)
{
    const struct source source = source_of(survey, survey_find(survey, inputs->names[0]));
    const char *text = name_array(wiring, &source);
    struct port_list microphones;
    bool same = find_microphones(text, &source, &microphones, &(struct gj_error){0}) &&
                microphones.count == inputs->count;
    for (int i = 0; same && i < inputs->count; i++)
        same = survey_same_port(survey, inputs->names[i], microphones.names[i]);
    return same ? text : "";
}

struct layout layout_of_picked(const struct wiring *wiring, const struct survey *survey)
{
    struct layout layout = {.inputs = wiring->sides[WIRING_INPUTS]};
    const struct port_list *inputs = &layout.inputs;
    const char *text = wiring->array[0] ? wiring->array : recognise_picked(wiring, survey, inputs);
    // A device that is away may yet name itself.
    if (wiring_check_array(wiring, &layout.misfit) && !text[0] && inputs->count > 2 &&
        survey_find(survey, inputs->names[0]))
        gj_fail(&layout.misfit, "%d inputs are given, but no array that says where they are",
                inputs->count);
    complete(&layout, wiring, text);
    return layout;
}

struct layout layout_of_chosen(const struct wiring *wiring, const struct survey *survey,
                               const struct port_list *chosen, bool by_hand)
{
    struct layout layout = {.inputs = *chosen};
    const struct source source = source_of(survey, survey_find(survey, port_list_name(chosen, 0)));
    const char *text = name_array(wiring, &source);
    // The choice knows better which two ports are a pair.
    if (chosen->count != 2 || wiring_count_array(wiring) != 2)
        find_microphones(text, &source, &layout.inputs, &layout.misfit);
    if (by_hand)
        layout.misfit.text[0] = '\0';
    complete(&layout, wiring, text);
    return layout;
}
