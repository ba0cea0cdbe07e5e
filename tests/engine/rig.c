#include "tests/engine/rig.h"

#include "dsp/base/arena.h"
#include "dsp/base/bands.h"
#include "dsp/filters/filter.h"
#include "lab/scene/speech.h"

#include <stdlib.h>

static struct gj_arena arena;

int rig_teardown(void **state)
{
    (void)state;
    gj_arena_free(arena);
    arena = (struct gj_arena){0};
    return 0;
}

float *rig_silence(size_t n_frames)
{
    return GJ_TAKE(&arena, float, n_frames);
}

static struct gj_source speaker(enum gj_voice voice, int rate, double angle_deg, double distance_m)
{
    struct gj_clip *clip = GJ_TAKE(&arena, struct gj_clip, 1);
    struct gj_error error;
    if (!gj_speech_load(clip, voice, rate, &error))
        fail_msg("%s", error.text);
    gj_arena_adopt(&arena, clip->samples, free);
    return (struct gj_source){
        .sound = clip, .arrival = GJ_BY_ROOM, .angle_deg = angle_deg, .distance_m = distance_m};
}

struct gj_source rig_talker(int rate, double angle_deg)
{
    return speaker(GJ_VOICE_BOOK, rate, angle_deg, 0.6);
}

struct gj_source rig_rival(int rate, double angle_deg)
{
    return speaker(GJ_VOICE_CARDS, rate, angle_deg, 1);
}

struct gj_source rig_noise(double angle_deg)
{
    return (struct gj_source){.density = GJ_DENSITY_GAUSSIAN,
                              .arrival = GJ_BY_ROOM,
                              .angle_deg = angle_deg,
                              .distance_m = 1};
}

struct gj_scene_setup rig_room(int rate, double seconds, const struct gj_source *talker,
                               const struct gj_source *jammer)
{
    struct gj_scene_setup setup = gj_scene_setup_default(rate, seconds);
    setup.stage.room.t60_s = 0.3;
    setup.sensor_snr_db = 45;
    setup.talker = talker;
    setup.jammers = jammer;
    setup.n_jammers = jammer != NULL;
    return setup;
}

struct gj_scene rig_build(const struct gj_scene_setup *setup)
{
    struct gj_scene scene;
    struct gj_error error;
    if (!gj_scene_build(&scene, setup, &error))
        fail_msg("%s", error.text);
    // An odd number of microphones has a spare clip.
    for (int mic = 0; mic < GJ_MOST_MICROPHONES && scene.talker[mic].samples; mic++) {
        gj_arena_adopt(&arena, scene.talker[mic].samples, free);
        gj_arena_adopt(&arena, scene.noise[mic].samples, free);
    }
    for (size_t i = 0; i < setup->n_speakers; i++)
        gj_arena_adopt(&arena, scene.feeds[i].samples, free);
    return scene;
}

struct gj_scene rig_tone(int rate, double seconds, double hz, double amplitude)
{
    struct gj_scene scene = {
        .rate = rate, .n_frames = (size_t)(seconds * rate), .n_microphones = 2};
    for (int mic = 0; mic < 2; mic++) {
        scene.talker[mic] = (struct gj_clip){rig_silence(scene.n_frames), scene.n_frames};
        scene.noise[mic] = (struct gj_clip){rig_silence(scene.n_frames), scene.n_frames};
        for (size_t i = 0; i < scene.n_frames; i++)
            scene.talker[mic].samples[i] =
                (float)(amplitude * sin(2 * M_PI * hz * (double)i / rate));
    }
    return scene;
}

struct gj_settings rig_settings(const char *filter)
{
    struct gj_settings settings = gj_settings_default();
    settings.filter = gj_filter_find(filter);
    settings.tuning = settings.filter->defaults;
    return settings;
}

const struct gj_settings *rig_any(void)
{
    static struct gj_settings settings;
    settings = gj_settings_default();
    settings.wanted = GJ_WANTED_ANY;
    return &settings;
}

struct gj_settings rig_wanted(void **state)
{
    struct gj_settings settings = gj_settings_default();
    settings.wanted = *(const int *)*state;
    return settings;
}

static void destroy_engine(void *engine)
{
    gj_engine_destroy(engine);
}

static struct take start(const struct gj_scene *scene, const struct gj_settings *settings,
                         const struct gj_calibration *calibration,
                         const struct gj_geometry *geometry)
{
    const size_t n = scene->n_frames;
    struct take take = {
        .scene = scene,
        .settings = settings ? *settings : gj_settings_default(),
        .block = 256,
        .out = rig_silence(n),
        .removed = rig_silence(n),
        .dry = rig_silence(n),
        .noise_out = rig_silence(n),
        .noise_dry = rig_silence(n),
    };
    for (int mic = 2; mic < scene->n_microphones; mic++)
        take.others[mic] = rig_silence(n);
    const struct gj_engine_setup setup = {
        scene->rate, 2, true, &take.settings, .calibration = calibration, .geometry = geometry};
    struct gj_error error;
    take.engine = gj_arena_adopt(&arena, gj_engine_create(&setup, &error), destroy_engine);
    if (!take.engine)
        fail_msg("%s", error.text);
    gj_engine_report(take.engine);
    return take;
}

struct take take_start_from(const struct gj_scene *scene, const struct gj_settings *settings,
                            const struct gj_calibration *calibration)
{
    return start(scene, settings, calibration, NULL);
}

struct take take_start_with(const struct gj_scene *scene, const struct gj_settings *settings,
                            const struct gj_geometry *geometry)
{
    return start(scene, settings, NULL, geometry);
}

struct take take_start(const struct gj_scene *scene, const struct gj_settings *settings)
{
    return take_start_from(scene, settings, NULL);
}

void take_play_to(struct take *take, double seconds)
{
    const struct gj_scene *scene = take->scene;
    const size_t end = (size_t)fmin(seconds * scene->rate, (double)scene->n_frames);
    while (take->at < end) {
        const size_t at = take->at, count = end - at < take->block ? end - at : take->block;
        // The first two microphones go in where the outputs come out.
        float *mixture[GJ_MOST_MICROPHONES] = {take->out + at, take->removed + at};
        struct gj_buffers paths[] = {
            {.out = take->out + at, .noise = take->removed + at, .dry = take->dry + at},
            {.out = take->noise_out + at, .dry = take->noise_dry + at},
        };
        for (int mic = 0; mic < scene->n_microphones; mic++) {
            paths[0].in[mic] = mixture[mic] = mic < 2 ? mixture[mic] : take->others[mic];
            paths[1].in[mic] = scene->noise[mic].samples + at;
        }
        paths[0].speakers[0] = scene->feeds[0].samples ? scene->feeds[0].samples + at : NULL;
        gj_scene_mix(scene, at, count, mixture);
        gj_engine_process(take->engine, paths, count);
        take->at += count;
    }
}

struct take take_whole(const struct gj_scene *scene, const struct gj_settings *settings)
{
    struct take take = take_start(scene, settings);
    take_play_to(&take, INFINITY);
    return take;
}

void take_change(struct take *take, const struct gj_settings *settings)
{
    struct gj_canceller *canceller = NULL;
    struct gj_error error;
    if (gj_settings_need_rebuild(&take->settings, settings))
        assert_non_null(canceller =
                            gj_engine_create_canceller(take->engine, settings, NULL, &error));
    gj_engine_update(take->engine, settings, canceller);
    take->settings = *settings;
}

// Of `signal` less `less`, which may be NULL.
static double weighted_level_db(const struct take *take, const float *signal, const float *less,
                                double from_s, double to_s)
{
    const int rate = take->scene->rate;
    struct gj_band_analyser *analyser = gj_band_analyser_create(rate, 0.06);
    const size_t size = gj_band_analyser_frames(analyser);
    float *frame = rig_silence(size);
    double total[GJ_BANDS] = {0}, power[GJ_BANDS];
    assert_at_most(to_s * rate, (double)take->at);
    for (size_t at = (size_t)(from_s * rate); at + size <= (size_t)(to_s * rate); at += size / 2) {
        for (size_t i = 0; i < size; i++)
            frame[i] = signal[at + i] - (less ? less[at + i] : 0);
        gj_band_analyser_run(analyser, frame, power);
        for (int band = 0; band < GJ_BANDS; band++)
            total[band] += power[band];
    }
    gj_band_analyser_destroy(analyser);
    for (int band = 0; band < GJ_BANDS; band++)
        total[band] = 10 * log10(total[band]);
    return gj_bands_weigh(total, rate);
}

double take_talker_db(const struct take *take, double from_s, double to_s)
{
    return weighted_level_db(take, take->out, take->noise_out, from_s, to_s) -
           weighted_level_db(take, take->dry, take->noise_dry, from_s, to_s);
}

double take_kept_db(const struct take *take, const struct gj_clip *heard, double from_s,
                    double to_s)
{
    return weighted_level_db(take, take->out, take->noise_out, from_s, to_s) -
           weighted_level_db(take, heard->samples, NULL, from_s, to_s);
}

double take_gain_db(const struct take *take, double from_s, double to_s)
{
    const double talker_db = take_talker_db(take, from_s, to_s);
    const bool has_talker = gj_clip_variance(&take->scene->talker[0]) > 0;
    return (has_talker ? talker_db : 0) -
           weighted_level_db(take, take->noise_out, NULL, from_s, to_s) +
           weighted_level_db(take, take->noise_dry, NULL, from_s, to_s);
}

double take_level_db(const struct take *take, double from_s, double to_s)
{
    const size_t from = (size_t)(from_s * take->scene->rate);
    const size_t count = (size_t)(to_s * take->scene->rate) - from;
    return 10 * log10(gj_clip_variance(&(struct gj_clip){take->out + from, count}) /
                      gj_clip_variance(&(struct gj_clip){take->dry + from, count}));
}

double rig_peak(const float *samples, size_t n_frames)
{
    double peak = 0;
    for (size_t i = 0; i < n_frames; i++) {
        if (!isfinite(samples[i]))
            fail_msg("sample %zu is not finite", i);
        peak = fmax(peak, fabsf(samples[i]));
    }
    return peak;
}

void assert_no_burst(const struct take *take)
{
    const size_t span = (size_t)take->scene->rate / 100;
    for (size_t at = 10 * span; at + 2 * span <= take->at; at += span)
        assert_at_most(rig_peak(take->out + at, span),
                       fmin(1, 3 * rig_peak(take->dry + at - 10 * span, 12 * span) + 1e-6));
}
