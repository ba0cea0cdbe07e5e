#include "tests/protocol/osc_sender.h"

struct fake_provider *provider;
struct gj_osc_peer sender;

int open_provider(void **state)
{
    (void)state;
    provider = fake_provider_create();
    sender = (struct gj_osc_peer){.port = 5000};
    return 0;
}

int close_provider(void **state)
{
    fake_provider_destroy(provider);
    return release_json(state);
}

struct packet message(const char *address, const char *arguments)
{
    struct packet packet;
    packet.size = gj_osc_encode(packet.bytes, address, json(arguments));
    return packet;
}

json_t *sent(void)
{
    json_t *notes = keep_json(json_copy(provider->osc_sent));
    json_array_clear(provider->osc_sent);
    return notes;
}

json_t *deliver(struct packet packet)
{
    gj_osc_receive(&provider->osc, &sender, packet.bytes, packet.size);
    return sent();
}

json_t *tell(const char *address, const char *arguments)
{
    return deliver(message(address, arguments));
}

const char *reason(const json_t *notes)
{
    const json_t *note = json_array_get(notes, 0);
    assert_json(json_array_get(note, 1), "'/gjbeam/error'");
    return json_string_value(json_array_get(note, 3));
}

json_t *current(void)
{
    return keep_json(gj_values_current(&provider->control.values, provider->rate));
}
