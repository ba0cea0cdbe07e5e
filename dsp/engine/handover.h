// All that passes between the control thread and the audio thread, without a lock. Nothing here
// can fill up, so a flood of changes or a stopped audio thread loses nothing.
#pragma once

#include "dsp/analysis/reports/report.h"
#include "dsp/filters/canceller.h"

#include <stdatomic.h>

enum gj_request { GJ_REQUEST_RESET = 1 << 0, GJ_REQUEST_AIM = 1 << 1 };

struct gj_letter {
    struct gj_settings settings;
    struct gj_canceller *canceller; // if they need a new one
};

struct gj_handover {
    // The mailbox holds only the newest letter. The audio thread may still be reading the one that
    // it took last, but not the one before.
    struct gj_letter letters[2], *newest;
    struct gj_letter *_Atomic mailbox;
    atomic_uint requests;

    struct gj_canceller *_Atomic retired; // a stack
    struct gj_canceller *collected;       // those taken off it, which are the control thread's

    // Each thread owns one report and swaps it with the spare, so neither waits for the other and
    // the reader always finds the newest.
    struct gj_report reports[3];
    unsigned writing, reading;
    atomic_uint spare;
    atomic_bool watched; // a report has been asked for
};

// It starts zeroed.
void gj_handover_init(struct gj_handover *handover);

// Destroys the cancellers that are on their way in either direction.
void gj_handover_drain(struct gj_handover *handover);

// These three are the control thread's. A letter takes the place of one that is unread, and keeps
// its canceller unless it brings another.
GJ_REALTIME void gj_handover_send(struct gj_handover *handover, const struct gj_settings *settings,
                                  struct gj_canceller *canceller);
struct gj_canceller *gj_handover_collect(struct gj_handover *handover);
const struct gj_report *gj_handover_newest(struct gj_handover *handover);

// The unread letter, or NULL, and the requests that came with it or after.
GJ_REALTIME const struct gj_letter *gj_handover_take(struct gj_handover *handover,
                                                     unsigned *requests);

// Either thread. Accepts NULL.
GJ_REALTIME void gj_handover_retire(struct gj_handover *handover, struct gj_canceller *canceller);

GJ_REALTIME void gj_handover_publish(struct gj_handover *handover, const struct gj_report *report);
