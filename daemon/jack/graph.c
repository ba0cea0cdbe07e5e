#include "daemon/jack/graph.h"

#include "daemon/jack/routing.h"
#include "daemon/wiring/choice.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORDS_SIZE = 4096 };

json_t *graph_peers(const struct client *client, const jack_port_t *port)
{
    json_t *list = json_array();
    const char **names = port ? jack_port_get_all_connections(client->jack, port) : NULL;
    for (size_t i = 0; names && names[i]; i++)
        json_array_append_new(list, json_string(names[i]));
    jack_free(names);
    return list;
}

// Another daemon is a client whose ports are named as ours are.
static void note_other_daemon(const struct client *client, const jack_port_t *port,
                              struct foreign_port *entry)
{
    json_t *peers = graph_peers(client, port);
    for (size_t i = 0; i < json_array_size(peers); i++) {
        const char *peer = json_string_value(json_array_get(peers, i));
        const char *colon = strrchr(peer, ':');
        if (!colon || !spa_strstartswith(colon, ":in_"))
            continue;
        char name[PORT_NAME_SIZE];
        snprintf(name, sizeof name, "%.*s:%s", (int)(colon - peer), peer,
                 own_port_names[PORT_NOISE]);
        const jack_port_t *noise = jack_port_by_name(client->jack, name);
        if (!noise || jack_port_is_mine(client->jack, noise))
            continue;
        snprintf(name, sizeof name, "%.*s", (int)(colon - peer), peer);
        foreign_port_set(entry, TEXT_TAKEN_BY, name);
    }
    json_decref(peers);
}

static void add_words(char words[WORDS_SIZE], const char *text)
{
    const size_t length = strlen(words);
    snprintf(words + length, WORDS_SIZE - length, "%s\n", text ? text : "");
}

static void add_names(char words[WORDS_SIZE], const struct foreign_port *entry)
{
    for (enum port_text text = TEXT_NAME; text <= TEXT_LINK_NAME; text++)
        add_words(words, entry->texts[text]);
}

static void describe_by_jack(const struct client *client, const jack_port_t *port,
                             struct foreign_port *entry)
{
    const size_t size = jack_port_name_size();
    char *aliases = calloc(2, size);
    if (aliases) {
        jack_port_get_aliases(port, (char *[]){aliases, aliases + size});
        foreign_port_set(entry, TEXT_ALIAS_1, aliases);
        foreign_port_set(entry, TEXT_ALIAS_2, aliases + size);
        free(aliases);
    }
    entry->gives = jack_port_flags(port) & JackPortIsOutput;
    if (entry->gives)
        note_other_daemon(client, port, entry);
    if (entry->gives && jack_port_flags(port) & JackPortIsPhysical) {
        char words[WORDS_SIZE] = "";
        add_names(words, entry);
        entry->device = device_classify(words);
    }
}

// The first that a node has of the many ways to name its card. "" if none.
static void find_card(const struct object *node, char card[PORT_NAME_SIZE])
{
    static const char *const keys[] = {PW_KEY_DEVICE_ID, "api.alsa.pcm.card", "api.alsa.card",
                                       "alsa.card", PW_KEY_DEVICE_BUS_PATH};
    card[0] = '\0';
    for (size_t i = 0; i < sizeof keys / sizeof *keys && !card[0]; i++)
        if (object_text(node, keys[i])[0])
            snprintf(card, PORT_NAME_SIZE, "%s=%s", keys[i], object_text(node, keys[i]));
    // "alsa_input.CARD.PROFILE"
    const char *name = object_text(node, PW_KEY_NODE_NAME);
    if (!card[0] && strchr(name, '.') != strrchr(name, '.') && strstr(name, "alsa_input.") == name)
        snprintf(card, PORT_NAME_SIZE, "%.*s", (int)(strrchr(name, '.') - name), name);
}

static enum device_class classify_node(const struct object *node, const struct foreign_port *entry)
{
    static const char *const keys[] = {PW_KEY_DEVICE_BUS,  PW_KEY_DEVICE_FORM_FACTOR,
                                       PW_KEY_DEVICE_API,  "alsa.driver_name",
                                       PW_KEY_MEDIA_CLASS, PW_KEY_APP_ID};
    const struct object *device = object_follow(node, PW_KEY_DEVICE_ID);
    char words[WORDS_SIZE] = "";
    add_names(words, entry);
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        add_words(words, object_text(node, keys[i]));
        add_words(words, object_text(device, keys[i]));
    }
    return device_classify(words);
}

// The JACK layer tells namesakes apart by "-ID", and WirePlumber by ".2".
static void note_plain_names(const struct object *node, const char *port_name,
                             struct foreign_port *entry)
{
    char name[PORT_NAME_SIZE], number[16];
    const char *full = entry->texts[TEXT_NAME];
    snprintf(number, sizeof number, "-%u:", node->id);
    const char *end = strstr(full, number) ? strstr(full, number) : strrchr(full, ':');
    snprintf(name, sizeof name, "%.*s:%s", end ? (int)(end - full) : 0, full, port_name);
    foreign_port_set(entry, TEXT_PLAIN_NAME, name);

    const char *node_name = object_text(node, PW_KEY_NODE_NAME), *dot = strrchr(node_name, '.');
    const bool numbered = dot && dot[1] && !dot[1 + strspn(dot + 1, "0123456789")];
    snprintf(name, sizeof name, "%.*s:%s",
             (int)(numbered ? (size_t)(dot - node_name) : strlen(node_name)), node_name, port_name);
    foreign_port_set(entry, TEXT_PLAIN_LINK_NAME, name);
}

static bool is_virtual(const struct object *node)
{
    return spa_atob(object_text(node, PW_KEY_NODE_VIRTUAL)) ||
           strstr(object_text(node, PW_KEY_MEDIA_CLASS), "/Virtual");
}

// Such as FL, SR, FC, LFE, MONO or AUX3. The centre comes from both sides.
static void note_side(const char *channel, struct foreign_port *entry)
{
    const char *number = channel + strcspn(channel, "0123456789");
    const char *side = channel[0] ? strpbrk(channel + 1, "LR") : NULL;
    if (number[0] || spa_streq(channel, "MONO"))
        entry->aloud[strtoul(number, NULL, 10) % 2] = true;
    else if (side)
        entry->aloud[*side == 'R'] = true;
    else
        entry->aloud[0] = entry->aloud[1] = true;
}

static void describe_by_pipewire(const struct client *client, const struct object *port,
                                 const struct object *node, struct foreign_port *entry)
{
    const char *node_name = object_text(node, PW_KEY_NODE_NAME);
    const char *port_name = object_text(port, PW_KEY_PORT_NAME);
    const char *media_class = object_text(node, PW_KEY_MEDIA_CLASS);
    char text[PORT_NAME_SIZE];
    snprintf(text, sizeof text, "%s:%s", node_name, port_name);
    foreign_port_set(entry, TEXT_LINK_NAME, text);
    foreign_port_set(entry, TEXT_ALIAS_1, object_text(port, PW_KEY_OBJECT_PATH));
    foreign_port_set(entry, TEXT_ALIAS_2, object_text(port, PW_KEY_PORT_ALIAS));
    note_plain_names(node, port_name, entry);
    find_card(node, text);
    foreign_port_set(entry, TEXT_CARD, text);

    entry->node = node->id;
    entry->voice = !entry->gives && microphone_is_source(&client->microphone, node);
    entry->own = microphone_is_source(&client->microphone, node) ||
                 microphone_is_listener(&client->microphone, node);
    if (entry->gives && node->aloud)
        note_side(strchr(port_name, '_') ? strrchr(port_name, '_') + 1 : "", entry);
    // The parts of a split card have no physical ports, and the whole is there as an internal node.
    const bool physical = entry->device != DEVICE_NONE;
    const bool source = entry->gives && spa_strstartswith(media_class, "Audio/Source");
    const enum device_class device = (physical || source) && !strstr(media_class, "/Internal")
                                         ? classify_node(node, entry)
                                         : DEVICE_NONE;
    entry->device = physical || !is_virtual(node) ? device : DEVICE_NONE;
    entry->default_source = source && device != DEVICE_NONE && node_name[0] &&
                            spa_streq(node_name, client->registry->chosen_source);
}

static struct object *find_own_node(const struct client *client)
{
    const struct object *port;
    REGISTRY_FOR_EACH (port, client->registry, OBJECT_PORT)
        if (client_port_of(client, port) == client->ports[PORT_OUT])
            return object_follow(port, PW_KEY_NODE_ID);
    return NULL;
}

// A filter that follows the default source is fed by us as soon as the user makes ours the default.
static void note_loops(struct registry *registry, struct object *own,
                       const struct port_list *outputs, struct survey *survey)
{
    routing_spread(own, own);
    for (int i = 0; i < outputs->count; i++) {
        const struct foreign_port *output = survey_find(survey, outputs->names[i]);
        routing_spread(output ? registry_find(registry, output->node) : NULL, own);
    }
    for (struct foreign_port *port = survey->ports; port < survey->ports + survey->count; port++) {
        const struct object *node = registry_find(registry, port->node);
        port->loops = node && node->reached && is_virtual(node);
        if (port->loops)
            port->device = DEVICE_NONE;
    }
}

// The JACK layer tells too little: no node's name, no card and no bus.
static void ask_pipewire(const struct client *client, const struct port_list *outputs,
                         struct survey *survey)
{
    registry_lock(client->registry);
    registry_catch_up(client->registry);
    struct object *own = find_own_node(client);
    routing_find_loudspeakers(client->registry, own);
    const struct object *port;
    spa_list_for_each(port, &client->registry->objects, link)
    {
        const jack_port_t *same = client_port_of(client, port);
        const struct object *node = object_follow(port, PW_KEY_NODE_ID);
        for (size_t i = 0; same && node && i < survey->count; i++)
            if (strcmp(survey->ports[i].texts[TEXT_NAME], jack_port_name(same)) == 0)
                describe_by_pipewire(client, port, node, &survey->ports[i]);
    }
    note_loops(client->registry, own, outputs, survey);
    registry_unlock(client->registry);
}

struct survey *graph_survey(const struct client *client, const struct port_list *outputs)
{
    const char **names = jack_get_ports(client->jack, NULL, JACK_DEFAULT_AUDIO_TYPE, 0);
    size_t n_names = 0;
    while (names && names[n_names])
        n_names++;
    struct survey *survey = survey_create(n_names);
    for (size_t i = 0; survey && i < n_names; i++) {
        const jack_port_t *port = jack_port_by_name(client->jack, names[i]);
        struct foreign_port *entry = &survey->ports[survey->count];
        if (!port || jack_port_is_mine(client->jack, port))
            continue;
        foreign_port_set(entry, TEXT_NAME, names[i]);
        if (!entry->texts[TEXT_NAME])
            continue;
        describe_by_jack(client, port, entry);
        survey->count++;
    }
    jack_free(names);
    if (survey && client->registry)
        ask_pipewire(client, outputs, survey);
    return survey;
}
