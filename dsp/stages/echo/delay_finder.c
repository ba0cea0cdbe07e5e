#include "dsp/stages/echo/delay_finder.h"

#include "dsp/base/scalar.h"

#define GAIN_RISE 1.1F
enum { AGREED_HOPS = 4, LATE_AGREED_HOPS = 3 };

#define MOST_LATE_S 0.25
#define SOONEST_ECHO_S 1e-4 // sound travels 3 cm
#define ACROSS_MICS_S 1.5e-3

// A tone's window leaks into all bins alike in both signals, which makes a low peak at no lag.
#define LEAST_LATE_HEIGHT 0.1F

// A note or a rhythm repeats the echo's peak at other lags, but no higher.
#define OVER_ECHO 1.5F

// A far end that lets the talker's voice come back is no reason to stop cancelling. That takes
// longer than this, and leaves the peak lower than a copy's.
#define ROUND_TRIP_S 0.08
#define COPY_HEIGHT 0.5F

// Each sighting holds for a while, so that a false one costs little. An echo with no sighting says
// that the monitoring has been switched off.
#define HOLD_PER_HOP_S 0.5
#define MOST_HOLD_S 60.0
#define ECHO_HASTE 20

void gj_delay_finder_init(struct gj_delay_finder *finder, struct gj_arena *arena,
                          const struct gj_grid *grid, int n_mics, double most_delay_s)
{
    *finder = (struct gj_delay_finder){.grid = *grid, .n_mics = n_mics};
    gj_correlator_init(&finder->feed, arena, grid, most_delay_s);
    // The others hear the same sound, so they need only tell which has it first.
    for (int mic = 0; mic < n_mics; mic++)
        gj_correlator_init(&finder->mics[mic], arena, grid, mic < 2 ? MOST_LATE_S : 0);
}

void gj_delay_finder_reset(struct gj_delay_finder *finder)
{
    gj_correlator_reset(&finder->feed);
    for (int mic = 0; mic < finder->n_mics; mic++)
        gj_correlator_reset(&finder->mics[mic]);
    finder->agreed = 0;
    finder->found = false;
}

static void find_echo(struct gj_delay_finder *finder, const struct gj_correlator *heard)
{
    const struct gj_correlation_peak *peak = &finder->feed.peak;
    const float fed = gj_correlator_level(&finder->feed, peak->lag);
    if (!peak->steady || peak->delay < SOONEST_ECHO_S * finder->grid.rate) {
        finder->agreed = 0;
    } else if (peak->rising && fed > 0) {
        // A talker adds to what is heard, so the least ratio is the truest.
        const float ratio = gj_correlator_level(heard, 0) / fed;
        finder->gain = finder->agreed ? gj_smaller(GAIN_RISE * finder->gain, ratio) : ratio;
        finder->agreed += finder->agreed < AGREED_HOPS;
    }
    finder->found = peak->rising && finder->agreed >= AGREED_HOPS;
    finder->delay = peak->delay;
}

static bool shows_late_feed(const struct gj_delay_finder *finder,
                            const struct gj_correlation_peak *peak)
{
    const double rate = finder->grid.rate;
    const struct gj_correlation_peak *echo = &finder->feed.peak;
    if (!peak->steady || peak->height < LEAST_LATE_HEIGHT || peak->delay < -SOONEST_ECHO_S * rate)
        return false;
    if (finder->late_s > 0 && fabs(peak->delay - finder->late_delay) < ACROSS_MICS_S * rate)
        return true;
    const bool same_sound = fabs(echo->delay + peak->delay) < ACROSS_MICS_S * rate;
    return (same_sound || peak->height > OVER_ECHO * echo->height) &&
           (peak->delay < ROUND_TRIP_S * rate || peak->height > COPY_HEIGHT);
}

static void find_late_feed(struct gj_delay_finder *finder)
{
    const struct gj_correlation_peak *late = NULL;
    for (int mic = 0; mic < finder->n_mics; mic++) {
        const struct gj_correlation_peak *peak = &finder->mics[mic].peak;
        if (shows_late_feed(finder, peak) && (!late || peak->height > late->height))
            late = peak;
    }
    if (!late) {
        const double passed_s = finder->grid.hop_s * (finder->found ? ECHO_HASTE : 1);
        finder->late_s = fmax(0, finder->late_s - passed_s);
        finder->late_agreed = 0;
    } else if (late->rising && finder->late_agreed < LATE_AGREED_HOPS - 1) {
        finder->late_agreed++;
    } else if (late->rising) {
        if (finder->late_s == 0 ||
            fabs(late->delay - finder->late_delay) > ACROSS_MICS_S * finder->grid.rate)
            finder->late_delay = fmax(0, late->delay);
        finder->late_s = fmin(finder->late_s + HOLD_PER_HOP_S, MOST_HOLD_S);
    }
}

void gj_delay_finder_search(struct gj_delay_finder *finder, struct gj_spectrum feed,
                            const struct gj_spectrum *heard, int mic)
{
    gj_correlator_take(&finder->feed, feed);
    for (int i = 0; i < finder->n_mics; i++) {
        gj_correlator_take(&finder->mics[i], heard[i]);
        gj_correlator_search(&finder->mics[i], &finder->feed);
    }
    gj_correlator_search(&finder->feed, &finder->mics[mic]);
    find_echo(finder, &finder->mics[mic]);
    find_late_feed(finder);
}
