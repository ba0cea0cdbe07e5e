#include "cli/process/rehearsal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { BLOCK_FRAMES = 2048 };
static const double ENOUGH_TALK_S = 8, MOST_S = 30;
static const double REST_S = 0.5; // outlasts an echo

static const struct gj_report *hear(struct gj_driver *driver, const struct channel_choice *channels,
                                    float *const *samples, size_t at, size_t n_frames)
{
    float unheard[BLOCK_FRAMES];
    const struct gj_buffers buffers = buffers_of_channels(channels, samples, at, unheard);
    gj_driver_process(driver, &buffers, n_frames);
    return gj_driver_report(driver);
}

// The filters must let go of the last sound, or it would ring on into the file's start. They are
// frozen meanwhile, since a room that falls silent at once is nothing to learn from.
static bool rest(struct gj_driver *driver, const struct gj_settings *settings,
                 const struct channel_choice *channels, int rate, struct gj_error *error)
{
    struct gj_settings frozen = *settings;
    frozen.freeze = true;
    if (!gj_driver_set(driver, &frozen, NULL, error))
        return false;
    static float silence[BLOCK_FRAMES];
    float *samples[MOST_PICKED];
    for (int i = 0; i < MOST_PICKED; i++)
        samples[i] = silence;
    for (long left = (long)(REST_S * rate); left > 0; left -= BLOCK_FRAMES)
        hear(driver, channels, samples, 0, MIN(left, BLOCK_FRAMES));
    return gj_driver_set(driver, settings, NULL, error);
}

bool rehearse(struct opening *opening, struct gj_driver *driver, const struct gj_settings *settings,
              struct audio_in *in, const struct channel_choice *channels, struct gj_error *error)
{
    const size_t most = (size_t)(MOST_S * in->rate);
    for (int i = 0; i < channels->count; i++)
        if (!(opening->samples[i] = malloc((most + BLOCK_FRAMES) * sizeof(float))))
            return gj_fail(error, "out of memory");
    for (size_t n_talked = 0; opening->n_frames < most;) {
        float *next[MOST_PICKED];
        for (int i = 0; i < channels->count; i++)
            next[i] = opening->samples[i] + opening->n_frames;
        const long count =
            audio_in_read(in, channels->picked, channels->count, next, BLOCK_FRAMES, error);
        if (count < 0)
            return false;
        opening->n_frames += count;
        const struct gj_report *report = hear(driver, channels, next, 0, count);
        n_talked += report->talking ? count : 0;
        if (count == 0 || (double)n_talked >= ENOUGH_TALK_S * in->rate)
            break;
    }
    return rest(driver, settings, channels, in->rate, error);
}

void opening_free(struct opening *opening)
{
    for (int i = 0; i < MOST_PICKED; i++)
        free(opening->samples[i]);
    *opening = (struct opening){0};
}
