#include "daemon/jack/graph.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int direction_for(enum wiring_side side)
{
    return side == WIRING_INPUTS ? JackPortIsOutput : JackPortIsInput;
}

jack_port_t *graph_find(const struct client *client, enum wiring_side side, const char *name)
{
    jack_port_t *port = jack_port_by_name(client->jack, name);
    const bool suits = port && jack_port_flags(port) & direction_for(side) &&
                       !jack_port_is_mine(client->jack, port) &&
                       strcmp(jack_port_type(port), JACK_DEFAULT_AUDIO_TYPE) == 0;
    return suits ? port : NULL;
}

json_t *graph_list(const struct client *client, enum wiring_side side)
{
    json_t *list = json_array();
    const char **names =
        jack_get_ports(client->jack, NULL, JACK_DEFAULT_AUDIO_TYPE, direction_for(side));
    for (size_t i = 0; names && names[i] && json_array_size(list) < GRAPH_MAX_PORTS; i++)
        if (graph_find(client, side, names[i]))
            json_array_append_new(list, json_string(names[i]));
    jack_free(names);
    return list;
}

json_t *graph_peers(const struct client *client, enum own_port port)
{
    json_t *list = json_array();
    const char **names = jack_port_get_all_connections(client->jack, client->ports[port]);
    for (size_t i = 0; names && names[i]; i++)
        json_array_append_new(list, json_string(names[i]));
    jack_free(names);
    return list;
}

// PipeWire's aliases name the ALSA card, by number or by id: "alsa:pcm:1:..." or
// "alsa:acp:U192k:...".
static bool names_usb(const char *text)
{
    char card[32], path[64];
    if (strcasestr(text, "usb"))
        return true;
    if (sscanf(text, "alsa:%*[a-z]:%31[A-Za-z0-9_]:", card) != 1)
        return false;
    snprintf(path, sizeof path, "/proc/asound/%s%s/usbid",
             isdigit((unsigned char)card[0]) ? "card" : "", card);
    return access(path, F_OK) == 0;
}

static bool is_usb(const jack_port_t *port)
{
    const size_t size = jack_port_name_size();
    char *text = calloc(2, size);
    if (!text)
        return false;
    jack_port_get_aliases(port, (char *[]){text, text + size});
    const bool usb = names_usb(jack_port_name(port)) || names_usb(text) || names_usb(text + size);
    free(text);
    return usb;
}

bool graph_choose_inputs(const struct client *client, struct port_list *inputs)
{
    struct capture_port ports[GRAPH_MAX_PORTS];
    size_t n_ports = 0;
    const char **names = jack_get_ports(client->jack, NULL, JACK_DEFAULT_AUDIO_TYPE,
                                        JackPortIsOutput | JackPortIsPhysical);
    for (size_t i = 0; names && names[i] && n_ports < GRAPH_MAX_PORTS; i++) {
        const jack_port_t *port = graph_find(client, WIRING_INPUTS, names[i]);
        // A loudspeaker's monitor or our own virtual microphone would close a loop.
        if (port && !strstr(names[i], ":monitor") && !strcasestr(names[i], "gjbeam"))
            ports[n_ports++] = (struct capture_port){names[i], is_usb(port)};
    }
    const bool found = wiring_choose_inputs(ports, n_ports, inputs);
    jack_free(names);
    return found;
}
