#include "cli/files/channels.h"

#include "cli/files/tags.h"
#include "cli/options.h"
#include "dsp/base/settings.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

// Returns how many, or 0 on failure.
static int parse_list(const char *text, int *channels, int most)
{
    double numbers[GJ_MOST_MICROPHONES];
    const int count =
        parse_numbers(text, "", 1, AUDIO_MOST_CHANNELS, numbers, most, &(struct gj_error){0});
    for (int i = 0; i < count; i++) {
        if (numbers[i] != (int)numbers[i])
            return 0;
        channels[i] = (int)numbers[i] - 1;
    }
    return count;
}

static bool is_among(const int *channels, int count, int channel)
{
    for (int i = 0; i < count; i++)
        if (channels[i] == channel)
            return true;
    return false;
}

static bool check_distinct(const struct channel_choice *choice, struct gj_error *error)
{
    for (int i = 1; i < choice->count; i++)
        if (is_among(choice->picked, MIN(i, choice->n_microphones), choice->picked[i]))
            return gj_fail(error, "channel %d cannot be %s", choice->picked[i] + 1,
                           i < choice->n_microphones
                               ? "two microphones"
                               : "both a microphone and a loudspeaker's feed");
    return true;
}

// Keeps the feeds.
static void pick_microphones(struct channel_choice *choice, int first, int count)
{
    const int n_feeds = choice->count - choice->n_microphones;
    memmove(choice->picked + count, choice->picked + choice->n_microphones,
            n_feeds * sizeof *choice->picked);
    for (int i = 0; i < count; i++)
        choice->picked[i] = first + i;
    choice->n_microphones = count;
    choice->count = count + n_feeds;
}

static bool parse_microphones(const char *text, struct channel_choice *choice,
                              struct gj_error *error)
{
    int count = parse_list(text, choice->picked, GJ_MOST_MICROPHONES);
    if (count == 0)
        return gj_fail(error,
                       "--channels takes 1 to %d channels counted from 1, such as 3,4; not \"%s\"",
                       GJ_MOST_MICROPHONES, text);
    if (count == 2 && choice->picked[0] == choice->picked[1])
        count = 1;
    choice->count = choice->n_microphones = count;
    if (geometry_of_channels(choice))
        return gj_array_check_count(&choice->array, count, error);
    return count <= 2 ||
           gj_fail(error, "%d microphones need --array, to say where they are", count);
}

bool parse_array_channels(const char *array, const char *microphones, const char *speakers,
                          struct channel_choice *choice, struct gj_error *error)
{
    *choice = (struct channel_choice){.microphones_given = microphones != NULL,
                                      .feeds_given = speakers != NULL};
    if ((array && !gj_array_parse(array, &choice->array, error)) ||
        (microphones && !parse_microphones(microphones, choice, error)))
        return false;
    if (!microphones && !array)
        pick_microphones(choice, 0, 2);
    if (speakers && strcasecmp(speakers, "none") != 0) {
        choice->count += parse_list(speakers, choice->picked + choice->count, MOST_FEEDS);
        if (choice->count == choice->n_microphones)
            return gj_fail(error,
                           "--speakers takes one or two channels counted from 1, such as 3,4, or "
                           "none; not \"%s\"",
                           speakers);
    }
    return check_distinct(choice, error);
}

bool parse_channels(const char *microphones, const char *speakers, struct channel_choice *choice,
                    struct gj_error *error)
{
    return parse_array_channels(NULL, microphones, speakers, choice, error);
}

const struct gj_geometry *geometry_of_channels(const struct channel_choice *choice)
{
    return choice->array.geometry.count ? &choice->array.geometry : NULL;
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

// In a file that gjbeam made, " at ring:4:7" follows the names of the channels.
static bool find_named_array(const struct audio_in *in, struct gj_array *array,
                             struct gj_error *error)
{
    const char *names = tags_channel_names(in), *start = names ? strstr(names, " at ") : NULL;
    char text[512];
    if (!start || start > strchrnul(names, ';') || sscanf(start, " at %511[^;]", text) != 1)
        return true;
    const bool parsed = gj_array_parse(text, array, error);
    array->device = NULL; // its other channels were left out
    return parsed;
}

static bool pick_usual_microphones(struct channel_choice *choice, const struct audio_in *in,
                                   struct gj_error *cause)
{
    if (!geometry_of_channels(choice) && !find_named_array(in, &choice->array, cause))
        return false;
    const bool is_ours = tags_channel_names(in);
    if (!geometry_of_channels(choice)) {
        const bool is_mono = in->n_channels == 1 || (is_ours && !is_named(in, 1, "in_"));
        pick_microphones(choice, 0, is_mono ? 1 : 2);
        return true;
    }
    int n_inputs = is_ours ? 0 : in->n_channels;
    while (is_named(in, n_inputs, "in_"))
        n_inputs++;
    const int first = gj_array_first_channel(&choice->array, n_inputs, cause);
    if (first >= 0)
        pick_microphones(choice, first, choice->array.geometry.count);
    return first >= 0 && check_distinct(choice, cause);
}

static void pick_named_feeds(struct channel_choice *choice, const struct audio_in *in)
{
    choice->count = choice->n_microphones;
    for (int channel = 0; channel < in->n_channels; channel++)
        if (is_named(in, channel, "speaker_") &&
            !is_among(choice->picked, choice->n_microphones, channel) &&
            choice->count < choice->n_microphones + MOST_FEEDS)
            choice->picked[choice->count++] = channel;
}

bool fit_channels(struct channel_choice *choice, const struct audio_in *in, struct gj_error *error)
{
    struct gj_error cause;
    if (!choice->microphones_given && !pick_usual_microphones(choice, in, &cause))
        return gj_fail(error, "%s: %s", in->name, cause.text);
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
    if (in->n_channels == 1 || choice->n_microphones == 1)
        return gj_fail(error, "%s is mono, or one microphone is picked; this takes two", in->name);
    choice->microphones_given = true;
    return fit_channels(choice, in, error);
}
