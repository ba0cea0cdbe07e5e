#include "dsp/engine/resets.h"

void gj_resets_request(struct gj_resets *resets, enum gj_reset_cause cause,
                       struct gj_canceller *canceller)
{
    if (resets->frozen && cause != GJ_RESET_ASKED && cause != GJ_RESET_DIVERGED)
        return;
    if (cause == GJ_RESET_HARMFUL && resets->pending)
        return;
    resets->counts[cause]++;
    if (cause == GJ_RESET_DIVERGED)
        canceller->ops->reset(canceller);
    else
        resets->pending = true;
}

void gj_resets_carry_out(struct gj_resets *resets, struct gj_canceller *canceller)
{
    canceller->ops->reset(canceller);
    resets->pending = false;
}
