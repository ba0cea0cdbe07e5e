#include "protocol/control/presets.h"

#include "protocol/control/text.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

struct builtin {
    const char *name;
    const char *summary;
    bool from_defaults; // or else it leaves alone what it does not name
    void (*adjust)(json_t *change);
};

static void adjust_nothing(json_t *change)
{
    (void)change;
}

static void adjust_low_delay(json_t *change)
{
    json_object_set_new(change, "delay_ms", json_real(2));
}

static void adjust_strong(json_t *change)
{
    json_object_set_new(change, "postfilter_db", json_real(22));
}

static void adjust_calls(json_t *change)
{
    json_object_set_new(change, "delay_ms", json_real(20));
}

static void adjust_textbook(json_t *change)
{
    json_object_update_new(change, json_pack("{sb sb sf sf}", "protect", false, "condition", false,
                                             "postfilter_db", 0.0, "delay_ms", 0.0));
    for (size_t i = 0; i < gj_filter_count; i++) {
        char name[64];
        snprintf(name, sizeof name, "%s.rate", gj_filters[i]->name);
        if (gj_filters[i]->tunables & GJ_TUNE_RATE)
            json_object_set_new(change, name, json_string("native"));
        snprintf(name, sizeof name, "%s.preemphasis", gj_filters[i]->name);
        if (gj_filters[i]->tunables & GJ_TUNE_PREEMPHASIS)
            json_object_set_new(change, name, json_real(0));
    }
}

static const struct builtin builtins[] = {
    {"speech", "The defaults: a clear voice in a room, with little delay.", true, adjust_nothing},
    {"low-delay", "For monitoring and stage use: less delay, and less noise removed.", true,
     adjust_low_delay},
    {"strong", "Cuts the remaining noise deeply, at some cost in naturalness.", true,
     adjust_strong},
    {"calls", "Spends the delay that a call can afford on removing more noise.", true,
     adjust_calls},
    {"textbook", "Turns off all that the papers lack. With real microphones it cancels the talker.",
     false, adjust_textbook},
};

enum { N_BUILTINS = sizeof builtins / sizeof builtins[0] };

static const struct builtin *find_builtin(const char *name)
{
    for (size_t i = 0; i < N_BUILTINS; i++)
        if (strcasecmp(builtins[i].name, name) == 0)
            return &builtins[i];
    return NULL;
}

static json_t *builtin_change(const struct builtin *builtin)
{
    json_t *change = json_object();
    if (builtin->from_defaults) {
        const struct gj_values defaults = gj_values_default();
        gj_values_collect(change, &defaults, NULL,
                          GJ_PARAMETER_NOT_IN_PRESET | GJ_PARAMETER_PLACEMENT);
    }
    builtin->adjust(change);
    return change;
}

// The name as it was saved, or NULL.
static const char *find_saved(const json_t *saved, const char *name)
{
    const char *key;
    json_t *change;
    json_object_foreach ((json_t *)saved, key, change)
        if (strcasecmp(key, name) == 0)
            return key;
    return NULL;
}

bool gj_preset_name(char clean[GJ_PRESET_NAME_SIZE], const char *name, struct gj_error *error)
{
    if (gj_text_trim(clean, GJ_PRESET_NAME_SIZE, name) && *clean && gj_text_printable(clean))
        return true;
    return gj_fail(error, "a preset's name must have 1 to %d bytes, and no control characters",
                   GJ_PRESET_NAME_SIZE - 1);
}

static void refuse_unknown(const json_t *saved, const char *name, struct gj_error *error)
{
    struct gj_suggestion suggestion = {.typed = name};
    char known[256] = "";
    for (size_t i = 0; i < N_BUILTINS; i++) {
        gj_suggestion_offer(&suggestion, builtins[i].name);
        gj_text_list(known, sizeof known, builtins[i].name);
    }
    const char *key;
    json_t *change;
    json_object_foreach ((json_t *)saved, key, change)
        gj_suggestion_offer(&suggestion, key);
    if (suggestion.hint[0])
        gj_fail(error, "unknown preset '%s'%s", name, suggestion.hint);
    else
        gj_fail(error, "unknown preset '%s'; the built-in ones are %s", name, known);
}

// A copy without what no preset may hold, however its names are spelled.
static json_t *keep_allowed(const json_t *change)
{
    json_t *allowed = json_object();
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)change, key, value) {
        char name[64];
        struct gj_error ignored;
        const struct gj_parameter *parameter =
            gj_text_trim(name, sizeof name, key) ? gj_parameter_find(name, &ignored) : NULL;
        if (!parameter || !(parameter->flags & GJ_PARAMETER_NOT_IN_PRESET))
            json_object_set_new(allowed, key, json_deep_copy(value));
    }
    return allowed;
}

json_t *gj_preset_find(const json_t *saved, const char *name, struct gj_error *error)
{
    char clean[GJ_PRESET_NAME_SIZE];
    if (!gj_preset_name(clean, name, error))
        return NULL;
    // The user's own comes first, in case a later release builds in a preset of its name.
    const char *key = find_saved(saved, clean);
    if (key)
        return keep_allowed(json_object_get(saved, key));
    const struct builtin *builtin = find_builtin(clean);
    if (builtin)
        return builtin_change(builtin);
    refuse_unknown(saved, clean, error);
    return NULL;
}

bool gj_preset_load(struct gj_values *values, const json_t *saved, const char *name, double rate,
                    struct gj_error *error)
{
    json_t *change = gj_preset_find(saved, name, error);
    const bool loaded = change && gj_values_apply(values, change, rate, error);
    json_decref(change);
    return loaded;
}

static void list_one(json_t *list, const char *name, const char *summary)
{
    json_array_append_new(list, json_pack("{ss sb ss}", "name", name, "builtin", summary != NULL,
                                          "summary", summary ? summary : ""));
}

json_t *gj_presets_list(const json_t *saved)
{
    json_t *list = json_array();
    for (size_t i = 0; i < N_BUILTINS; i++)
        if (!find_saved(saved, builtins[i].name))
            list_one(list, builtins[i].name, builtins[i].summary);
    const char *name;
    json_t *change;
    json_object_foreach ((json_t *)saved, name, change)
        list_one(list, name, NULL);
    return list;
}

json_t *gj_preset_capture(const struct gj_values *values)
{
    json_t *change = json_object();
    gj_values_collect(change, values, NULL, GJ_PARAMETER_NOT_IN_PRESET);
    return change;
}

bool gj_presets_has(const json_t *saved, const char *name)
{
    return find_saved(saved, name) != NULL;
}

static bool may_add(const json_t *saved, const char *name, bool adding, struct gj_error *error)
{
    if (find_builtin(name))
        return gj_fail(error, "'%s' is built in, and cannot be %s", name,
                       adding ? "replaced: pick another name" : "deleted");
    if (!adding) {
        refuse_unknown(saved, name, error);
        return false;
    }
    return json_object_size(saved) < GJ_MAX_PRESETS ||
           gj_fail(error, "there are %d presets already: delete one first", GJ_MAX_PRESETS);
}

json_t *gj_presets_edit(const json_t *saved, const char *name, json_t *change,
                        struct gj_error *error)
{
    char clean[GJ_PRESET_NAME_SIZE];
    if (!gj_preset_name(clean, name, error))
        return NULL;
    const char *old_name = find_saved(saved, clean);
    if (!old_name && !may_add(saved, clean, change != NULL, error))
        return NULL;

    json_t *edited = saved ? json_copy((json_t *)saved) : json_object();
    if (old_name && (!change || strcmp(old_name, clean) != 0))
        json_object_del(edited, old_name);
    if (change)
        json_object_set_new(edited, clean, keep_allowed(change));
    return edited;
}

bool gj_presets_check(const json_t *saved, struct gj_error *error)
{
    if (!json_is_object(saved) || json_object_size(saved) > GJ_MAX_PRESETS)
        return gj_fail(error, "the presets must be an object of at most %d", GJ_MAX_PRESETS);
    const char *name;
    json_t *change;
    json_object_foreach ((json_t *)saved, name, change) {
        char clean[GJ_PRESET_NAME_SIZE];
        struct gj_values values = gj_values_default();
        if (!gj_preset_name(clean, name, error))
            return false;
        if (!gj_values_apply(&values, change, GJ_MAX_RATE, error))
            return gj_fail(error, "in the preset '%s': %s", clean, error->text);
    }
    return true;
}
