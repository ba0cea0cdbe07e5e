#include "daemon/net/site.h"

#include "daemon/net/access.h"
#include "daemon/net/http.h"
#include "daemon/net/http_response.h"
#include "daemon/net/websocket.h"

#include <netinet/tcp.h>
#include <stdlib.h>
#include <unistd.h>

#define READER_PATIENCE_S 1.0

enum {
    MAX_STRANGERS = 128,
    MAX_STRANGERS_OF_ONE_HOST = 48,
    MAX_ACCEPTS_AT_ONCE = 16,
    // Keeps the backlog of a slow client here, where only the newest meters wait, and out of the
    // kernel.
    MAX_UNSENT_BYTES = 16384,
    MAX_WRITE_BYTES = 65536,
    PING_AFTER_S = 15,
    HANG_UP_AFTER_S = 30,
};

static void forget(struct site_client *client)
{
    lws_set_opaque_user_data(client->wsi, NULL);
    http_response_end(client);
    websocket_forget(client);
    TAILQ_REMOVE(&client->site->clients, client, link);
    free(client);
}

static int serve(struct site_client *client, enum lws_callback_reasons reason, const void *in,
                 size_t size)
{
    switch (reason) {
    case LWS_CALLBACK_HTTP:
        return http_on_request(client, in);
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        return http_on_upgrade(client, in);
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return http_on_writable(client);
    case LWS_CALLBACK_ESTABLISHED:
        return websocket_on_open(client);
    case LWS_CALLBACK_RECEIVE:
        return websocket_on_receive(client, in, size);
    case LWS_CALLBACK_SERVER_WRITEABLE:
        return websocket_on_writable(client);
    default: // the timer
        return client->websocket ? websocket_on_timer(client) : 0;
    }
}

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in,
                    size_t size)
{
    struct site_client *client;
    switch (reason) {
    case LWS_CALLBACK_OPENSSL_LOAD_EXTRA_SERVER_VERIFY_CERTS:
        ((struct site *)lws_vhost_user(in))->tls = user;
        return 0;
    case LWS_CALLBACK_WSI_DESTROY:
        client = lws_get_opaque_user_data(wsi);
        if (client)
            forget(client);
        return 0;
    case LWS_CALLBACK_HTTP:
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
    case LWS_CALLBACK_HTTP_WRITEABLE:
    case LWS_CALLBACK_ESTABLISHED:
    case LWS_CALLBACK_RECEIVE:
    case LWS_CALLBACK_SERVER_WRITEABLE:
    case LWS_CALLBACK_TIMER:
        client = lws_get_opaque_user_data(wsi);
        return client && !client->dropped ? serve(client, reason, in, size) : -1;
    default:
        return 0;
    }
}

bool site_open(struct site *site, struct loop *loop, struct gj_error *error)
{
    // The only protocol, so that a client can name no other to get past the checks.
    static const struct lws_protocols protocols[] = {
        {.name = "gjbeam", .callback = on_event, .tx_packet_size = MAX_WRITE_BYTES},
        {0},
    };
    static const lws_retry_bo_t pings = {
        .secs_since_valid_ping = PING_AFTER_S,
        .secs_since_valid_hangup = HANG_UP_AFTER_S,
    };
    const struct lws_context_creation_info info = {
        .vhost_name = "site",
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .options = LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT | LWS_SERVER_OPTION_CREATE_VHOST_SSL_CTX |
                   LWS_SERVER_OPTION_DISABLE_OS_CA_CERTS,
        .alpn = "http/1.1",
        .retry_and_idle_policy = &pings,
        .user = site,
    };
    TAILQ_INIT(&site->clients);
    site->vhost = lws_create_vhost(loop_lws(loop), &info);
    if (!site->vhost || !site->tls)
        return gj_fail(error,
                       "cannot start the web server: libwebsockets failed, or lacks OpenSSL");
    certificate_serve(site->tls, &site->certificate);
    site->reader = worker_create(loop, "gjbeam-download", error);
    return site->reader != NULL;
}

void site_drop(struct site_client *client)
{
    client->dropped = true;
    client->deadline_s = 0;
    lws_set_timeout(client->wsi, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
}

void site_close(struct site *site)
{
    for (struct site_client *client = TAILQ_FIRST(&site->clients), *next; client; client = next) {
        next = TAILQ_NEXT(client, link);
        site_drop(client);
        forget(client);
    }
    if (site->vhost && site->tls)
        certificate_serve(site->tls, NULL);
    // One that hangs on its disk ends with the process.
    if (worker_wait(site->reader, READER_PATIENCE_S))
        worker_destroy(site->reader);
}

void site_drop_overdue(struct site *site)
{
    const double now_s = loop_now_s();
    struct site_client *client;
    TAILQ_FOREACH (client, &site->clients, link)
        if (client->deadline_s < now_s)
            site_drop(client);
}

void site_drop_all(struct site *site, enum site_door door)
{
    struct site_client *client;
    TAILQ_FOREACH (client, &site->clients, link)
        if (client->door == door)
            site_drop(client);
}

void site_revoke(struct site *site)
{
    struct site_client *client;
    TAILQ_FOREACH (client, &site->clients, link) {
        if (client->websocket)
            websocket_revoke(client);
        else if (client->trusted)
            site_drop(client);
    }
}

static bool is_stranger(const struct site_client *client)
{
    return !client->trusted && !client->dropped;
}

// Of one host, or of all if `host` is NULL.
static int count_strangers(const struct site *site, const union net_address *host)
{
    int count = 0;
    const struct site_client *client;
    TAILQ_FOREACH (client, &site->clients, link)
        count += is_stranger(client) && (!host || net_address_same_host(&client->peer, host));
    return count;
}

// A newcomer always gets in. If that makes a crowd, the host that has the most loses its oldest.
static void make_room(struct site *site, const union net_address *newcomer)
{
    const bool is_greedy = count_strangers(site, newcomer) >= MAX_STRANGERS_OF_ONE_HOST;
    if (!is_greedy && count_strangers(site, NULL) < MAX_STRANGERS)
        return;
    struct site_client *client, *victim = NULL;
    int most = 0;
    TAILQ_FOREACH (client, &site->clients, link) {
        if (!is_stranger(client) || (is_greedy && !net_address_same_host(&client->peer, newcomer)))
            continue;
        const int count = count_strangers(site, &client->peer);
        if (count > most) {
            most = count;
            victim = client;
        }
    }
    if (victim)
        site_drop(victim);
}

static void adopt(struct site *site, int fd, enum site_door door, const union net_address *peer)
{
    struct site_client *client = malloc(sizeof *client);
    if (!client) {
        close(fd);
        return;
    }
    make_room(site, peer);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){MAX_UNSENT_BYTES}, sizeof(int));
    const int tls = door == SITE_PAGE && site->certificate ? LWS_ADOPT_ALLOW_SSL : 0;
    // This closes the socket if it fails.
    struct lws *wsi =
        lws_adopt_descriptor_vhost(site->vhost, LWS_ADOPT_SOCKET | LWS_ADOPT_HTTP | tls,
                                   (lws_sock_file_fd_type){.sockfd = fd}, NULL, NULL);
    if (!wsi) {
        free(client);
        return;
    }
    *client = (struct site_client){
        .site = site,
        .wsi = wsi,
        .door = door,
        .peer = *peer,
        .deadline_s = loop_now_s() + SITE_PATIENCE_S,
    };
    TAILQ_INSERT_TAIL(&site->clients, client, link);
    lws_set_opaque_user_data(wsi, client);
}

void site_accept(struct site *site, int listening_fd, enum site_door door)
{
    for (int i = 0; i < MAX_ACCEPTS_AT_ONCE; i++) {
        union net_address peer;
        socklen_t size = sizeof peer;
        const int fd = accept4(listening_fd, &peer.any, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (fd < 0)
            return;
        if (door == SITE_OSCQUERY && !access_allows_osc(site->options, &peer))
            close(fd);
        else
            adopt(site, fd, door, &peer);
    }
}
