// A limit on a rate that still allows a burst of one second's worth.
#pragma once

#include <math.h>
#include <stdbool.h>

// Starts zeroed.
struct gj_allowance {
    double paid_until_s;
};

static inline void gj_allowance_spend(struct gj_allowance *allowance, double count, double per_s,
                                      double now_s)
{
    allowance->paid_until_s = fmax(allowance->paid_until_s, now_s) + count / per_s;
}

static inline bool gj_allowance_is_spent(const struct gj_allowance *allowance, double now_s)
{
    return allowance->paid_until_s > now_s + 1;
}
