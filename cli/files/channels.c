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
    return channel == choice->picked[0] || channel == choice->picked[1];
}

bool parse_channels(const char *microphones, const char *speakers, struct channel_choice *choice,
                    struct gj_error *error)
{
    *choice = (struct channel_choice){{0, 1}, N_MICROPHONES, speakers != NULL};
    int *picked = choice->picked;
    // One microphone is enough to take an echo from.
    const bool has_feed = speakers && strcasecmp(speakers, "none") != 0;
    if (microphones &&
        (parse_up_to_two(microphones, picked) != 2 || (picked[0] == picked[1] && !has_feed)))
        return gj_fail(error,
                       "--channels takes two different channels counted from 1, such as 3,4; "
                       "not \"%s\"",
                       microphones);
    if (!has_feed)
        return true;
    choice->count += parse_up_to_two(speakers, picked + N_MICROPHONES);
    if (choice->count == N_MICROPHONES)
        return gj_fail(error,
                       "--speakers takes one or two channels counted from 1, such as 3,4, or none; "
                       "not \"%s\"",
                       speakers);
    for (int i = N_MICROPHONES; i < choice->count; i++)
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
    double numbers[2] = {0, N_MICROPHONES};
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

static void pick_named_feeds(struct channel_choice *choice, const struct audio_in *in)
{
    choice->count = N_MICROPHONES;
    const char *name = tags_channel_names(in);
    for (int channel = 0; name && channel < in->n_channels; channel++) {
        name += strspn(name, ", ");
        if (!strncmp(name, "speaker_", 8) && choice->count < MOST_PICKED &&
            !is_microphone(choice, channel))
            choice->picked[choice->count++] = channel;
        name = strchr(name, ',');
    }
}

bool fit_channels(struct channel_choice *choice, const struct audio_in *in, struct gj_error *error)
{
    if (in->n_channels == 1)
        return gj_fail(error, "%s is mono; two channels are needed, one for each microphone",
                       in->name);
    if (!choice->feeds_given)
        pick_named_feeds(choice, in);
    for (int i = 0; i < choice->count; i++)
        if (choice->picked[i] >= in->n_channels)
            return gj_fail(error, "%s has %d channels, so there is no channel %d", in->name,
                           in->n_channels, choice->picked[i] + 1);
    if (in->rate < GJ_MIN_RATE || in->rate > GJ_MAX_RATE)
        return gj_fail(error, "%s has a sample rate of %d Hz; it must be from %d to %d", in->name,
                       in->rate, GJ_MIN_RATE, GJ_MAX_RATE);
    return true;
}
