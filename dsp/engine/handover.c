#include "dsp/engine/handover.h"

enum { RING_ITEMS = 256 };

// The one that fades out, the one that fades in, and the one that waits its turn.
enum { MOST_HELD = 3 };

// Set in `spare` while that report is unread.
enum { FRESH = 4 };

void gj_handover_init(struct gj_handover *handover, struct gj_arena *arena)
{
    gj_ring_init(&handover->orders, arena, RING_ITEMS, sizeof(struct gj_order));
    gj_ring_init(&handover->retired, arena, RING_ITEMS, sizeof(void *));
    handover->writing = 0;
    handover->reading = 1;
    atomic_init(&handover->spare, 2);
    atomic_init(&handover->updates_taken, 0);
    atomic_init(&handover->watched, false);
}

void gj_handover_drain(struct gj_handover *handover)
{
    struct gj_order order;
    while (gj_ring_readable(&handover->orders) && gj_ring_read(&handover->orders, &order, 1))
        gj_canceller_destroy(order.canceller);
    while (gj_ring_readable(&handover->retired))
        gj_canceller_destroy(gj_handover_collect(handover));
}

bool gj_handover_take(struct gj_handover *handover, struct gj_order *order)
{
    if (gj_ring_writable(&handover->retired) < MOST_HELD ||
        !gj_ring_read(&handover->orders, order, 1))
        return false;
    if (order->kind == GJ_ORDER_UPDATE)
        atomic_fetch_add_explicit(&handover->updates_taken, 1, memory_order_relaxed);
    return true;
}

void gj_handover_retire(struct gj_handover *handover, struct gj_canceller *canceller)
{
    if (canceller)
        gj_ring_write(&handover->retired, &canceller, 1);
}

struct gj_canceller *gj_handover_collect(struct gj_handover *handover)
{
    struct gj_canceller *canceller = NULL;
    gj_ring_read(&handover->retired, &canceller, 1);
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
