#include "dsp/analysis/pair.h"

#include "dsp/base/delays.h"
#include "dsp/base/scalar.h"

#include <string.h>

// The band that counts is from about 150 Hz to 4 kHz. Below it are wind and knocks.
enum { FIRST_BIN = 5, BINS = GJ_PAIR_BINS - FIRST_BIN, TONE_BIN = 12, LAGS = 4 * GJ_PAIR_BINS };

// In rising bins: the fewest that make a new sound, and how many each judgement remembers.
enum { FEWEST_RISES = 6, DEAF_MEMORY = 40, PHASE_MEMORY = 250 };

enum { SETTLING_HOPS = 6, SILENT_HOPS = 3, MOST_UPRIGHT = 12 };

// Heights of GCC-PHAT. Unrelated inputs reach about 0.15 by chance.
#define RELATED 0.33F
#define UNRELATED 0.2F

#define DEAF 0.7F
#define DEAD_RATIO 1e-4F
#define CLEARLY 1.25F
#define LIVELIER 3
#define NEARER 3 // in power: what a microphone of one's own gives
#define OWN 0.6F
#define WIDEST_UNTOLD_M 0.34

struct gcc_extremes {
    float highest, lowest; // within the delays that the spacing explains
    float at_once;
    float beyond, beyond_ms; // the largest of either sign outside them
};

void gj_pair_init(struct gj_pair *pair, struct gj_arena *arena, const struct gj_grid *grid,
                  bool reversed)
{
    *pair = (struct gj_pair){
        .kernels = gj_spatial_kernels_for(gj_isa_best()),
        .grid = *grid,
        .window = gj_window_take(arena, 2 * grid->hop, grid->hop),
        .spectra = {gj_spectrum_take(arena, GJ_PAIR_BINS), gj_spectrum_take(arena, GJ_PAIR_BINS)},
        .bins = {{GJ_TAKE(arena, float, GJ_PAIR_BINS), GJ_TAKE(arena, float, GJ_PAIR_BINS)},
                 gj_spectrum_take(arena, GJ_PAIR_BINS),
                 GJ_TAKE(arena, float, GJ_PAIR_BINS)},
        .rising.match = gj_spectrum_take(arena, GJ_PAIR_BINS),
        .steady.match = gj_spectrum_take(arena, GJ_PAIR_BINS),
        .reversed = reversed,
    };
    gj_transform_init(&pair->frame, arena, 2 * grid->hop);
    gj_transform_init(&pair->lags, arena, LAGS);
    // A Hann window, so that loud hum does not spill over the band.
    for (size_t i = 0; pair->window && i < 2 * grid->hop; i++)
        pair->window[i] *= pair->window[i] * (float)grid->hop;
}

static struct gcc_extremes extremes_of(const struct gj_pair *pair, const struct gj_phase_mean *mean,
                                       double longest_s)
{
    const float *fit = gj_transform_inverse(&pair->lags, mean->match, GJ_PAIR_BINS);
    const float scale = LAGS / 2.0F / (mean->weight + GJ_TINY_POWER);
    const double step_s = 1 / (LAGS * pair->grid.bin_hz);
    const int reach = (int)(longest_s / step_s) + 1;
    struct gcc_extremes found = {.at_once = scale * fit[0]};
    for (int lag = -reach; lag <= reach; lag++) {
        found.highest = gj_larger(found.highest, scale * fit[(LAGS + lag) % LAGS]);
        found.lowest = gj_smaller(found.lowest, scale * fit[(LAGS + lag) % LAGS]);
    }
    const float beyond = pair->lags.array->peak(fit + reach + 1, LAGS - 2 * reach - 1);
    found.beyond = scale * beyond;
    for (int lag = reach + 1; found.beyond > RELATED && lag < LAGS - reach; lag++)
        if (fabsf(fit[lag]) == beyond)
            found.beyond_ms = (float)(1000 * step_s * (lag < LAGS / 2 ? lag : lag - LAGS));
    return found;
}

static float nearby(struct gcc_extremes extremes)
{
    const float height = gj_larger(extremes.highest, -extremes.lowest);
    return height > extremes.beyond ? height : 0;
}

// For a moment, a voice from the side can fit a reversed microphone better. So a polarity that has
// been borne out takes as many judgements to undo. Returns whether it was turned.
static bool judge_polarity(struct gj_pair *pair, struct gcc_extremes extremes)
{
    const float as_is = pair->reversed ? -extremes.lowest : extremes.highest;
    const float turned = pair->reversed ? extremes.highest : -extremes.lowest;
    pair->upright +=
        (as_is > CLEARLY * turned && pair->upright < MOST_UPRIGHT) - (turned > CLEARLY * as_is);
    if (pair->upright >= 0)
        return false;
    pair->upright = 0;
    pair->reversed = !pair->reversed;
    return true;
}

static float power_below(struct gj_spectrum spectrum, size_t end)
{
    float power = 0;
    for (size_t k = 0; k < end; k++)
        power += spectrum.re[k] * spectrum.re[k] + spectrum.im[k] * spectrum.im[k];
    return power;
}

// What has been added below the band is wind or a knock, which is for one microphone alone.
static bool is_rumbling(const struct gj_pair *pair, int input)
{
    return power_below(pair->spectra[input], FIRST_BIN) >
           pair->power[input] + 10 * power_below(pair->spectra[1 - input], FIRST_BIN);
}

static void set_fault(struct gj_pair *pair, enum gj_pair_fault fault, int kept, float late_ms)
{
    if (fault == GJ_PAIR_SOUND && pair->report.fault != GJ_PAIR_SOUND)
        pair->deaf[0] = pair->deaf[1] = 0;
    // A late channel is as loud as the other, and a broken one has no voice of its own.
    const bool apart = pair->report.fault == GJ_PAIR_APART ||
                       (fault == GJ_PAIR_LATE && pair->own[kept] > OWN) ||
                       gj_smaller(pair->own[0], pair->own[1]) > OWN / 3;
    if (fault == GJ_PAIR_SOUND && pair->report.fault != GJ_PAIR_SOUND)
        pair->own[0] = pair->own[1] = 0;
    pair->report = fault != GJ_PAIR_SOUND && apart ? (struct gj_pair_report){.fault = GJ_PAIR_APART}
                                                   : (struct gj_pair_report){fault, kept, late_ms};
}

// Beyond the reach of a frame's phases, the rises themselves show which input is later.
static void name_fault(struct gj_pair *pair, int kept)
{
    if (pair->report.fault == GJ_PAIR_SOUND) {
        memset(pair->following, 0, sizeof pair->following);
        memcpy(pair->mean_power, pair->power, sizeof pair->power);
    }
    int earlier = 0, lag = 1;
    for (int input = 0; input < 2; input++) {
        for (int hops = 1; hops < GJ_PAIR_HOPS; hops++) {
            if (pair->following[input][hops] > pair->following[earlier][lag]) {
                earlier = input;
                lag = hops;
            }
        }
    }
    if (pair->following[earlier][lag] > RELATED)
        set_fault(pair, GJ_PAIR_LATE, earlier, (float)(1000 * lag * pair->grid.hop_s));
    else if (pair->mean_power[1 - kept] < DEAD_RATIO * pair->mean_power[kept])
        set_fault(pair, GJ_PAIR_DEAD, kept, 0);
    else
        set_fault(pair, GJ_PAIR_UNRELATED, kept, 0);
}

static void count_rises(struct gj_pair *pair, const struct gj_pair_sums *sums)
{
    for (int input = 0; input < 2; input++) {
        float *rises = pair->rises[input];
        memmove(rises + 1, rises, (GJ_PAIR_HOPS - 1) * sizeof *rises);
        const bool rumbling = is_rumbling(pair, input);
        rises[0] = sums->rises[input] < FEWEST_RISES || rumbling ? 0 : sums->rises[input];
        pair->rumbling |= rumbling;
        pair->held[input] = 0.9F * pair->held[input] + pair->power[input];
        pair->mean_power[input] += 0.005F * (pair->power[input] - pair->mean_power[input]);
    }
    for (int input = 0; input < 2; input++) {
        const float *rises = pair->rises[input], other = pair->rises[1 - input][0];
        pair->deaf[input] +=
            (other > 0) * (sums->missed[input] - other * pair->deaf[input]) / (other + DEAF_MEMORY);
        // A few hops on, by when a channel that is only late has caught up.
        const bool nearer = pair->held[input] > NEARER * pair->held[1 - input];
        pair->own[input] += rises[GJ_PAIR_HOPS - 1] * ((float)nearer - pair->own[input]) /
                            (rises[GJ_PAIR_HOPS - 1] + PHASE_MEMORY);
        pair->lively[input] = 0.99F * pair->lively[input] + rises[0];
        for (int hops = 0; hops < GJ_PAIR_HOPS; hops++) {
            float *following = &pair->following[input][hops];
            *following += (gj_smaller(other, rises[hops]) - rises[hops] * *following) /
                          (rises[hops] + PHASE_MEMORY);
        }
    }
}

static void judge_new_sound(struct gj_pair *pair, float steady_fit, double longest_s)
{
    const float count = gj_larger(pair->rises[0][0], pair->rises[1][0]);
    const float keep = pair->rising.weight == 0 ? 0 : PHASE_MEMORY / (PHASE_MEMORY + count);
    struct gj_phase_mean *mean = &pair->rising;
    mean->weight =
        keep * mean->weight + pair->kernels->accumulate(mean->match, keep, pair->bins.phase,
                                                        pair->bins.rising, GJ_PAIR_BINS);
    const struct gcc_extremes found = extremes_of(pair, mean, longest_s);
    const int deafer = pair->deaf[1] > pair->deaf[0], earlier = found.beyond_ms > 0;
    const bool sound = pair->report.fault == GJ_PAIR_SOUND,
               known = mean->weight > PHASE_MEMORY / 2.0F;
    if (known && found.beyond > RELATED && nearby(found) == 0) {
        set_fault(pair, GJ_PAIR_LATE, earlier, fabsf(found.beyond_ms));
    } else if (steady_fit < RELATED &&
               (pair->deaf[deafer] > DEAF ||
                (known && nearby(found) < UNRELATED && steady_fit < UNRELATED))) {
        // The input that goes on alone keeps its place while it is nearly as lively as the other.
        const int kept = sound ? 1 - deafer : pair->report.kept;
        name_fault(pair, sound || LIVELIER * pair->lively[kept] > pair->lively[1 - kept]
                             ? kept
                             : 1 - kept);
    } else if (nearby(found) > RELATED && pair->deaf[deafer] < 1 - RELATED) {
        if (!sound && known)
            set_fault(pair, GJ_PAIR_SOUND, 0, 0);
        if (mean->weight > DEAF_MEMORY)
            judge_polarity(pair, found);
    }
}

// A test tone never rises. Until some sound has, one that the sum would cancel must do.
static bool is_reversed_tone(const struct gj_pair *pair)
{
    const struct gj_spectrum first = pair->spectra[0], second = pair->spectra[1];
    const struct gj_array_kernels *array = pair->lags.array;
    const size_t count = GJ_PAIR_BINS - TONE_BIN;
    const float product = array->dot(first.re + TONE_BIN, second.re + TONE_BIN, count) +
                          array->dot(first.im + TONE_BIN, second.im + TONE_BIN, count);
    const float sizes =
        sqrtf(power_below(first, GJ_PAIR_BINS)) * sqrtf(power_below(second, GJ_PAIR_BINS));
    return (pair->reversed ? product : -product) > 0.98F * sizes + GJ_TINY_POWER;
}

static float judge_steady_sound(struct gj_pair *pair, const struct gj_pair_sums *sums,
                                double longest_s)
{
    pair->likeness = 0.98F * pair->likeness + sums->likeness;
    pair->loudness = 0.98F * pair->loudness + sums->loudness;
    if (sums->loudness > 0)
        pair->identical = fabsf(pair->likeness) > 0.995F * pair->loudness;

    const struct gj_bin_kernels *kernels = pair->lags.kernels;
    kernels->follow(pair->steady.match.re, pair->bins.phase.re, 0.25F, GJ_PAIR_BINS);
    kernels->follow(pair->steady.match.im, pair->bins.phase.im, 0.25F, GJ_PAIR_BINS);
    pair->steady.weight = BINS;
    const struct gcc_extremes found = extremes_of(pair, &pair->steady, longest_s);
    const float fit = nearby(found);
    // Hum reaches both inputs at once, and a noise in the room seldom does.
    const bool acoustic = fit > RELATED && fit > CLEARLY * fabsf(found.at_once);
    if (acoustic && judge_polarity(pair, found))
        pair->rising.weight = 0;
    else if (!acoustic && pair->rising.weight == 0)
        pair->reversed ^= is_reversed_tone(pair);

    const int fainter = sums->silent[1] > sums->silent[0];
    pair->silent_hops = sums->silent[fainter] > 0.8F * BINS
                            ? pair->silent_hops + (pair->silent_hops < SILENT_HOPS)
                            : 0;
    if (pair->silent_hops == SILENT_HOPS)
        set_fault(pair, GJ_PAIR_DEAD, 1 - fainter, 0);
    else if (fit > RELATED && pair->report.fault != GJ_PAIR_LATE &&
             pair->report.fault != GJ_PAIR_APART)
        set_fault(pair, GJ_PAIR_SOUND, 0, 0);
    return fit;
}

void gj_pair_judge(struct gj_pair *pair, const struct gj_history inputs[2], double spacing_m)
{
    for (int input = 0; input < 2; input++)
        gj_transform_frame(&pair->frame, gj_history_last(&inputs[input], pair->frame.size),
                           pair->window, pair->spectra[input], GJ_PAIR_BINS);
    const struct gj_pair_sums sums =
        pair->kernels->compare(&pair->bins, pair->spectra, FIRST_BIN, GJ_PAIR_BINS);
    memcpy(pair->power, sums.power, sizeof pair->power);
    const double longest_s = gj_lead_s(90, fmax(WIDEST_UNTOLD_M, 1.2 * spacing_m));
    const float steady_fit = judge_steady_sound(pair, &sums, longest_s);
    // At first everything rises.
    if (pair->hops < SETTLING_HOPS) {
        pair->hops++;
        return;
    }
    pair->rumbling = false;
    count_rises(pair, &sums);
    if (pair->rises[0][0] + pair->rises[1][0] > 0 && pair->silent_hops < SILENT_HOPS)
        judge_new_sound(pair, steady_fit, longest_s);
}
