#include "dsp/stages/echo/feeds.h"

#include "dsp/base/scalar.h"

#include <string.h>

// Far under any converter's last bit, and far over where squares would underflow.
#define SILENCE 1e-10F

#define FIRST_CEILING 8.0F
#define MOST_CEILING 1e5F
#define HEADROOM 16.0F

enum { HALF = GJ_FEED_TAPS / 2 };

void gj_feeds_init(struct gj_feeds *feeds, struct gj_arena *arena, const struct gj_grid *grid,
                   size_t most_delay, size_t tail_frames)
{
    const size_t length = most_delay + 2 * grid->hop + GJ_FEED_TAPS + GJ_MAX_CHUNK;
    const size_t remembered = length + tail_frames + 4 * grid->hop;
    *feeds = (struct gj_feeds){
        .signal = gj_signal_kernels_for(gj_isa_best()),
        .array = gj_array_kernels_for(gj_isa_best()),
        .grid = *grid,
        .silent_frames = {remembered, remembered},
        .remembered_frames = remembered,
        .ceiling = FIRST_CEILING,
        .most_delay = (double)most_delay,
        .tap.whole = true,
    };
    for (int feed = 0; feed < 2; feed++) {
        gj_history_init(&feeds->sent[feed], arena, length);
        gj_history_init(&feeds->aligned[feed], arena, 4 * grid->hop);
    }
}

size_t gj_feeds_leading_silence(const struct gj_feeds *feeds, const float *const speakers[2],
                                size_t n_frames)
{
    size_t silent = n_frames;
    for (int feed = 0; feed < 2; feed++) {
        if (!speakers[feed] || feeds->array->peak(speakers[feed], silent) <= SILENCE)
            continue;
        silent = 0;
        while (!(fabsf(speakers[feed][silent]) > SILENCE))
            silent++;
    }
    return silent;
}

static void keep(struct gj_feeds *feeds, int feed, const float *samples, size_t n_frames)
{
    size_t sounding = feeds->array->peak(samples, n_frames) > SILENCE ? n_frames : 0;
    while (sounding > 0 && fabsf(samples[sounding - 1]) <= SILENCE)
        sounding--;
    size_t *silent = &feeds->silent_frames[feed];
    if (sounding > 0)
        *silent = n_frames - sounding;
    else if (*silent < feeds->remembered_frames)
        *silent += n_frames;
    gj_history_push(&feeds->sent[feed], samples, n_frames);
}

void gj_feeds_take(struct gj_feeds *feeds, const float *const speakers[2], size_t n_frames)
{
    float clean[2][GJ_MAX_CHUNK], mixed[GJ_MAX_CHUNK];
    for (int feed = 0; feed < 2; feed++) {
        const float *samples = speakers[feed] ? speakers[feed] : speakers[1 - feed];
        if (samples)
            feeds->signal->clean(clean[feed], samples, feeds->ceiling, n_frames);
        else
            memset(clean[feed], 0, n_frames * sizeof(float));
    }
    for (int feed = 0; feed < 2; feed++) {
        feeds->signal->mix(mixed, clean[0], 0.5F, clean[1], feed == GJ_FEED_MID ? 0.5F : -0.5F,
                           n_frames);
        keep(feeds, feed, mixed, n_frames);
    }
}

void gj_feeds_allow(struct gj_feeds *feeds, float power)
{
    const float wanted = gj_smaller(HEADROOM * sqrtf(power), MOST_CEILING);
    feeds->ceiling = gj_clip(wanted, feeds->ceiling, 2 * feeds->ceiling);
}

int gj_feeds_live(const struct gj_feeds *feeds)
{
    if (feeds->silent_frames[GJ_FEED_SIDE] < feeds->remembered_frames)
        return 2;
    return feeds->silent_frames[GJ_FEED_MID] < feeds->remembered_frames;
}

bool gj_feeds_shift(struct gj_feeds *feeds, double frames)
{
    const double delay = feeds->delay + frames;
    feeds->delay = delay < 0 ? 0 : delay > feeds->most_delay ? feeds->most_delay : delay;
    return feeds->delay == delay;
}

void gj_feeds_drift(struct gj_feeds *feeds, size_t n_frames)
{
    if (gj_feeds_adjustable(feeds))
        gj_feeds_shift(feeds, feeds->drift * (double)n_frames);
}

// A windowed sinc.
static void start_tick(struct gj_feeds *feeds)
{
    struct gj_feed_tap *tap = &feeds->tap;
    gj_feeds_drift(feeds, feeds->grid.tick);
    tap->delay = (size_t)(feeds->delay + 0.5);
    const float part = (float)(feeds->delay - (double)tap->delay);
    tap->whole = tap->delay < HALF || fabsf(part) < 1e-6F;
    if (tap->whole)
        return;
    const float sine = sinf((float)M_PI * part) / (float)M_PI;
#pragma omp simd
    for (int i = 0; i < GJ_FEED_TAPS; i++) {
        const float offset = (float)(i - HALF) + part;
        const float window = gj_larger(0, 1 - offset * offset / ((HALF - 0.5F) * (HALF - 0.5F)));
        tap->taps[i] = (float)(1 - 2 * (i & 1)) * sine / offset * window * window * window;
    }
}

// The first frame is `age` frames before the present, or after it if negative.
static void read_delayed(struct gj_feeds *feeds, ptrdiff_t age, size_t n_frames)
{
    const struct gj_feed_tap *tap = &feeds->tap;
    float scratch[GJ_CHUNK_ROOM];
    for (int feed = 0; feed < 2; feed++) {
        const float *from =
            gj_history_last(&feeds->sent[feed], (size_t)((ptrdiff_t)tap->delay + age));
        if (!tap->whole && feeds->silent_frames[feed] < feeds->remembered_frames) {
            feeds->signal->fir(scratch, from - HALF, tap->taps, GJ_FEED_TAPS, n_frames);
            from = scratch;
        }
        gj_history_push(&feeds->aligned[feed], from, n_frames);
    }
}

bool gj_feeds_foresee(struct gj_feeds *feeds)
{
    const size_t hop = feeds->grid.hop, tick = feeds->grid.tick;
    if (feeds->delay < (double)(hop + GJ_FEED_TAPS))
        return false;
    for (size_t start = 0; start < hop; start += tick) {
        start_tick(feeds);
        for (size_t done = 0; done < tick; done += GJ_MAX_CHUNK)
            read_delayed(feeds, -(ptrdiff_t)(start + done),
                         tick - done < GJ_MAX_CHUNK ? tick - done : GJ_MAX_CHUNK);
    }
    return true;
}

void gj_feeds_align(struct gj_feeds *feeds, size_t phase, size_t n_frames)
{
    if (phase % feeds->grid.tick == 0)
        start_tick(feeds);
    read_delayed(feeds, (ptrdiff_t)n_frames, n_frames);
}
