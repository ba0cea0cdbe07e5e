#include "tests/bench/library.h"

#include "dsp/gjbeam.h"
#include "tests/bench/measure.h"
#include "tests/bench/ours.h"

#include <stdio.h>
#include <stdlib.h>

static void create(gjbeam *beam, const struct sound *sound)
{
    (void)beam;
    gjbeam_destroy(gjbeam_create_array(sound->rate, sound->array));
}

static void set_live(gjbeam *beam, const struct sound *sound)
{
    (void)sound;
    gjbeam_set(beam, "width_deg", "90");
}

static void set_filter(gjbeam *beam, const struct sound *sound)
{
    (void)sound;
    gjbeam_set(beam, "filter", "fir");
}

static void save(gjbeam *beam, const struct sound *sound)
{
    (void)sound;
    gjbeam_save_calibration(beam);
}

static void play(gjbeam *beam, const struct sound *sound, size_t n_frames, size_t block)
{
    float *out = allocate(block, sizeof *out);
    for (size_t at = 0; at + block <= n_frames; at += block) {
        const float *in[GJ_MOST_MICROPHONES] = {0};
        for (int mic = 0; mic < GJ_MOST_MICROPHONES && sound->in[mic]; mic++)
            in[mic] = sound->in[mic] + at;
        gjbeam_process_array(beam, in, NULL, out, block);
    }
    free(out);
}

static void play_second(gjbeam *beam, const struct sound *sound)
{
    play(beam, sound, (size_t)sound->rate, 64);
}

static void play_frames(gjbeam *beam, const struct sound *sound)
{
    play(beam, sound, (size_t)sound->rate, 1);
}

static void play_minute(gjbeam *beam, const struct sound *sound)
{
    play(beam, sound, sound->n_frames, sound->n_frames);
}

static const struct {
    const char *name;
    void (*call)(gjbeam *, const struct sound *);
} rows[] = {
    {"`gjbeam_create` and `gjbeam_destroy`", create},
    {"`gjbeam_set`", set_live},
    {"`gjbeam_set`, to another filter", set_filter},
    {"`gjbeam_save_calibration`", save},
    {"`gjbeam_process`, 1 s in blocks of 64", play_second},
    {"the same, a frame at a time", play_frames},
    {"`gjbeam_process`, 60 s in one call", play_minute},
};

void bench_library(void)
{
    struct sound sounds[] = {sound_create(48000, 60, "0,0"), sound_create(48000, 60, NULL),
                             sound_create(48000, 60, "ring:4:6.5"),
                             sound_create(48000, 60, "ring:8:9"), sound_create(192000, 60, NULL)};
    const struct sound *end = sounds + sizeof sounds / sizeof sounds[0];
    puts("\n| Call, in ms | 1 microphone | 2 | 4 | 8 | 2 at 192 kHz |\n| --- | --- | --- | --- | "
         "--- | --- |");
    for (size_t row = 0; row < sizeof rows / sizeof rows[0]; row++) {
        printf("| %s |", rows[row].name);
        for (const struct sound *sound = sounds; sound < end; sound++) {
            double runs[ROUNDS];
            for (int round = 0; round < ROUNDS; round++) {
                gjbeam *beam = gjbeam_create_array(sound->rate, sound->array);
                if (!beam)
                    give_up(gjbeam_error(NULL));
                play(beam, sound, 64, 64);
                const double start = thread_seconds();
                rows[row].call(beam, sound);
                runs[round] = thread_seconds() - start;
                gjbeam_destroy(beam);
            }
            printf(" %.3g |", 1000 * quantile(runs, ROUNDS, 0.5));
        }
        puts("");
    }
    for (struct sound *sound = sounds; sound < end; sound++)
        sound_free(sound);
}
