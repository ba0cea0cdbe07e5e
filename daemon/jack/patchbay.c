#include "daemon/jack/patchbay.h"

#include "daemon/jack/links.h"
#include "dsp/base/clock.h"

#include <stdio.h>
#include <string.h>

// PipeWire agrees to a link before it has made it, and may yet drop it.
static const double proving_s = 0.2;

static struct cable *find_cable(struct patchbay *bay, enum own_port own, const char *peer)
{
    for (int i = 0; i < bay->n_cables; i++)
        if (bay->cables[i].own == own && strcmp(bay->cables[i].peer, peer) == 0)
            return &bay->cables[i];
    return NULL;
}

// Only the voice may go to the daemon's own microphone, and nothing come from it.
static void add_cable(struct patchbay *bay, enum own_port own, const struct foreign_port *peer)
{
    if (!peer || peer->gives == own_port_gives(own) || (peer->own && !peer->voice) ||
        bay->n_cables == MAX_CABLES || find_cable(bay, own, peer->texts[TEXT_NAME]))
        return;
    struct cable *cable = &bay->cables[bay->n_cables++];
    *cable = (struct cable){.own = own};
    snprintf(cable->peer, sizeof cable->peer, "%s", peer->texts[TEXT_NAME]);
}

// Counts the connections of our port that are none of the bay's, and breaks them if asked to.
static int visit_strangers(struct patchbay *bay, struct client *client, enum own_port own,
                           bool unplug)
{
    int count = 0;
    json_t *peers = link_peers(client, own);
    for (size_t i = 0; i < json_array_size(peers); i++) {
        const char *peer = json_string_value(json_array_get(peers, i));
        if (find_cable(bay, own, peer))
            continue;
        count++;
        if (unplug)
            link_break(client, own, peer);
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

// What goes into making the next set of cables.
struct planning {
    struct patchbay *next, *last;
    struct client *client;
    const struct survey *survey;
    const struct patch_request *request;
};

static bool are_inputs_wired_by_hand(const struct planning *plan)
{
    for (int i = 0; i < plan->client->n_inputs; i++)
        if (!plan->request->picks.ports[input_port(i)] &&
            visit_strangers(plan->last, plan->client, input_port(i), false))
            return true;
    return false;
}

static bool are_all_away(const struct port_list *names, const struct survey *survey)
{
    for (int i = 0; i < names->count; i++)
        if (survey_find(survey, names->names[i]))
            return false;
    return port_list_names_any(names);
}

static void plan_inputs(const struct planning *plan)
{
    const struct patch_request *request = plan->request;
    const struct port_list *inputs = &request->wiring.sides[WIRING_INPUTS];
    const bool automatic =
        request->choose_inputs &&
        (inputs->count == 0 || (request->wiring.fallback && are_all_away(inputs, plan->survey)));
    struct choice *choice = &plan->next->choice;
    if (!automatic || request->picks.ports[PORT_IN_1]) {
        choice->inputs.count = 0;
        if (!choice->by_user)
            choice->favourite.count = 0;
    }
    choice_follow_desktop(choice, plan->survey);
    const bool by_hand = are_inputs_wired_by_hand(plan);
    if (automatic && !by_hand)
        choice_update(choice, plan->survey, jack_get_client_name(plan->client->jack), gj_now_s());
    struct layout *layout = &plan->next->layout;
    *layout = automatic ? layout_of_chosen(&request->wiring, plan->survey, &choice->inputs, by_hand)
                        : layout_of_picked(&request->wiring, plan->survey);
    for (int i = 0; i < layout->inputs.count; i++)
        add_cable(plan->next, input_port(i), survey_find(plan->survey, layout->inputs.names[i]));
}

static void plan_outputs(const struct planning *plan)
{
    const struct port_list *outputs = &plan->request->wiring.sides[WIRING_OUTPUTS];
    const int n_cables = plan->next->n_cables;
    for (size_t i = 0; i < plan->survey->count; i++)
        if (plan->survey->ports[i].voice)
            add_cable(plan->next, PORT_OUT, &plan->survey->ports[i]);
    plan->next->has_microphone = plan->next->n_cables > n_cables;
    for (int i = 0; i < outputs->count; i++)
        add_cable(plan->next, PORT_OUT, survey_find(plan->survey, outputs->names[i]));
}

// jackd has no monitor ports, so a loudspeaker's own port stands for all that feeds it.
static void plan_speaker(const struct planning *plan, enum own_port own,
                         const struct foreign_port *port)
{
    if (!port || port->gives) {
        add_cable(plan->next, own, port);
        return;
    }
    json_t *feeds =
        graph_peers(plan->client, jack_port_by_name(plan->client->jack, port->texts[TEXT_NAME]));
    for (size_t i = 0; i < json_array_size(feeds); i++)
        add_cable(plan->next, own,
                  survey_find(plan->survey, json_string_value(json_array_get(feeds, i))));
    plan->next->feed_is_own |=
        json_array_size(feeds) == 1 && link_exists(plan->client, PORT_OUT, port->texts[TEXT_NAME]);
    json_decref(feeds);
}

static void plan_speakers(const struct planning *plan)
{
    const struct port_list *speakers = &plan->request->wiring.sides[WIRING_SPEAKERS];
    for (int i = 0; i < speakers->count; i++)
        plan_speaker(plan, PORT_SPEAKER_1 + i, survey_find(plan->survey, speakers->names[i]));
    if (speakers->count > 0 || !plan->request->wiring.microphone)
        return;
    for (size_t i = 0; i < plan->survey->count; i++)
        for (int side = 0; side < 2; side++)
            if (plan->survey->ports[i].aloud[side])
                add_cable(plan->next, PORT_SPEAKER_1 + side, &plan->survey->ports[i]);
}

static void switch_outputs(struct patchbay *bay, struct client *client, const struct survey *survey,
                           const struct port_list *outputs)
{
    for (int i = 0; i < outputs->count; i++) {
        const struct foreign_port *port = survey_find(survey, outputs->names[i]);
        struct cable *cable = port ? find_cable(bay, PORT_OUT, port->texts[TEXT_NAME]) : NULL;
        if (cable)
            cable->plugged = false;
        else if (port)
            link_break(client, PORT_OUT, port->texts[TEXT_NAME]);
    }
}

static void heed_mute(struct client *client, const struct survey *survey, const char *name)
{
    const struct foreign_port *port = survey_find(survey, name);
    if (!client->registry || !port || !port->node)
        return;
    registry_lock(client->registry);
    microphone_heed_mute(registry_find(client->registry, port->node));
    registry_unlock(client->registry);
}

// Of the virtual sources that get the voice, or are about to.
static void heed_mutes(const struct patchbay *bay, struct client *client,
                       const struct survey *survey)
{
    for (int i = 0; i < bay->n_cables; i++)
        if (bay->cables[i].own == PORT_OUT)
            heed_mute(client, survey, bay->cables[i].peer);
    json_t *peers = link_peers(client, PORT_OUT);
    for (size_t i = 0; i < json_array_size(peers); i++)
        heed_mute(client, survey, json_string_value(json_array_get(peers, i)));
    json_decref(peers);
}

static bool plug(struct cable *cable, struct client *client)
{
    const bool connected = link_exists(client, cable->own, cable->peer);
    if (cable->plugged && !cable->proven && gj_now_s() - cable->plugged_s > proving_s)
        cable->plugged = cable->proven = connected;
    if (!cable->plugged) {
        cable->plugged = connected || link_make(client, cable->own, cable->peer);
        cable->plugged_s = gj_now_s();
        cable->proven = !client->under_pipewire;
    }
    return cable->plugged && cable->proven;
}

bool patchbay_update(struct patchbay *bay, struct client *client, const struct survey *survey,
                     const struct patch_request *request)
{
    struct patchbay next = {.choice = bay->choice};
    const struct planning plan = {&next, bay, client, survey, request};
    forget_new_ports(bay, client);
    plan_inputs(&plan);
    plan_outputs(&plan);
    if (!request->feed_paused)
        plan_speakers(&plan);
    for (const struct cable *old = bay->cables; old < bay->cables + bay->n_cables; old++) {
        struct cable *kept = find_cable(&next, old->own, old->peer);
        if (kept && !request->picks.ports[old->own])
            *kept = *old;
        // Plugged or not: the notice of a new port may come after it was connected.
        else if (!kept && (int)old->own < count_own_ports(client->n_inputs))
            link_break(client, old->own, old->peer);
    }
    *bay = next;

    client_set_inputs(client, bay->layout.n_ports);
    const int n_ports = count_own_ports(client->n_inputs);
    for (int own = 0; own < n_ports; own++)
        if (request->picks.ports[own])
            visit_strangers(bay, client, own, true);
    switch_outputs(bay, client, survey, &request->picks.outputs);
    heed_mutes(bay, client, survey);
    bool settled = true;
    for (int i = 0; i < bay->n_cables; i++)
        settled &= (int)bay->cables[i].own < n_ports && plug(&bay->cables[i], client);
    return settled;
}
