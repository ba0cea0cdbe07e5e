#include "daemon/jack/links.h"

#include "daemon/jack/graph.h"

#include <errno.h>

static const jack_port_t *end_of(const struct client *client, const struct object *link,
                                 bool giving)
{
    const struct object *port =
        object_follow(link, giving ? PW_KEY_LINK_OUTPUT_PORT : PW_KEY_LINK_INPUT_PORT);
    return port ? client_port_of(client, port) : NULL;
}

// NULL if the link is not our port's.
static const char *peer_by(const struct client *client, const struct object *link,
                           enum own_port own)
{
    if (end_of(client, link, own_port_gives(own)) != client->ports[own])
        return NULL;
    const jack_port_t *peer = end_of(client, link, !own_port_gives(own));
    return peer ? jack_port_name(peer) : NULL;
}

json_t *link_peers(const struct client *client, enum own_port own)
{
    if (!client->registry)
        return graph_peers(client, client->ports[own]);
    json_t *peers = json_array();
    registry_lock(client->registry);
    const struct object *link;
    REGISTRY_FOR_EACH (link, client->registry, OBJECT_LINK) {
        const char *peer = peer_by(client, link, own);
        if (peer)
            json_array_append_new(peers, json_string(peer));
    }
    registry_unlock(client->registry);
    return peers;
}

bool link_exists(const struct client *client, enum own_port own, const char *peer)
{
    bool found = false;
    json_t *peers = link_peers(client, own);
    for (size_t i = 0; i < json_array_size(peers); i++)
        found |= spa_streq(json_string_value(json_array_get(peers, i)), peer);
    json_decref(peers);
    return found;
}

// `change` is jack_connect or jack_disconnect.
static int patch(const struct client *client, enum own_port own, const char *peer,
                 int (*change)(jack_client_t *, const char *, const char *))
{
    const char *own_name = jack_port_name(client->ports[own]);
    return own_port_gives(own) ? change(client->jack, own_name, peer)
                               : change(client->jack, peer, own_name);
}

bool link_make(const struct client *client, enum own_port own, const char *peer)
{
    const int result = patch(client, own, peer, jack_connect);
    if (client->registry) {
        registry_lock(client->registry);
        registry_catch_up(client->registry);
        registry_unlock(client->registry);
    }
    return result == 0 || result == EEXIST;
}

void link_break(const struct client *client, enum own_port own, const char *peer)
{
    struct registry *registry = client->registry;
    if (!registry) {
        patch(client, own, peer, jack_disconnect);
        return;
    }
    registry_lock(registry);
    const struct object *link;
    REGISTRY_FOR_EACH (link, registry, OBJECT_LINK)
        if (spa_streq(peer_by(client, link, own), peer))
            pw_registry_destroy(registry->proxy, link->id);
    registry_catch_up(registry);
    registry_unlock(registry);
}
