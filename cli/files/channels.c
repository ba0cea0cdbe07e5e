#include "cli/files/channels.h"

#include "cli/files/tags.h"
#include "cli/options.h"
#include "dsp/base/settings.h"

#include <stdio.h>
#include <string.h>

// Returns how many, or 0 on failure.
static int parse_up_to_two(const char *text, int channels[2])
{
    double numbers[2];
    const int count =
        parse_numbers(text, "", 1, AUDIO_MOST_CHANNELS, numbers, 2, &(struct gj_error){0});
    for (int i = 0; i < count; i++) {
        if (numbers[i] != (int)numbers[i])
            return 0;
        channels[i] = (int)numbers[i] - 1;
    }
    return count;
}

static bool is_microphone(const struct channel_choice *choice, int channel)
{
    return channel == choice->picked[0] || channel == choice->picked[choice->n_microphones - 1];
}

bool parse_channels(const char *microphones, const char *speakers, struct channel_choice *choice,
                    struct gj_error *error)
{
    *choice = (struct channel_choice){.picked = {0, 1},
                                      .microphones_given = microphones != NULL,
                                      .feeds_given = speakers != NULL};
    int *picked = choice->picked;
    choice->n_microphones = microphones ? parse_up_to_two(microphones, picked) : MOST_MICROPHONES;
    if (choice->n_microphones == 0)
        return gj_fail(error,
                       "--channels takes one or two channels counted from 1, such as 3,4; "
                       "not \"%s\"",
                       microphones);
    if (choice->n_microphones == 2 && picked[0] == picked[1])
        choice->n_microphones = 1;
    choice->count = choice->n_microphones;
    if (!speakers || !strcasecmp(speakers, "none"))
        return true;
    choice->count += parse_up_to_two(speakers, picked + choice->count);
    if (choice->count == choice->n_microphones)
        return gj_fail(error,
                       "--speakers takes one or two channels counted from 1, such as 3,4, or none; "
                       "not \"%s\"",
                       speakers);
    for (int i = choice->n_microphones; i < choice->count; i++)
        if (is_microphone(choice, picked[i]))
            return gj_fail(error, "channel %d cannot be both a microphone and a loudspeaker's feed",
                           picked[i] + 1);
    return true;
}

bool parse_raw_layout(const char *text, struct raw_layout *raw, struct gj_error *error)
{
    *raw = (struct raw_layout){0};
    if (!text)
        return true;
    const char *comma = strchrnul(text, ',');
    char samples[32];
    snprintf(samples, sizeof samples, "%.*s", (int)(comma - text), text);
    double numbers[2] = {0, 2};
    if (!parse_choice(samples, "", sample_format_names, &raw->samples, error) || !raw->samples ||
        !*comma || !parse_numbers(comma + 1, "", 1, GJ_MAX_RATE, numbers, 2, error) ||
        numbers[0] != (int)numbers[0] || numbers[1] != (int)numbers[1] ||
        numbers[1] > AUDIO_MOST_CHANNELS)
        return gj_fail(error,
                       "--raw-in takes the samples (pcm16, pcm24, pcm32 or float), the rate and "
                       "the number of channels, such as pcm16,48000,2; not \"%s\"",
                       text);
    raw->rate = (int)numbers[0];
    raw->n_channels = (int)numbers[1];
    return true;
}

struct gj_buffers buffers_of_channels(const struct channel_choice *choice, float *const *samples,
                                      size_t at, float *out)
{
    struct gj_buffers buffers = {0};
    buffers.out = out;
    for (int i = 0; i < choice->n_microphones; i++)
        buffers.in[i] = samples[i] + at;
    for (int i = choice->n_microphones; i < choice->count; i++)
        buffers.speakers[i - choice->n_microphones] = samples[i] + at;
    return buffers;
}

// Whether gjbeam made the file, and gave the channel a name that starts so.
static bool is_named(const struct audio_in *in, int channel, const char *start)
{
    const char *name = tags_channel_names(in);
    for (; name && channel > 0; channel--) {
        name = strchr(name, ',');
        name = name ? name + strspn(name, ", ") : NULL;
    }
    return name && !strncmp(name, start, strlen(start));
}

static bool has_one_microphone(const struct audio_in *in)
{
    return in->n_channels == 1 || (tags_channel_names(in) && !is_named(in, 1, "in_"));
}

static void pick_named_feeds(struct channel_choice *choice, const struct audio_in *in)
{
    choice->count = choice->n_microphones;
    for (int channel = 0; channel < in->n_channels; channel++)
        if (is_named(in, channel, "speaker_") && !is_microphone(choice, channel) &&
            choice->count < choice->n_microphones + MOST_FEEDS)
            choice->picked[choice->count++] = channel;
}

bool fit_channels(struct channel_choice *choice, const struct audio_in *in, struct gj_error *error)
{
    if (!choice->microphones_given && has_one_microphone(in)) {
        memmove(choice->picked + 1, choice->picked + 2, MOST_FEEDS * sizeof *choice->picked);
        choice->count -= choice->n_microphones - 1;
        choice->n_microphones = 1;
    }
    if (!choice->feeds_given)
        pick_named_feeds(choice, in);
    for (int i = 0; i < choice->count; i++)
        if (choice->picked[i] >= in->n_channels)
            return gj_fail(error, "%s has %d channel%s, so there is no channel %d", in->name,
                           in->n_channels, in->n_channels > 1 ? "s" : "", choice->picked[i] + 1);
    if (in->rate < GJ_MIN_RATE || in->rate > GJ_MAX_RATE)
        return gj_fail(error, "%s has a sample rate of %d Hz; it must be from %d to %d", in->name,
                       in->rate, GJ_MIN_RATE, GJ_MAX_RATE);
    return true;
}

bool fit_pair(struct channel_choice *choice, const struct audio_in *in, struct gj_error *error)
{
    return fit_channels(choice, in, error) &&
           (choice->n_microphones == 2 ||
            gj_fail(error, "%s is mono, or one microphone is picked; this takes two", in->name));
}
