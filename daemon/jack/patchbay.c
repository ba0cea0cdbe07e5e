#include "daemon/jack/patchbay.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static enum wiring_side side_of(enum own_port port)
{
    return port == PORT_OUT ? WIRING_OUTPUTS : WIRING_INPUTS;
}

// `change` is jack_connect or jack_disconnect.
static int patch(struct client *client, enum own_port own, const char *peer,
                 int (*change)(jack_client_t *, const char *, const char *))
{
    const char *own_name = jack_port_name(client->ports[own]);
    return own == PORT_OUT ? change(client->jack, own_name, peer)
                           : change(client->jack, peer, own_name);
}

static struct cable *find_cable(struct patchbay *bay, enum own_port own, const char *peer)
{
    for (int i = 0; i < bay->n_cables; i++)
        if (bay->cables[i].own == own && strcmp(bay->cables[i].peer, peer) == 0)
            return &bay->cables[i];
    return NULL;
}

static void add_cable(struct patchbay *bay, enum own_port own, const char *peer)
{
    if (!peer[0] || find_cable(bay, own, peer))
        return;
    struct cable *cable = &bay->cables[bay->n_cables++];
    *cable = (struct cable){.own = own};
    snprintf(cable->peer, sizeof cable->peer, "%s", peer);
}

// Counts the connections of our port that are none of the bay's, and breaks them if asked to.
static int visit_strangers(struct patchbay *bay, struct client *client, enum own_port own,
                           bool unplug)
{
    int count = 0;
    json_t *peers = graph_peers(client, own);
    for (size_t i = 0; i < json_array_size(peers); i++) {
        const char *peer = json_string_value(json_array_get(peers, i));
        if (find_cable(bay, own, peer))
            continue;
        count++;
        if (unplug)
            patch(client, own, peer, jack_disconnect);
    }
    json_decref(peers);
    return count;
}

// A port can go and come back between two updates, and only JACK's notice tells.
static void forget_new_ports(struct patchbay *bay, struct client *client)
{
    const bool all = atomic_exchange(&client->new_ports_overflowed, false);
    for (int i = 0; i < bay->n_cables && all; i++)
        bay->cables[i].plugged = false;
    for (jack_port_id_t id; gj_ring_read(&client->new_ports, &id, 1);) {
        const jack_port_t *port = jack_port_by_id(client->jack, id);
        for (int i = 0; i < bay->n_cables && port; i++)
            if (jack_port_by_name(client->jack, bay->cables[i].peer) == port)
                bay->cables[i].plugged = false;
    }
}

static void plan(struct patchbay *next, struct patchbay *bay, struct client *client,
                 const struct patch_request *request)
{
    const struct port_list *inputs = &request->wiring.sides[WIRING_INPUTS];
    const struct port_list *outputs = &request->wiring.sides[WIRING_OUTPUTS];
    if (inputs->count == 0 && request->choose_inputs) {
        const bool wired_by_hand =
            !request->picked[WIRING_INPUTS] && (visit_strangers(bay, client, PORT_IN_1, false) ||
                                                visit_strangers(bay, client, PORT_IN_2, false));
        if (wired_by_hand)
            next->chosen_inputs = bay->chosen_inputs;
        else
            graph_choose_inputs(client, &next->chosen_inputs);
        inputs = &next->chosen_inputs;
    }
    for (int i = 0; i < inputs->count; i++)
        add_cable(next, PORT_IN_1 + i, inputs->names[i]);
    for (int i = 0; i < outputs->count; i++)
        add_cable(next, PORT_OUT, outputs->names[i]);
}

static bool plug(struct cable *cable, struct client *client)
{
    const jack_port_t *port = graph_find(client, side_of(cable->own), cable->peer);
    if (!port) {
        cable->plugged = false;
        return true;
    }
    if (!cable->plugged) {
        const char *name = jack_port_name(port);
        const int result = jack_port_connected_to(client->ports[cable->own], name)
                               ? 0
                               : patch(client, cable->own, name, jack_connect);
        cable->plugged = result == 0 || result == EEXIST;
    }
    return cable->plugged;
}

bool patchbay_update(struct patchbay *bay, struct client *client,
                     const struct patch_request *request)
{
    struct patchbay next = {0};
    forget_new_ports(bay, client);
    plan(&next, bay, client, request);
    for (const struct cable *old = bay->cables; old < bay->cables + bay->n_cables; old++) {
        struct cable *kept = find_cable(&next, old->own, old->peer);
        if (kept)
            kept->plugged = old->plugged && !request->picked[side_of(old->own)];
        else if (old->plugged)
            patch(client, old->own, old->peer, jack_disconnect);
    }
    *bay = next;

    for (enum own_port own = PORT_IN_1; own <= PORT_OUT; own++)
        if (request->picked[side_of(own)])
            visit_strangers(bay, client, own, true);
    bool settled = true;
    for (int i = 0; i < bay->n_cables; i++)
        settled &= plug(&bay->cables[i], client);
    return settled;
}
