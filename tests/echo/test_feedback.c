// The whole engine in a closed loop: its output plays into the room that its microphones hear.
#include "dsp/engine/engine.h"
#include "dsp/kernels/signal.h"
#include "dsp/parameters/builtin_presets.h"
#include "dsp/stages/echo/shifter.h"
#include "lab/scene/room.h"
#include "lab/scene/speech.h"
#include "tests/support/check.h"

#include <complex.h>
#include <stdlib.h>

enum { RATE = 16000, BLOCK = 64, TAPS = 5600, WINDOW = RATE / 40 };

#define TALKER_LEVEL 0.04
#define OVER_HOWLING_DB 15

static struct gj_error error;

struct hall {
    struct gj_settings settings;
    struct gj_engine *engine;
    float path[2][TAPS]; // to each microphone, last tap first
    struct gj_clip talker[2];
    struct gj_clip played; // TAPS + BLOCK frames of silence, then the output
    size_t at;
    bool howled;
};

static struct gj_clip silence(size_t n_frames)
{
    struct gj_clip clip = {0};
    assert_true(gj_clip_extend(&clip, n_frames, &error));
    return clip;
}

static struct gj_response_pair response_at(double angle_deg, double distance_m)
{
    struct gj_room room = gj_room_default();
    room.t60_s = 0.35;
    struct gj_response_pair response = {0};
    assert_true(gj_room_response(&room, RATE, angle_deg, distance_m, &response, &error));
    return response;
}

// At `over_db` more than the gain at which the plain sum would howl in the voice's band.
static void place_loudspeaker(struct hall *hall, double angle_deg, double over_db)
{
    struct gj_response_pair response = response_at(angle_deg, 1.5);
    const size_t taps = response.taps[0].n_frames < TAPS ? response.taps[0].n_frames : TAPS;
    double most = 0;
    for (int hz = 100; hz < RATE / 2; hz += 3) {
        const double complex turn = cexp(2 * M_PI * I * hz / RATE);
        double complex sum = 0;
        for (size_t i = 0; i < taps; i++)
            sum = sum * turn + (response.taps[0].samples[i] + response.taps[1].samples[i]) / 2;
        most = fmax(most, cabs(sum));
    }
    for (int mic = 0; mic < 2; mic++)
        for (size_t i = 0; i < taps; i++)
            hall->path[mic][TAPS - 1 - i] =
                (float)(pow(10, over_db / 20) / most) * response.taps[mic].samples[i];
    gj_response_free(&response);
}

static struct gj_clip speech(void)
{
    struct gj_clip clip = {0};
    assert_true(gj_speech_load(&clip, GJ_VOICE_BOOK, RATE, &error));
    return clip;
}

// Notes of two seconds, every other one with vibrato.
static struct gj_clip song(void)
{
    static const double notes_hz[] = {196, 262, 220, 330, 294};
    struct gj_clip clip = silence(10 * (size_t)RATE);
    double phase = 0;
    for (size_t i = 0; i < clip.n_frames; i++) {
        const size_t note = i / (2 * (size_t)RATE);
        const double time = fmod((double)i / RATE, 2);
        const double vibrato = note % 2 ? 0 : 0.015 * sin(2 * M_PI * 5.5 * time);
        phase += 2 * M_PI * notes_hz[note] * (1 + vibrato) / RATE;
        for (int k = 1; k <= 12; k++)
            clip.samples[i] += (float)(fmin(1, 20 * fmin(time, 2 - time)) * sin(k * phase) / k);
    }
    return clip;
}

// Takes the voice.
static struct hall *hall_create(struct gj_clip voice, int seconds)
{
    struct hall *hall = calloc(1, sizeof *hall);
    assert_non_null(hall);
    const size_t n_frames = (size_t)seconds * RATE;
    hall->played = silence(TAPS + BLOCK + n_frames + GJ_FIR_STEP);
    hall->talker[0] = silence(n_frames);
    hall->talker[1] = silence(n_frames);
    struct gj_response_pair response = response_at(0, 0.2);
    gj_clip_scale(&voice, TALKER_LEVEL / sqrt(gj_clip_variance(&voice)));
    assert_true(gj_response_apply(&response, &voice, 0, hall->talker, false, &error));
    gj_response_free(&response);
    gj_clip_free(&voice);

    struct gj_values values = gj_values_default();
    gj_builtin_preset_apply(gj_builtin_preset_find("stage"), &values);
    hall->settings = gj_values_settings(&values);
    hall->engine = gj_engine_create(
        &(struct gj_engine_setup){RATE, 1, .limiter = true, .settings = &hall->settings}, &error);
    assert_non_null(hall->engine);
    return hall;
}

static void hall_destroy(struct hall *hall)
{
    gj_engine_destroy(hall->engine);
    gj_clip_free(&hall->talker[0]);
    gj_clip_free(&hall->talker[1]);
    gj_clip_free(&hall->played);
    free(hall);
}

static float *output_of(const struct hall *hall)
{
    return hall->played.samples + TAPS + BLOCK;
}

static void run_until(struct hall *hall, double seconds)
{
    const struct gj_signal_kernels *kernels = gj_signal_kernels_for(gj_isa_best());
    for (; hall->at < (size_t)(seconds * RATE); hall->at += BLOCK) {
        float mics[2][GJ_CHUNK_ROOM];
        for (int mic = 0; mic < 2; mic++) {
            kernels->fir(mics[mic], hall->played.samples + hall->at, hall->path[mic], TAPS, BLOCK);
            kernels->mix(mics[mic], mics[mic], 1, hall->talker[mic].samples + hall->at, 1, BLOCK);
        }
        const struct gj_buffers buffers = {{mics[0], mics[1]}, .out = output_of(hall) + hall->at};
        gj_engine_process(hall->engine, &buffers, BLOCK);
        hall->howled |= gj_engine_report(hall->engine)->echo.howling;
    }
}

static double power_db(const float *samples, size_t from, size_t n_frames)
{
    double energy = 1e-20;
    for (size_t i = from; i < from + n_frames; i++)
        energy += samples[i] * samples[i];
    return 10 * log10(energy / (double)n_frames);
}

// The output against the talker, from then to now.
static double level_db(const struct hall *hall, double from_s)
{
    const size_t from = (size_t)(from_s * RATE), count = hall->at - from;
    return power_db(output_of(hall), from, count) - power_db(hall->talker[0].samples, from, count);
}

static double peak_db(const struct hall *hall)
{
    double out = 0, talker = 0;
    for (size_t i = 0; i < hall->at; i++) {
        out = fmax(out, fabsf(output_of(hall)[i]));
        talker = fmax(talker, fabsf(hall->talker[0].samples[i]));
    }
    return 20 * log10(out / talker);
}

// For how long the output has been 3 dB over the talker at their loudest.
static double loud_s(const struct hall *hall)
{
    double loudest = -INFINITY, seconds = 0;
    for (size_t at = 0; at + WINDOW <= hall->at; at += WINDOW)
        loudest = fmax(loudest, power_db(hall->talker[0].samples, at, WINDOW));
    for (size_t at = 0; at + WINDOW <= hall->at; at += WINDOW)
        seconds += (power_db(output_of(hall), at, WINDOW) > loudest + 3) * (double)WINDOW / RATE;
    return seconds;
}

static void update(struct hall *hall)
{
    gj_engine_update(hall->engine, &hall->settings, NULL);
}

static void speech_and_song_are_held_from_a_cold_start(void **state)
{
    (void)state;
    for (int sung = 0; sung < 2; sung++) {
        struct hall *hall = hall_create(sung ? song() : speech(), 10);
        place_loudspeaker(hall, 40, OVER_HOWLING_DB);
        run_until(hall, 10);
        assert_at_most(peak_db(hall), 6);
        assert_near(level_db(hall, 3), 0, 2);
        assert_false(hall->howled);
        hall_destroy(hall);
    }
}

static void a_howl_is_ducked_reported_and_got_over(void **state)
{
    (void)state;
    for (int was_on = 0; was_on < 2; was_on++) {
        struct hall *hall = hall_create(speech(), 11);
        if (was_on)
            place_loudspeaker(hall, 40, OVER_HOWLING_DB);
        run_until(hall, 5);
        assert_false(hall->howled);
        place_loudspeaker(hall, -20, OVER_HOWLING_DB);
        run_until(hall, 11);
        assert_true(hall->howled);
        assert_at_most(loud_s(hall), 0.2);
        assert_at_most(peak_db(hall), 6);
        assert_near(level_db(hall, 9), 0, 2);
        hall_destroy(hall);
    }
}

static void the_loop_holds_through_mute_and_bypass_and_howls_when_switched_off(void **state)
{
    (void)state;
    struct hall *hall = hall_create(speech(), 9);
    place_loudspeaker(hall, 40, OVER_HOWLING_DB);
    hall->settings.mute = true;
    update(hall);
    run_until(hall, 1);
    assert_at_most(level_db(hall, 0.1), -100);
    hall->settings.mute = false;
    update(hall);
    run_until(hall, 5);
    hall->settings.bypass = true;
    update(hall);
    run_until(hall, 8);
    assert_near(level_db(hall, 5), 0, 2);
    assert_at_most(peak_db(hall), 6);
    hall->settings.feedback = false;
    update(hall);
    run_until(hall, 9);
    assert_at_least(level_db(hall, 8.5), 15);
    hall_destroy(hall);
}

static void with_no_loop_the_talker_passes_after_half_a_second(void **state)
{
    (void)state;
    struct hall *hall = hall_create(song(), 6);
    run_until(hall, 6);
    assert_near(level_db(hall, 0.5), 0, 1);
    assert_false(hall->howled);
    hall_destroy(hall);
}

static void the_shifter_moves_a_tone_up_and_keeps_its_level(void **state)
{
    (void)state;
    static const double rates[] = {8000, 48000, 192000}, tones_hz[] = {200, 2000};
    for (size_t i = 0; i < 6; i++) {
        const double rate = rates[i / 2], hz = tones_hz[i % 2];
        struct gj_shifter shifter;
        gj_shifter_init(&shifter, rate);
        double complex up = 0, down = 0;
        for (int n = 0; n < 2 * (int)rate; n++) {
            const double radians = 2 * M_PI * n / rate;
            float sample = (float)sin(hz * radians);
            gj_shifter_run(&shifter, &sample, &sample, 1);
            up += sample * cexp(I * (hz + 1.5) * radians) / rate;
            down += sample * cexp(I * (hz - 1.5) * radians) / rate;
        }
        assert_near(cabs(up), 1, 0.02);
        assert_at_most(cabs(down), 0.03);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(speech_and_song_are_held_from_a_cold_start),
        cmocka_unit_test(a_howl_is_ducked_reported_and_got_over),
        cmocka_unit_test(the_loop_holds_through_mute_and_bypass_and_howls_when_switched_off),
        cmocka_unit_test(with_no_loop_the_talker_passes_after_half_a_second),
        cmocka_unit_test(the_shifter_moves_a_tone_up_and_keeps_its_level),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
