// The control thread's event loop, which is that of libwebsockets. Control thread only.
#pragma once

#include "dsp/base/error.h"

struct loop;
struct loop_watch;
struct lws_context;

typedef void loop_callback(void *context);

// NULL, with the cause, on failure.
struct loop *loop_create(struct gj_error *error);

// After the server. Ends the watches that are left. Accepts NULL.
void loop_destroy(struct loop *loop);

// Returns after loop_stop, or with false if the loop has failed.
bool loop_run(struct loop *loop);
void loop_stop(struct loop *loop);

// Calls back for as long as `fd` is readable, so the callback must read it. Cancel the watch
// before closing `fd`. NULL on failure.
struct loop_watch *loop_watch(struct loop *loop, int fd, loop_callback *callback, void *context);

// A paused watch does not call back.
void loop_watch_pause(struct loop_watch *watch, bool paused);

// A timer, at first stopped. NULL on failure.
struct loop_watch *loop_timer(struct loop *loop, loop_callback *callback, void *context);

// Fires every `period_s` from now on; 0 stops it. Setting the period that it has changes nothing.
void loop_timer_set(struct loop_watch *timer, double period_s);

// Ends a watch or a timer, from its own callback too. Accepts NULL.
void loop_cancel(struct loop_watch *watch);

struct lws_context *loop_lws(const struct loop *loop);

// On the monotonic clock.
double loop_now_s(void);
