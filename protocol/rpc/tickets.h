// A ticket stands in for the token in one download, because a browser's link can send no header.
#pragma once

#include "dsp/base/settings.h"
#include "protocol/stored/token.h"

enum { GJ_MAX_TICKETS = 16, GJ_TICKET_LIFE_S = 30 };

// Starts zeroed.
struct gj_tickets {
    struct gj_ticket {
        struct gj_token secret;
        char recording[GJ_NAME_SIZE];
        double expires_s;
    } tickets[GJ_MAX_TICKETS];
};

// When all are in use, the oldest lapses. NULL, with the cause, on failure.
const struct gj_ticket *gj_tickets_issue(struct gj_tickets *tickets, const char *recording,
                                         double now_s, struct gj_error *error);

// The recording that the secret was good for, until this call; or NULL.
const char *gj_tickets_redeem(struct gj_tickets *tickets, const char *secret, double now_s);
