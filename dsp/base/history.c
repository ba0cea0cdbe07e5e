#include "dsp/base/history.h"

#include <string.h>

void gj_history_init(struct gj_history *history, struct gj_arena *arena, size_t length)
{
    *history = (struct gj_history){GJ_TAKE(arena, float, 2 * length), length, 0};
}

void gj_history_push(struct gj_history *history, const float *samples, size_t count)
{
    while (count > 0) {
        const size_t room = history->length - history->next;
        const size_t run = count < room ? count : room;
        memcpy(history->samples + history->next, samples, run * sizeof *samples);
        memcpy(history->samples + history->length + history->next, samples, run * sizeof *samples);
        history->next = run == room ? 0 : history->next + run;
        samples += run;
        count -= run;
    }
}

void gj_history_clear(struct gj_history *history)
{
    memset(history->samples, 0, 2 * history->length * sizeof *history->samples);
}
