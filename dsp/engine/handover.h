// All that passes between the control thread and the audio thread, without a lock.
#pragma once

#include "dsp/analysis/reports/report.h"
#include "dsp/base/ring.h"
#include "dsp/filters/canceller.h"

struct gj_order {
    enum { GJ_ORDER_UPDATE, GJ_ORDER_RESET, GJ_ORDER_AIM } kind;
    struct gj_settings settings;
    struct gj_canceller *canceller;
};

struct gj_handover {
    struct gj_ring orders, retired;
    atomic_uint updates_taken;

    // Each thread owns one report and swaps it with the spare, so neither waits for the other and
    // the reader always finds the newest.
    struct gj_report reports[3];
    unsigned writing, reading;
    atomic_uint spare;
    atomic_bool watched; // a report has been asked for
};

void gj_handover_init(struct gj_handover *handover, struct gj_arena *arena);

// Destroys the cancellers that are on their way in either direction.
void gj_handover_drain(struct gj_handover *handover);

// Takes an order only if every canceller that the audio thread may then hold can be sent back.
GJ_REALTIME bool gj_handover_take(struct gj_handover *handover, struct gj_order *order);

// Accepts NULL.
GJ_REALTIME void gj_handover_retire(struct gj_handover *handover, struct gj_canceller *canceller);

GJ_REALTIME void gj_handover_publish(struct gj_handover *handover, const struct gj_report *report);

// These two are the control thread's.
struct gj_canceller *gj_handover_collect(struct gj_handover *handover);
const struct gj_report *gj_handover_newest(struct gj_handover *handover);
