#include "daemon/jack/errand.h"

#include "daemon/jack/links.h"

#include <stdio.h>

void errand_open(struct job *job)
{
    struct errand *errand = (struct errand *)job;
    struct client *client = errand->client;
    if (client->jack)
        client_close(client);
    errand->bay.n_cables = 0;
    errand->succeeded =
        client_open(client, errand->name, errand->microphone, &errand->seen.absence);
    if (errand->succeeded)
        snprintf(errand->seen.client_name, PORT_NAME_SIZE, "%s",
                 jack_get_client_name(client->jack));
}

void errand_close(struct job *job)
{
    client_close(((struct errand *)job)->client);
}

// By a connection of its own: the client may be closed, or be jackd's.
void errand_withdraw(struct job *job)
{
    struct registry *registry = registry_open(NULL, NULL, &(struct gj_error){0});
    if (!registry)
        return;
    registry_lock(registry);
    microphone_withdraw(registry, ((struct errand *)job)->name);
    registry_unlock(registry);
    registry_close(registry);
}

static bool arrange_microphone(struct errand *errand, struct client *client)
{
    registry_lock(client->registry);
    const bool intact =
        microphone_arrange(&client->microphone, client->registry, errand->name, errand->listening);
    errand->seen.microphone_in_use = microphone_is_in_use(&client->microphone, client->registry);
    registry_unlock(client->registry);
    return intact;
}

// The virtual microphone is not the user's wiring, and is told of apart.
static void look_at_peers(struct backend_view *seen, struct client *client)
{
    for (int own = 0; own < count_own_ports(client->n_inputs); own++) {
        json_t *peers = seen->peers[own] = link_peers(client, own);
        for (size_t i = json_array_size(peers); i-- > 0;) {
            const struct foreign_port *peer =
                survey_find(seen->survey, json_string_value(json_array_get(peers, i)));
            if (own == PORT_OUT && peer && peer->voice)
                json_array_remove(peers, i);
        }
    }
    for (int i = 0; i < 2; i++)
        client->speaker_fed[i] = json_array_size(seen->peers[PORT_SPEAKER_1 + i]) > 0;
}

void errand_update(struct job *job)
{
    struct errand *errand = (struct errand *)job;
    struct client *client = errand->client;
    struct backend_view *seen = &errand->seen;
    *seen = (struct backend_view){0};
    if (!client_is_alive(client))
        return;
    const bool intact = !errand->microphone || arrange_microphone(errand, client);
    seen->survey = graph_survey(client, &errand->request.wiring.sides[WIRING_OUTPUTS]);
    if (seen->survey)
        layout_favour_arrays(&errand->request.wiring, seen->survey);
    errand->succeeded = seen->survey &&
                        patchbay_update(&errand->bay, client, seen->survey, &errand->request) &&
                        intact;
    client_update_latency(client);
    look_at_peers(seen, client);
    const struct layout *layout = &errand->bay.layout;
    client->one_microphone = seen->one_microphone =
        !layout->geometry.count && !port_list_name(&layout->inputs, 1)[0] &&
        json_array_size(seen->peers[PORT_IN_1]) > 0 && json_array_size(seen->peers[PORT_IN_2]) == 0;
}
