#include "dsp/parameters/parameters.h"

#include "dsp/parameters/parse.h"

#include <strings.h>

#define GLOBAL(member) .offset = offsetof(struct gj_settings, member)
#define TUNING(member, bit) .offset = offsetof(struct gj_tuning, member), .tunable = (bit)

static const char *const rules[] = {"lms", "nlms", "rls", "exact", NULL};
static const char *const densities[] = {"uniform", "exponential", "laplace",
                                        "gamma",   "gaussian",    NULL};
static const char *const rates[] = {"native", "16000", "8000", NULL};
static const char *const enhancers[] = {"full", "light", NULL};
static const char *const wanted_sounds[] = {"voice", "any", NULL};

// The first three rows have their places named in parameters.h.
const struct gj_parameter gj_parameters[] = {
    {
        .name = "filter",
        .label = "Filter",
        .help = "The canceller that estimates the noise. Each remembers its own values.",
        .type = GJ_CHOICE,
        GLOBAL(filter),
    },
    {
        .name = "lambda",
        .label = "Forgetting factor",
        .help = "The share of its past that the filter keeps at each sample. 1 never forgets.",
        .scale = GJ_SCALE_MEMORY,
        .flags = GJ_PARAMETER_EVERY_FILTER,
        TUNING(memory_ms, GJ_TUNE_MEMORY),
    },
    {
        .name = "memory_ms",
        .label = "Memory",
        .unit = "ms",
        .help = "The forgetting factor as a time; 0 is endless. Short follows moving noise, long "
                "cancels steady noise more deeply.",
        .scale = GJ_SCALE_MEMORY,
        .flags = GJ_PARAMETER_EVERY_FILTER,
        TUNING(memory_ms, GJ_TUNE_MEMORY),
    },
    {
        .name = "mu",
        .label = "Step size",
        .help = "How far each update moves the weights. Large adapts fast, small settles closer.",
        .scale = GJ_SCALE_LOG,
        .flags = GJ_PARAMETER_EVERY_FILTER,
        TUNING(mu, GJ_TUNE_MU),
    },
    {
        .name = "rule",
        .label = "Rule",
        .help = "How the weights adapt: lms and nlms by steps of mu, rls and exact by least "
                "squares over the memory.",
        .type = GJ_CHOICE,
        .choices = rules,
        TUNING(rule, GJ_TUNE_RULE),
    },
    {
        .name = "taps",
        .label = "Taps",
        .help = "How many recent samples the filter sees: N + 1 in the thesis.",
        .type = GJ_INTEGER,
        .scale = GJ_SCALE_LOG,
        TUNING(taps, GJ_TUNE_TAPS),
    },
    {
        .name = "order",
        .label = "Order",
        .help = "The highest number of samples that are multiplied together.",
        .type = GJ_INTEGER,
        TUNING(order, GJ_TUNE_ORDER),
    },
    {
        .name = "odd_only",
        .label = "Odd orders only",
        .help = "Leaves out the even orders, which add nothing for noise that is symmetric about "
                "zero.",
        .type = GJ_SWITCH,
        TUNING(odd_only, GJ_TUNE_ODD_ONLY),
    },
    {
        .name = "bias",
        .label = "Bias",
        .help = "Adds a constant to the filter's inputs, for noise whose mean is not zero.",
        .type = GJ_SWITCH,
        .flags = GJ_PARAMETER_ADVANCED,
        TUNING(bias, GJ_TUNE_BIAS),
    },
    {
        .name = "hidden",
        .label = "Hidden units",
        .help = "The size of the network's hidden layer.",
        .type = GJ_INTEGER,
        TUNING(hidden, GJ_TUNE_HIDDEN),
    },
    {
        .name = "density",
        .label = "Density",
        .help = "The probability density that the filter assumes for its sources.",
        .type = GJ_CHOICE,
        .choices = densities,
        TUNING(density, GJ_TUNE_DENSITY),
    },
    {
        .name = "jammer_delay",
        .label = "Jammer delay",
        .unit = "samples",
        .help = "How much later the noise reaches one microphone than the other, at the filter's "
                "rate.",
        .type = GJ_INTEGER,
        TUNING(jammer_delay, GJ_TUNE_JAMMER_DELAY),
    },
    {
        .name = "sensitivity_db",
        .label = "Sensitivity limit",
        .unit = "dB",
        .help = "The most gain allowed for noise that is unrelated between the microphones, such "
                "as their own hiss.",
        TUNING(sensitivity_db, GJ_TUNE_SENSITIVITY),
    },
    {
        .name = "preemphasis",
        .label = "Pre-emphasis",
        .help = "Makes high frequencies count for more in adapting: a in 1 - a/z. 0 is off.",
        .flags = GJ_PARAMETER_ADVANCED | GJ_PARAMETER_OFF_ELSEWHERE,
        TUNING(preemphasis, GJ_TUNE_PREEMPHASIS),
    },
    {
        .name = "rate",
        .label = "Filter rate",
        .help = "The sample rate at which the filter works. Lower is cheaper and reaches further "
                "back; the voice keeps its full band.",
        .type = GJ_CHOICE,
        .choices = rates,
        .flags = GJ_PARAMETER_ADVANCED | GJ_PARAMETER_OFF_ELSEWHERE,
        TUNING(rate, GJ_TUNE_RATE),
    },
    {
        .name = "weights",
        .label = "Trained weights",
        .help =
            "A set made by gjbeam train, to start from or, with freeze, to keep. Empty is none.",
        .type = GJ_TEXT,
        .flags = GJ_PARAMETER_ADVANCED | GJ_PARAMETER_OFF_ELSEWHERE | GJ_PARAMETER_NAMES_FILE,
        TUNING(weights, GJ_TUNE_WEIGHTS),
    },
    {
        .name = "wanted",
        .label = "Keep",
        .help = "What is kept within the beam: voice is speech, song, whispers and laughter, and "
                "any is every sound.",
        .type = GJ_CHOICE,
        .choices = wanted_sounds,
        GLOBAL(wanted),
    },
    {
        .name = "postfilter_db",
        .label = "Post-filter",
        .unit = "dB",
        .help = "The deepest cut for the noise that the canceller leaves. 0 is off.",
        .most = GJ_MAX_POSTFILTER_DB,
        GLOBAL(postfilter_db),
    },
    {
        .name = "steer_deg",
        .label = "Steering",
        .unit = "°",
        .help = "The middle of the beam: 0 is straight ahead, and positive is toward in_2. It "
                "reaches ±180 where the microphones are not in a line.",
        .flags = GJ_PARAMETER_PLACEMENT | GJ_PARAMETER_GOES_ROUND,
        .least = -90,
        .most = 90,
        GLOBAL(steer_deg),
    },
    {
        .name = "width_deg",
        .label = "Beam width",
        .unit = "°",
        .help = "The whole width of the beam, around the steering. The talker is followed within "
                "it, and at its widest every voice is kept: 180, or 360 where the microphones are "
                "not in a line.",
        .flags = GJ_PARAMETER_PLACEMENT | GJ_PARAMETER_GOES_ROUND,
        .least = GJ_MIN_WIDTH_DEG,
        .most = 180,
        GLOBAL(width_deg),
    },
    {
        .name = "spacing_cm",
        .label = "Microphone spacing",
        .unit = "cm",
        .help = "The distance between the microphones; 0 is unknown. Give it to steer, or if it "
                "is not from 5 to 20 cm.",
        .flags = GJ_PARAMETER_PLACEMENT,
        .most = GJ_MAX_SPACING_CM,
        GLOBAL(spacing_cm),
    },
    {
        .name = "gain_db",
        .label = "Output gain",
        .unit = "dB",
        .help = "Makes the output louder or quieter, ahead of the limiter.",
        .flags = GJ_PARAMETER_NOT_IN_PRESET,
        .least = -60,
        .most = 24,
        GLOBAL(gain_db),
    },
    {
        .name = "mute",
        .label = "Mute",
        .help = "Silences the output.",
        .type = GJ_SWITCH,
        .flags = GJ_PARAMETER_NOT_IN_PRESET,
        GLOBAL(mute),
    },
    {
        .name = "bypass",
        .label = "Bypass",
        .help = "Gives the plain sum of the microphones, with the same delay.",
        .type = GJ_SWITCH,
        .flags = GJ_PARAMETER_NOT_IN_PRESET,
        GLOBAL(bypass),
    },
    {
        .name = "freeze",
        .label = "Freeze",
        .help = "Stops adapting, and keeps the weights as they are.",
        .type = GJ_SWITCH,
        GLOBAL(freeze),
    },
    {
        .name = "delay_ms",
        .label = "Look-ahead",
        .unit = "ms",
        .help = "The delay from input to output. From 16 ms on, the enhancer also corrects phases, "
                "and sounds cleaner.",
        .flags = GJ_PARAMETER_ADVANCED,
        .most = GJ_MAX_DELAY_MS,
        GLOBAL(delay_ms),
    },
    {
        .name = "protect",
        .label = "Protect the talker",
        .help = "Keeps the canceller from eating the voice when the microphones are not matched, "
                "and resets it if it does harm.",
        .type = GJ_SWITCH,
        .flags = GJ_PARAMETER_ADVANCED,
        GLOBAL(protect),
    },
    {
        .name = "condition",
        .label = "Condition the inputs",
        .help = "Removes DC, and evens out the level that the canceller sees.",
        .type = GJ_SWITCH,
        .flags = GJ_PARAMETER_ADVANCED,
        GLOBAL(condition),
    },
    {
        .name = "enhancer",
        .label = "Enhancer",
        .help = "The network that takes out the remaining noise: full, or light for a small "
                "processor.",
        .type = GJ_CHOICE,
        .choices = enhancers,
        .flags = GJ_PARAMETER_ADVANCED | GJ_PARAMETER_NOT_IN_PRESET,
        GLOBAL(enhancer),
    },
    {
        .name = "level_lufs",
        .label = "Leveller",
        .unit = "LUFS",
        .help = "The loudness at which voices are held, from -36 to -14. 0 is off.",
        .flags = GJ_PARAMETER_ZERO_IS_OFF,
        .least = GJ_MIN_LEVEL_LUFS,
        .most = GJ_MAX_LEVEL_LUFS,
        GLOBAL(level_lufs),
    },
    {
        .name = "feedback",
        .label = "Cancel feedback",
        .help = "For an output that plays into the same room: cancels it at the microphones, so "
                "that it does not howl.",
        .type = GJ_SWITCH,
        .flags = GJ_PARAMETER_PLACEMENT,
        GLOBAL(feedback),
    },
};

const size_t gj_parameter_count = sizeof gj_parameters / sizeof gj_parameters[0];
_Static_assert(sizeof gj_parameters <= GJ_MAX_PARAMETERS * sizeof gj_parameters[0],
               "widen gj_parameter_set");

const struct gj_parameter *gj_parameter_find(const char *name, struct gj_error *error)
{
    for (size_t i = 0; i < gj_parameter_count; i++)
        if (strcasecmp(gj_parameters[i].name, name) == 0)
            return &gj_parameters[i];
    struct gj_suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < gj_parameter_count; i++)
        gj_suggestion_offer(&suggestion, gj_parameters[i].name);
    gj_fail(error, "unknown parameter '%.64s'%s", name, suggestion.hint);
    return NULL;
}

gj_parameter_set gj_parameters_flagged(enum gj_parameter_flag flag)
{
    gj_parameter_set flagged = 0;
    for (size_t i = 0; i < gj_parameter_count; i++)
        if (gj_parameters[i].flags & flag)
            flagged |= gj_parameter_bit(&gj_parameters[i]);
    return flagged;
}

bool gj_parameter_applies(const struct gj_parameter *parameter, const struct gj_filter *filter)
{
    return !parameter->tunable || parameter->flags & GJ_PARAMETER_EVERY_FILTER ||
           parameter->tunable & filter->tunables;
}

bool gj_parameter_check_applies(const struct gj_parameter *parameter,
                                const struct gj_filter *filter, struct gj_error *error)
{
    if (gj_parameter_applies(parameter, filter))
        return true;
    char users[256] = "";
    for (size_t i = 0; i < gj_filter_count; i++)
        if (gj_parameter_applies(parameter, gj_filters[i]))
            gj_text_list(users, sizeof users, gj_filters[i]->name);
    return gj_fail(error, "%s does not apply to the filter %s, only to: %s", parameter->name,
                   filter->name, users);
}

bool gj_parameter_active(const struct gj_parameter *parameter, const struct gj_settings *settings)
{
    return !parameter->tunable ||
           parameter->tunable & gj_filter_active_tunables(settings->filter, &settings->tuning);
}

const char *gj_parameter_choice(const struct gj_parameter *parameter, int index)
{
    if (parameter->choices)
        return parameter->choices[index];
    return (size_t)index < gj_filter_count ? gj_filters[index]->name : NULL;
}

bool gj_parameter_allows_choice(const struct gj_parameter *parameter,
                                const struct gj_filter *filter, int index)
{
    return parameter->tunable != GJ_TUNE_DENSITY || filter->densities >> index & 1;
}
