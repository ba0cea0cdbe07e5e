// Every account can read a browser's command line, and a confined browser cannot read our files. So
// the browser is sent to a port of ours, which redirects it once, if it runs under our account.
#include "cli/remote/browser.h"

#include "dsp/base/clock.h"

#include <arpa/inet.h>
#include <errno.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const double patience_s = 60;

// `row` is a line of /proc/net/tcp: its number, both addresses, four more fields, and the account.
static bool row_is_ours(const char *row, const char *addresses)
{
    const char *field = strstr(row, addresses);
    for (int i = 0; field && i < 6; i++) {
        field += strcspn(field, " ");
        field += strspn(field, " ");
    }
    return field && field[0] && strtoul(field, NULL, 10) == getuid();
}

static bool is_ours(const struct sockaddr_in *peer, const struct sockaddr_in *own)
{
    char addresses[64], row[256];
    snprintf(addresses, sizeof addresses, "%08X:%04X %08X:%04X 01 ", peer->sin_addr.s_addr,
             ntohs(peer->sin_port), own->sin_addr.s_addr, ntohs(own->sin_port));
    bool ours = false;
    FILE *table = fopen("/proc/net/tcp", "re");
    while (table && !ours && fgets(row, sizeof row, table))
        ours = row_is_ours(row, addresses);
    if (table)
        fclose(table);
    return ours;
}

// A browser may also connect ahead of time, and send nothing.
static bool redirect(int listener, const struct sockaddr_in *own, const char *link)
{
    struct sockaddr_in peer = {0};
    const int fd = accept4(listener, &peer, &(socklen_t){sizeof peer}, SOCK_CLOEXEC);
    if (fd < 0)
        return false;
    char request[1 << 16];
    const bool sent =
        is_ours(&peer, own) && poll(&(struct pollfd){fd, POLLIN, 0}, 1, 5000) > 0 &&
        read(fd, request, sizeof request) > 0 &&
        dprintf(fd,
                "HTTP/1.1 303 See Other\r\nLocation: %s\r\nCache-Control: no-store\r\n"
                "Content-Length: 0\r\nConnection: close\r\n\r\n",
                link) > 0;
    close(fd);
    return sent;
}

static bool serve(int listener, const struct sockaddr_in *own, const char *link,
                  struct gj_error *error)
{
    char program[] = "xdg-open", way_in[64];
    snprintf(way_in, sizeof way_in, "http://127.0.0.1:%d/", ntohs(own->sin_port));
    pid_t pid;
    const int failure =
        posix_spawnp(&pid, program, NULL, NULL, (char *[]){program, way_in, NULL}, environ);
    if (failure)
        return gj_fail(error, "cannot run xdg-open, of the package xdg-utils: %s",
                       strerror(failure));
    // It may end at once, or only with the browser.
    for (const double start_s = gj_now_s(); gj_now_s() - start_s < patience_s;) {
        int outcome = 0;
        if (poll(&(struct pollfd){listener, POLLIN, 0}, 1, 100) > 0 &&
            redirect(listener, own, link))
            return true;
        if (waitpid(pid, &outcome, WNOHANG) == pid && outcome != 0)
            break;
    }
    return gj_fail(error, "no browser has opened the page; `gjbeam pair` prints its link");
}

bool browser_open(const char *link, struct gj_error *error)
{
    struct sockaddr_in own = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    const bool listens = listener >= 0 && bind(listener, &own, sizeof own) == 0 &&
                         listen(listener, 8) == 0 &&
                         getsockname(listener, &own, &(socklen_t){sizeof own}) == 0;
    const bool opened = listens ? serve(listener, &own, link, error)
                                : gj_fail(error, "cannot listen on loopback: %s", strerror(errno));
    if (listener >= 0)
        close(listener);
    return opened;
}
