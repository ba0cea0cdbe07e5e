#include "cli/print.h"
#include "cli/remote/qr.h"
#include "cli/remote/reach.h"
#include "cli/remote/remote.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_ADDRESSES = 8 };

// Root writes as the folder's owner, or the service could not read its new token.
static bool become_owner(const char *folder, struct gj_error *error)
{
    struct stat owner;
    return geteuid() != 0 ||
           (stat(folder, &owner) == 0 && setgid(owner.st_gid) == 0 && setuid(owner.st_uid) == 0) ||
           gj_fail(error, "cannot act as the owner of %s: %s", folder, strerror(errno));
}

static bool revoke_token(struct remote *remote)
{
    // Without `auth`, which the daemon refuses while it has all the clients that it can take.
    if (remote->daemon.running)
        return remote_present_token(remote, "revoke") && remote_find(remote);
    const char *folder = remote->daemon.state_dir;
    struct gj_error *error = &remote->call->error;
    return (become_owner(folder, error) && gj_token_make(&remote->token, error) &&
            gj_token_write(folder, &remote->token, error)) ||
           remote_failed(remote, STATUS_FAILED);
}

// The best first. `host` may be NULL.
static json_t *make_links(const struct remote *remote, const char *host, bool *reachable)
{
    const char *listening = remote->daemon.endpoint.http;
    struct host_and_port addresses[MAX_ADDRESSES];
    int count = reach_from_network(listening, addresses, MAX_ADDRESSES);
    *reachable = count > 0;
    if (count == 0)
        addresses[count++] = reach_from_here(listening);

    json_t *links = json_array();
    if (host)
        json_array_append_new(links, remote_pairing_link(remote, host, addresses[0].port));
    for (int i = 0; i < count; i++)
        json_array_append_new(links,
                              remote_pairing_link(remote, addresses[i].host, addresses[i].port));
    return links;
}

static void show_links(const struct remote *remote, const json_t *links, bool reachable)
{
    const char *best = json_string_value(json_array_get(links, 0));
    print_qr_code(best);
    printf("\nOpen this link. Whoever has it can listen to the microphones.\n\n  %s\n\n", best);
    for (size_t i = 1; i < json_array_size(links); i++)
        printf("or %s\n", json_string_value(json_array_get(links, i)));

    if (listens_on_loopback(remote->daemon.endpoint.http))
        puts("A phone cannot reach this address: the page is open to this machine alone.\n"
             "For a phone, start the daemon with --lan, or configure it with `lan = yes`.");
    else if (!reachable)
        puts("A phone cannot reach this address: this machine is on no network.");
    if (!remote->daemon.running)
        puts("The daemon is not running. The link will work once it does.");
}

static void print_pairing(const struct remote *remote, const char *host)
{
    bool reachable;
    json_t *links = make_links(remote, host, &reachable);
    if (remote->json)
        print_json(json_pack("{sO sO ss sb sb}", "url", json_array_get(links, 0), "urls", links,
                             "token", remote->token.text, "reachable", reachable, "running",
                             remote->daemon.running));
    else
        show_links(remote, links, reachable);
    json_decref(links);
}

static bool check_host(struct remote *remote, const char *host)
{
    const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_";
    if (!host || (host[0] && !host[strspn(host, allowed)]))
        return true;
    gj_fail(&remote->call->error, "--host takes a name such as box.local, with no port or path");
    return remote_failed(remote, STATUS_USAGE);
}

static enum status run(struct call *call)
{
    bool token_only = false, revoke = false;
    const char *host = NULL;
    const struct option_spec options[] = {
        {"token", NULL, "print only the token, for a script", .flag = &token_only},
        {"revoke", NULL, "first replace the token, which shuts out all that are paired",
         .flag = &revoke},
        {"host", "NAME", "put this name in the link, as a TLS certificate may need", .text = &host},
        {0},
    };
    struct remote remote;
    if (!remote_start(&remote, call, options) || !check_host(&remote, host) ||
        !remote_find(&remote) || (revoke && !revoke_token(&remote)))
        return remote_finish(&remote);

    if (revoke)
        fputs("The old token is revoked: every phone and script must pair again.\n", stderr);
    if (token_only && !remote.json)
        puts(remote.token.text);
    else
        print_pairing(&remote, host);
    return remote_finish(&remote);
}

const struct command pair_command = {
    .name = "pair",
    .summary = "print the link and the QR code that open the page",
    .description = "The link holds the token, which a browser then keeps. It uses this machine's\n"
                   "network address if the daemon listens there.\n",
    .examples = "gjbeam pair\n"
                "sudo gjbeam pair --revoke\n"
                "TOKEN=$(gjbeam pair --token)\n",
    .run = run,
};
