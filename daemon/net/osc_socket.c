#include "daemon/net/osc_socket.h"

#include "daemon/net/access.h"
#include "protocol/osc/osc_packet.h"

#include <stdio.h>
#include <string.h>
#include <syslog.h>

#define STRANGER_LOG_INTERVAL_S 600.0
#define PACE_S 0.001

enum { MAX_PACKETS_AT_ONCE = 64, DENSE_READS = 8 };

_Static_assert(sizeof(union net_address) <= sizeof((struct gj_osc_peer){0}.host), "no room");

static struct gj_osc_peer peer_of(union net_address address)
{
    struct gj_osc_peer peer = {.port = net_address_port(&address)};
    net_address_set_port(&address, 0);
    memcpy(peer.host, &address, net_address_size(&address));
    return peer;
}

static union net_address address_of(const struct gj_osc_peer *peer)
{
    union net_address address;
    memcpy(&address, peer->host, sizeof address);
    net_address_set_port(&address, peer->port);
    return address;
}

// A packet that does not fit in the socket's buffer is lost, as it might be on its way.
static void send_packet(void *context, const struct gj_osc_peer *peer, const void *bytes,
                        size_t size)
{
    struct osc_socket *udp = context;
    const union net_address address = address_of(peer);
    udp->answered = true;
    if (udp->listener.watch)
        sendto(udp->listener.fd, bytes, size, 0, &address.any, net_address_size(&address));
}

static void report_stranger(struct osc_socket *udp, const union net_address *sender)
{
    if (loop_now_s() < udp->quiet_until_s)
        return;
    udp->quiet_until_s = loop_now_s() + STRANGER_LOG_INTERVAL_S;
    char address[NET_ADDRESS_TEXT_SIZE], text[sizeof address + 80];
    net_address_format(sender, address);
    snprintf(text, sizeof text, "ignoring OSC from %s; --osc-allow SUBNET would let it in",
             address);
    udp->log(LOG_NOTICE, text);
}

// Someone has subscribed the daemon to itself.
static bool is_own_echo(const struct osc_socket *udp, const union net_address *sender)
{
    const union net_address *own = &udp->listener.address;
    return net_address_port(sender) == net_address_port(own) && net_address_is_local(sender);
}

// Returns how many.
static int read_packets(struct osc_socket *udp)
{
    for (int i = 0; i < MAX_PACKETS_AT_ONCE; i++) {
        // One byte more than is allowed, to tell a packet that is too long.
        unsigned char bytes[GJ_OSC_MAX_PACKET_BYTES + 1];
        union net_address sender = {0};
        socklen_t sender_size = sizeof sender;
        const ssize_t size =
            recvfrom(udp->listener.fd, bytes, sizeof bytes, 0, &sender.any, &sender_size);
        if (size < 0)
            return i;
        const struct gj_osc_peer peer = peer_of(sender);
        if (!access_allows_osc(udp->options, &sender))
            report_stranger(udp, &sender);
        else if (!is_own_echo(udp, &sender))
            gj_osc_receive(&udp->osc, &peer, bytes, size);
    }
    return MAX_PACKETS_AT_ONCE;
}

// A sender that waits for answers is never paced, and nor is one that the pace cannot keep up with.
static void receive_packets(void *context)
{
    struct osc_socket *udp = context;
    udp->answered = false;
    const int n_packets = udp->listener.watch ? read_packets(udp) : 0;
    const double now_s = loop_now_s();
    const bool was_paced = udp->n_dense_reads == DENSE_READS;
    const bool dense = n_packets > 0 && n_packets < MAX_PACKETS_AT_ONCE && !udp->answered &&
                       (was_paced || now_s - udp->last_read_s < PACE_S);
    udp->last_read_s = now_s;
    udp->n_dense_reads = dense ? udp->n_dense_reads + !was_paced : 0;

    const bool paced = udp->n_dense_reads == DENSE_READS;
    loop_timer_set(udp->pace, paced ? PACE_S : 0);
    if (paced != was_paced && udp->listener.watch)
        loop_watch_pause(udp->listener.watch, paced);
}

bool osc_socket_start(struct osc_socket *udp, struct loop *loop)
{
    udp->pace = loop_timer(loop, receive_packets, udp);
    return udp->pace != NULL;
}

void osc_socket_stop(struct osc_socket *udp)
{
    loop_cancel(udp->pace);
}

void osc_socket_init(struct osc_socket *udp, struct gj_control *control,
                     const struct server_options *options,
                     void (*log)(int priority, const char *text))
{
    *udp = (struct osc_socket){
        .listener = {.type = SOCK_DGRAM, .on_readable = receive_packets, .context = udp},
        .options = options,
        .log = log,
    };
    gj_osc_init(&udp->osc, control, &(struct gj_osc_transport){send_packet, udp});
    osc_socket_review_options(udp);
}

void osc_socket_review_options(struct osc_socket *udp)
{
    gj_osc_space_set_root(&udp->osc.space, udp->options->osc_prefix);
    struct gj_osc_output *output = &udp->osc.output;
    for (int n = output->n_subscribers - 1; n >= 0; n--) {
        const struct gj_osc_peer peer = output->subscribers[n].peer;
        const union net_address address = address_of(&peer);
        if (!access_allows_osc(udp->options, &address))
            gj_osc_unsubscribe(output, &peer, 0);
    }
}
