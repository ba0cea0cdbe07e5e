#include "protocol/osc/osc_output.h"

#include "protocol/control/text.h"
#include "protocol/osc/osc_packet.h"
#include "protocol/osc/osc_pattern.h"

#include <stdio.h>
#include <string.h>

#define USUAL_METERS "{mse,bands}"

struct encoded {
    unsigned char bytes[GJ_OSC_MAX_PACKET_BYTES];
    size_t size; // 0 if there is nothing to send
};

// Takes over `arguments`, which may be NULL.
static void encode(struct encoded *encoded, const char *address, json_t *arguments)
{
    encoded->size = arguments ? gj_osc_encode(encoded->bytes, address, arguments) : 0;
    json_decref(arguments);
}

static void encode_node(struct encoded *encoded, const struct gj_osc_output *output,
                        const struct gj_osc_node *node)
{
    struct gj_error ignored;
    encode(encoded, node->address, gj_osc_space_read(output->space, node, &ignored));
}

static void send_to(const struct gj_osc_output *output, const struct gj_osc_peer *peer,
                    const struct encoded *encoded)
{
    if (encoded->size)
        output->transport.send(output->transport.context, peer, encoded->bytes, encoded->size);
}

static bool same_host(const struct gj_osc_peer *a, const struct gj_osc_peer *b)
{
    return memcmp(a->host, b->host, sizeof a->host) == 0;
}

void gj_osc_answer(struct gj_osc_output *output, const struct gj_osc_peer *sender,
                   const char *address, json_t *arguments)
{
    struct encoded encoded;
    encode(&encoded, address, arguments);
    send_to(output, sender, &encoded);
    for (int i = 0; i < output->n_subscribers; i++) {
        const struct gj_osc_subscriber *subscriber = &output->subscribers[i];
        if (subscriber->named_its_port && same_host(&subscriber->peer, sender) &&
            subscriber->peer.port != sender->port)
            send_to(output, &subscriber->peer, &encoded);
    }
}

struct address {
    char text[GJ_OSC_ADDRESS_SIZE];
};

static struct address address_of(const struct gj_osc_output *output, const char *name)
{
    struct address address;
    snprintf(address.text, sizeof address.text, "%s/%s", output->space->root, name);
    return address;
}

void gj_osc_refuse(struct gj_osc_output *output, const struct gj_osc_peer *sender,
                   const char *address, const char *reason)
{
    gj_osc_answer(output, sender, address_of(output, "error").text,
                  json_pack("[oo]", gj_text_to_json(address), gj_text_to_json(reason)));
}

static void send_values(const struct gj_osc_output *output, gj_parameter_set set,
                        const struct gj_osc_subscriber *subscribers, int n_subscribers)
{
    for (size_t i = 0; i < output->space->n_nodes && n_subscribers > 0; i++) {
        const struct gj_osc_node *node = &output->space->nodes[i];
        if (node->kind >= GJ_OSC_METER || !(set & gj_parameter_bit(node->parameter)))
            continue;
        struct encoded encoded;
        encode_node(&encoded, output, node);
        for (int n = 0; n < n_subscribers; n++)
            send_to(output, &subscribers[n].peer, &encoded);
    }
}

void gj_osc_publish_changes(struct gj_osc_output *output, gj_parameter_set changed)
{
    send_values(output, changed, output->subscribers, output->n_subscribers);
}

// FNV-1a.
static uint64_t hash_of(const struct encoded *encoded)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < encoded->size; i++)
        hash = (hash ^ encoded->bytes[i]) * 0x100000001b3;
    return hash;
}

// `newcomer`, if there is one, gets it in any case.
static void publish_state(struct gj_osc_output *output, size_t place,
                          const struct gj_osc_subscriber *newcomer)
{
    struct encoded encoded;
    encode_node(&encoded, output, &output->space->nodes[place]);
    const uint64_t hash = hash_of(&encoded);
    for (int n = 0; n < output->n_subscribers; n++)
        if (hash != output->told[place] || &output->subscribers[n] == newcomer)
            send_to(output, &output->subscribers[n].peer, &encoded);
    output->told[place] = hash;
}

static void publish_states(struct gj_osc_output *output, const struct gj_osc_subscriber *newcomer)
{
    for (size_t i = 0; i < output->space->n_nodes && output->n_subscribers > 0; i++)
        if (gj_osc_is_state(&output->space->nodes[i]))
            publish_state(output, i, newcomer);
}

void gj_osc_publish_states(struct gj_osc_output *output)
{
    publish_states(output, NULL);
}

static unsigned meter_bit(const struct gj_osc_node *node)
{
    return node->meter ? 1U << (node->meter - gj_meter_table) : 0;
}

void gj_osc_publish_meters(struct gj_osc_output *output)
{
    unsigned wanted = 0;
    for (int n = 0; n < output->n_subscribers; n++)
        wanted |= output->subscribers[n].meters;
    for (size_t i = 0; i < output->space->n_nodes && output->n_subscribers > 0; i++) {
        const struct gj_osc_node *node = &output->space->nodes[i];
        if (node->kind == GJ_OSC_TALKING)
            publish_state(output, i, NULL);
        if (!(wanted & meter_bit(node)))
            continue;
        struct encoded encoded;
        encode_node(&encoded, output, node);
        for (int n = 0; n < output->n_subscribers; n++)
            if (output->subscribers[n].meters & meter_bit(node))
                send_to(output, &output->subscribers[n].peer, &encoded);
    }
}

static unsigned choose_meters(const struct gj_osc_space *space, const char *pattern)
{
    unsigned meters = 0;
    for (size_t i = 0; i < space->n_nodes; i++) {
        const struct gj_osc_node *node = &space->nodes[i];
        if (node->meter && gj_osc_pattern_matches(pattern, strrchr(node->address, '/') + 1))
            meters |= meter_bit(node);
    }
    return meters;
}

static struct gj_osc_peer destination(const struct gj_osc_peer *sender, int port)
{
    struct gj_osc_peer peer = *sender;
    peer.port = port ? port : sender->port;
    return peer;
}

// The place past the last subscriber if there is none.
static int find(const struct gj_osc_output *output, const struct gj_osc_peer *peer)
{
    int n = 0;
    while (n < output->n_subscribers && !(same_host(&output->subscribers[n].peer, peer) &&
                                          output->subscribers[n].peer.port == peer->port))
        n++;
    return n;
}

static double now_s(const struct gj_osc_output *output)
{
    return output->space->control->observer.now_s();
}

bool gj_osc_subscribe(struct gj_osc_output *output, const struct gj_osc_peer *sender, int port,
                      const char *meters, struct gj_error *error)
{
    const struct gj_osc_peer peer = destination(sender, port);
    const int n = find(output, &peer);
    if (n == GJ_OSC_MAX_SUBSCRIBERS)
        return gj_fail(error, "there are %d subscribers already", GJ_OSC_MAX_SUBSCRIBERS);
    if (meters && strlen(meters) > GJ_OSC_MAX_ADDRESS)
        return gj_fail(error, "a pattern may have %d bytes", GJ_OSC_MAX_ADDRESS);
    const unsigned chosen = choose_meters(output->space, meters ? meters : USUAL_METERS);
    if (meters && !chosen && *meters)
        return gj_fail(error, "the pattern matches no meter");

    output->subscribers[n] = (struct gj_osc_subscriber){
        .peer = peer,
        .named_its_port = peer.port != sender->port,
        .meters = chosen,
        .expires_s = now_s(output) + GJ_OSC_LEASE_S,
    };
    struct encoded encoded;
    encode(&encoded, address_of(output, "subscribed").text, json_pack("[i]", GJ_OSC_LEASE_S));
    send_to(output, &peer, &encoded);
    if (n == output->n_subscribers) {
        output->n_subscribers++;
        send_values(output, GJ_ALL_PARAMETERS, &output->subscribers[n], 1);
        publish_states(output, &output->subscribers[n]);
    }
    return true;
}

static void drop(struct gj_osc_output *output, int n)
{
    output->subscribers[n] = output->subscribers[--output->n_subscribers];
}

void gj_osc_unsubscribe(struct gj_osc_output *output, const struct gj_osc_peer *sender, int port)
{
    const struct gj_osc_peer peer = destination(sender, port);
    const int n = find(output, &peer);
    if (n < output->n_subscribers)
        drop(output, n);
}

void gj_osc_end_expired_leases(struct gj_osc_output *output)
{
    for (int n = output->n_subscribers - 1; n >= 0; n--)
        if (output->subscribers[n].expires_s <= now_s(output))
            drop(output, n);
}
