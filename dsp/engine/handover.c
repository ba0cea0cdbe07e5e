#include "dsp/engine/handover.h"

// Set in `spare` while that report is unread.
enum { FRESH = 4 };

void gj_handover_init(struct gj_handover *handover)
{
    handover->newest = handover->letters;
    handover->reading = 1;
    atomic_init(&handover->spare, 2);
}

void gj_handover_drain(struct gj_handover *handover)
{
    const struct gj_letter *unread = atomic_exchange(&handover->mailbox, NULL);
    if (unread)
        gj_canceller_destroy(unread->canceller);
    for (struct gj_canceller *retired; (retired = gj_handover_collect(handover));)
        gj_canceller_destroy(retired);
}

void gj_handover_send(struct gj_handover *handover, const struct gj_settings *settings,
                      struct gj_canceller *canceller)
{
    if (!atomic_exchange(&handover->mailbox, NULL)) {
        handover->newest = &handover->letters[handover->newest == handover->letters];
        handover->newest->canceller = NULL;
    }
    struct gj_letter *letter = handover->newest;
    if (canceller)
        gj_handover_retire(handover, letter->canceller);
    *letter = (struct gj_letter){*settings, canceller ? canceller : letter->canceller};
    handover->mailbox = letter;
}

// Requests are read first, so that one never overtakes the settings that were sent before it.
const struct gj_letter *gj_handover_take(struct gj_handover *handover, unsigned *requests)
{
    *requests = handover->requests ? atomic_exchange(&handover->requests, 0) : 0;
    return handover->mailbox ? atomic_exchange(&handover->mailbox, NULL) : NULL;
}

void gj_handover_retire(struct gj_handover *handover, struct gj_canceller *canceller)
{
    if (!canceller)
        return;
    struct gj_canceller *top = handover->retired;
    do
        canceller->next_retired = top;
    while (!atomic_compare_exchange_weak(&handover->retired, &top, canceller));
}

struct gj_canceller *gj_handover_collect(struct gj_handover *handover)
{
    struct gj_canceller *canceller =
        handover->collected ? handover->collected : atomic_exchange(&handover->retired, NULL);
    handover->collected = canceller ? canceller->next_retired : NULL;
    return canceller;
}

void gj_handover_publish(struct gj_handover *handover, const struct gj_report *report)
{
    handover->reports[handover->writing] = *report;
    handover->writing = atomic_exchange(&handover->spare, handover->writing | FRESH) & ~FRESH;
}

const struct gj_report *gj_handover_newest(struct gj_handover *handover)
{
    atomic_store_explicit(&handover->watched, true, memory_order_relaxed);
    if (atomic_load(&handover->spare) & FRESH)
        handover->reading = atomic_exchange(&handover->spare, handover->reading) & ~FRESH;
    return &handover->reports[handover->reading];
}
