#include "dsp/stages/echo/panning.h"

#define RECENT_PAN_RATE 0.1
#define USUAL_PAN_RATE 0.002
#define LOADING 1e-3

// The mean squared Mahalanobis distance, at equal power. The usual mix gives 1 or 2.
#define NOVELTY 6.0

static void follow(struct gj_feed_covariance *mean, struct gj_feed_covariance news, double rate)
{
    mean->mid += rate * (news.mid - mean->mid);
    mean->side += rate * (news.side - mean->side);
    mean->cross += rate * (news.cross - mean->cross);
}

bool gj_panning_is_new(struct gj_panning *panning, const struct gj_feeds *feeds)
{
    const size_t hop = feeds->grid.hop;
    const float *mid = gj_history_last(&feeds->aligned[GJ_FEED_MID], hop);
    const float *side = gj_history_last(&feeds->aligned[GJ_FEED_SIDE], hop);
    const struct gj_feed_covariance now = {feeds->array->dot(mid, mid, hop),
                                           feeds->array->dot(side, side, hop),
                                           feeds->array->dot(mid, side, hop)};
    follow(&panning->recent, now, RECENT_PAN_RATE);
    follow(&panning->usual, now, USUAL_PAN_RATE);

    const struct gj_feed_covariance recent = panning->recent, usual = panning->usual;
    const double power = usual.mid + usual.side;
    const double mid_power = usual.mid + LOADING * power, side_power = usual.side + LOADING * power;
    const double determinant = mid_power * side_power - usual.cross * usual.cross;
    const double distance =
        side_power * recent.mid + mid_power * recent.side - 2 * usual.cross * recent.cross;
    return distance * power > NOVELTY * determinant * (recent.mid + recent.side);
}
