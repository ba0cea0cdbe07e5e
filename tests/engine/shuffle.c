#include "tests/engine/shuffle.h"

#include "dsp/filters/filter.h"
#include "tests/support/check.h"

struct shuffle shuffle_start(double rate)
{
    struct shuffle shuffle = {.rate = rate, .settings = gj_settings_default(), .random = {7}};
    struct gj_error error;
    shuffle.engine = gj_engine_create(
        &(struct gj_engine_setup){rate, 2, true, .settings = &shuffle.settings}, &error);
    assert_non_null(shuffle.engine);
    return shuffle;
}

static bool one_in(struct gj_random *random, unsigned count)
{
    return gj_random_bits(random) % count == 0;
}

static struct gj_settings draw_settings(struct gj_random *random, struct gj_settings settings)
{
    if (one_in(random, 3)) {
        const size_t index = one_in(random, 3) ? 0 : gj_random_bits(random) % gj_filter_count;
        settings.filter = gj_filters[index];
        settings.tuning = settings.filter->defaults;
        if (settings.filter->tunables & GJ_TUNE_RULE)
            settings.tuning.rule = (int)(gj_random_bits(random) % (GJ_RULE_EXACT + 1));
        if (settings.filter->tunables & GJ_TUNE_TAPS)
            settings.tuning.taps = 6;
        settings.protect = !one_in(random, 4);
        settings.delay_ms = one_in(random, 4) ? 0 : GJ_MAX_DELAY_MS * gj_random_uniform(random);
        if (settings.delay_ms < 2)
            settings.tuning.rate = GJ_RATE_NATIVE;
    }
    settings.tuning.memory_ms = 5000 * gj_random_uniform(random);
    settings.tuning.mu = settings.filter->defaults.mu * gj_random_uniform(random);
    settings.postfilter_db = one_in(random, 3) ? 0 : 30 * gj_random_uniform(random);
    settings.steer_deg = one_in(random, 2) ? 0 : 180 * gj_random_uniform(random) - 90;
    settings.spacing_cm = one_in(random, 2) ? 0 : GJ_MAX_SPACING_CM * gj_random_uniform(random);
    settings.gain_db = 20 * gj_random_uniform(random);
    settings.bypass = one_in(random, 8);
    settings.freeze = one_in(random, 8);
    settings.mute = one_in(random, 8);
    return settings;
}

static void send_change(struct shuffle *shuffle)
{
    const struct gj_settings settings = draw_settings(&shuffle->random, shuffle->settings);
    struct gj_canceller *canceller = NULL;
    struct gj_error error;
    if (gj_settings_need_rebuild(&shuffle->settings, &settings)) {
        canceller = gj_canceller_create(shuffle->rate, 2, &settings, NULL, &error);
        if (!canceller)
            fail_msg("%s: %s", settings.filter->name, error.text);
    }
    gj_engine_update(shuffle->engine, &settings, canceller);
    shuffle->settings = settings;
    shuffle->sent++;
    shuffle->built += canceller != NULL;
}

void shuffle_step(struct shuffle *shuffle)
{
    if (one_in(&shuffle->random, 16))
        gj_engine_reset(shuffle->engine);
    else if (one_in(&shuffle->random, 16))
        gj_engine_aim(shuffle->engine);
    else
        send_change(shuffle);
    for (struct gj_canceller *retired; (retired = gj_engine_collect(shuffle->engine));) {
        gj_canceller_destroy(retired);
        shuffle->collected++;
    }
}

float shuffle_play(struct gj_engine *engine, struct gj_random *random, size_t n_frames)
{
    float noise[SHUFFLE_MOST_FRAMES + 3], out[2][SHUFFLE_MOST_FRAMES], peak = 0;
    for (size_t i = 0; i < n_frames + 3; i++)
        noise[i] = (float)(gj_random_uniform(random) - 0.5);
    const struct gj_buffers paths[] = {{{noise, noise + 3}, .out = out[0]},
                                       {{noise, noise + 3}, .out = out[1]}};
    gj_engine_process(engine, paths, n_frames);
    for (size_t i = 0; i < n_frames; i++)
        peak = isfinite(out[0][i]) ? fmaxf(peak, fabsf(out[0][i])) : INFINITY;
    return peak;
}
