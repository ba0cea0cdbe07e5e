// The recent past of one signal, always readable as one run of memory: a delay line, the input of
// an FIR filter, or the source of analysis frames.
#pragma once

#include "dsp/base/arena.h"
#include "dsp/base/realtime.h"

struct gj_history {
    float *samples; // stored twice, one copy after the other
    size_t length;
    size_t next;
};

// Keeps the last `length` samples, at first all zero.
void gj_history_init(struct gj_history *history, struct gj_arena *arena, size_t length);

// `count` is at most the length.
GJ_REALTIME void gj_history_push(struct gj_history *history, const float *samples, size_t count);

GJ_REALTIME void gj_history_clear(struct gj_history *history);

// The last `count` samples, oldest first. After pushing n, the last n + d start with those n
// delayed by d.
GJ_REALTIME static inline const float *gj_history_last(const struct gj_history *history,
                                                       size_t count)
{
    return history->samples + history->length + history->next - count;
}
