#include "daemon/net/listener.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { BACKLOG = 256, DATAGRAM_BUFFER_BYTES = 1 << 20 };

static void set_option(int fd, int level, int name, int value)
{
    setsockopt(fd, level, name, &value, sizeof value);
}

static bool bind_socket(int fd, int type, union net_address *address)
{
    if (type == SOCK_STREAM)
        set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
    else
        set_option(fd, SOL_SOCKET, SO_RCVBUF, DATAGRAM_BUFFER_BYTES);
    if (address->any.sa_family == AF_INET6)
        set_option(fd, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    socklen_t size = net_address_size(address);
    return bind(fd, &address->any, size) == 0 &&
           (type != SOCK_STREAM || listen(fd, BACKLOG) == 0) &&
           getsockname(fd, &address->any, &size) == 0;
}

bool listener_open(struct listener *listener, struct loop *loop, const union net_address *address,
                   struct gj_error *error)
{
    union net_address bound = *address;
    const int fd = socket(bound.any.sa_family, listener->type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0 && errno == EAFNOSUPPORT && net_address_is_any(address)) { // a kernel without IPv6
        bound =
            (union net_address){.v4 = {.sin_family = AF_INET, .sin_port = address->v6.sin6_port}};
        return listener_open(listener, loop, &bound, error);
    }
    if (fd >= 0 && bind_socket(fd, listener->type, &bound))
        listener->watch = loop_watch(loop, fd, listener->on_readable, listener->context);
    if (listener->watch) {
        listener->fd = fd;
        listener->address = bound;
        return true;
    }
    const int cause = errno;
    if (fd >= 0)
        close(fd);
    char text[NET_ADDRESS_TEXT_SIZE];
    net_address_format(address, text);
    return gj_fail(error, "cannot listen on %s (%s): %s%s", text,
                   listener->type == SOCK_STREAM ? "TCP" : "UDP", strerror(cause),
                   cause == EADDRINUSE ? "; is another gjbeamd running?" : "");
}

void listener_close(struct listener *listener)
{
    if (!listener->watch)
        return;
    loop_cancel(listener->watch);
    close(listener->fd);
    listener->watch = NULL;
}
