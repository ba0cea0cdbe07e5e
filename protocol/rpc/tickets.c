#include "protocol/rpc/tickets.h"

#include <stdio.h>

const struct gj_ticket *gj_tickets_issue(struct gj_tickets *tickets, const char *recording,
                                         double now_s, struct gj_error *error)
{
    struct gj_ticket *oldest = &tickets->tickets[0];
    for (size_t i = 1; i < GJ_MAX_TICKETS; i++)
        if (tickets->tickets[i].expires_s < oldest->expires_s)
            oldest = &tickets->tickets[i];
    if (!gj_token_make(&oldest->secret, error))
        return NULL;
    snprintf(oldest->recording, sizeof oldest->recording, "%s", recording);
    oldest->expires_s = now_s + GJ_TICKET_LIFE_S;
    return oldest;
}

const char *gj_tickets_redeem(struct gj_tickets *tickets, const char *secret, double now_s)
{
    for (size_t i = 0; i < GJ_MAX_TICKETS; i++) {
        struct gj_ticket *ticket = &tickets->tickets[i];
        if (now_s < ticket->expires_s && gj_token_matches(&ticket->secret, secret)) {
            ticket->expires_s = 0;
            return ticket->recording;
        }
    }
    return NULL;
}
