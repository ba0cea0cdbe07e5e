// libwebsockets watches one epoll descriptor, and that holds all the others. A watch therefore
// ends at once, where one of libwebsockets' own would keep its descriptor open until later.
#include "daemon/net/loop.h"

#include "dsp/base/clock.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/queue.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#include <libwebsockets.h>

enum {
    MAX_EVENTS = 16,
    // Above the limits on connections. Left unset, tables are made for every possible descriptor.
    MAX_DESCRIPTORS = 320,
    // Browsers send the cookies of every other program on the same host.
    MAX_HEADER_BYTES = 16384,
};

struct loop {
    struct lws_context *lws;
    int epoll_fd;
    bool stopped;
    LIST_HEAD(, loop_watch) watches;
    struct epoll_event events[MAX_EVENTS]; // those being dispatched
};

struct loop_watch {
    struct loop *loop;
    int fd;
    bool is_timer;
    double period_s;
    loop_callback *callback;
    void *context;
    LIST_ENTRY(loop_watch) link;
};

static bool has_expired(const struct loop_watch *timer)
{
    uint64_t n_periods;
    return read(timer->fd, &n_periods, sizeof n_periods) > 0;
}

static void dispatch(struct loop *loop)
{
    const int n_events = epoll_wait(loop->epoll_fd, loop->events, MAX_EVENTS, 0);
    for (int i = 0; i < n_events; i++) {
        const struct loop_watch *watch = loop->events[i].data.ptr;
        if (watch && (!watch->is_timer || has_expired(watch)))
            watch->callback(watch->context);
    }
}

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in,
                    size_t size)
{
    (void)user;
    (void)in;
    (void)size;
    if (reason == LWS_CALLBACK_RAW_RX_FILE)
        dispatch(lws_context_user(lws_get_context(wsi)));
    return 0;
}

// On a virtual host of its own, which no client can reach.
static bool adopt_epoll(struct loop *loop)
{
    static const struct lws_protocols protocols[] = {{.name = "loop", .callback = on_event}, {0}};
    const struct lws_context_creation_info info = {
        .vhost_name = "loop",
        .port = CONTEXT_PORT_NO_LISTEN,
        .protocols = protocols,
        .options = LWS_SERVER_OPTION_DISABLE_OS_CA_CERTS,
    };
    struct lws_vhost *vhost = lws_create_vhost(loop->lws, &info);
    if (!vhost)
        return false;
    loop->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    return loop->epoll_fd >= 0 &&
           lws_adopt_descriptor_vhost(vhost, LWS_ADOPT_RAW_FILE_DESC,
                                      (lws_sock_file_fd_type){.filefd = loop->epoll_fd}, "loop",
                                      NULL);
}

struct loop *loop_create(struct gj_error *error)
{
    struct loop *loop = calloc(1, sizeof *loop);
    const struct lws_context_creation_info info = {
        .options = LWS_SERVER_OPTION_EXPLICIT_VHOSTS | LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT |
                   LWS_SERVER_OPTION_VALIDATE_UTF8,
        .fd_limit_per_thread = MAX_DESCRIPTORS,
        .max_http_header_data = MAX_HEADER_BYTES,
        .user = loop,
    };
    lws_set_log_level(0, NULL);
    if (loop)
        loop->lws = lws_create_context(&info);
    if (loop && loop->lws && adopt_epoll(loop))
        return loop;
    gj_fail(error, "cannot start the event loop: %s", strerror(errno));
    loop_destroy(loop);
    return NULL;
}

void loop_destroy(struct loop *loop)
{
    if (!loop)
        return;
    for (struct loop_watch *watch = LIST_FIRST(&loop->watches), *next; watch; watch = next) {
        next = LIST_NEXT(watch, link);
        loop_cancel(watch);
    }
    if (loop->lws)
        lws_context_destroy(loop->lws);
    free(loop);
}

bool loop_run(struct loop *loop)
{
    while (!loop->stopped)
        if (lws_service(loop->lws, 0) < 0)
            return false;
    loop->stopped = false;
    return true;
}

void loop_stop(struct loop *loop)
{
    loop->stopped = true;
}

struct loop_watch *loop_watch(struct loop *loop, int fd, loop_callback *callback, void *context)
{
    struct loop_watch *watch = malloc(sizeof *watch);
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = watch};
    if (!watch || epoll_ctl(loop->epoll_fd, EPOLL_CTL_ADD, fd, &event) != 0) {
        free(watch);
        return NULL;
    }
    *watch = (struct loop_watch){.loop = loop, .fd = fd, .callback = callback, .context = context};
    LIST_INSERT_HEAD(&loop->watches, watch, link);
    return watch;
}

void loop_watch_pause(struct loop_watch *watch, bool paused)
{
    struct epoll_event event = {.events = paused ? 0 : EPOLLIN, .data.ptr = watch};
    epoll_ctl(watch->loop->epoll_fd, EPOLL_CTL_MOD, watch->fd, &event);
}

struct loop_watch *loop_timer(struct loop *loop, loop_callback *callback, void *context)
{
    const int fd = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    if (fd < 0)
        return NULL;
    struct loop_watch *timer = loop_watch(loop, fd, callback, context);
    if (timer)
        timer->is_timer = true;
    else
        close(fd);
    return timer;
}

void loop_timer_set(struct loop_watch *timer, double period_s)
{
    if (period_s == timer->period_s)
        return;
    timer->period_s = period_s;
    const struct timespec period = {(time_t)period_s, (long)(fmod(period_s, 1) * 1e9)};
    timerfd_settime(timer->fd, 0, &(struct itimerspec){period, period}, NULL);
}

void loop_cancel(struct loop_watch *watch)
{
    if (!watch)
        return;
    struct loop *loop = watch->loop;
    for (int i = 0; i < MAX_EVENTS; i++)
        if (loop->events[i].data.ptr == watch)
            loop->events[i].data.ptr = NULL;
    epoll_ctl(loop->epoll_fd, EPOLL_CTL_DEL, watch->fd, NULL);
    if (watch->is_timer)
        close(watch->fd);
    LIST_REMOVE(watch, link);
    free(watch);
}

struct lws_context *loop_lws(const struct loop *loop)
{
    return loop->lws;
}

double loop_now_s(void)
{
    return gj_now_s();
}
