#include "protocol/control/presets.h"

#include "dsp/parameters/builtin_presets.h"
#include "protocol/control/text.h"

#include <stdio.h>
#include <string.h>

#define BUILTIN_SUFFIX " (built-in)"

static json_t *builtin_change(const struct gj_builtin_preset *preset)
{
    struct gj_values values = gj_values_default();
    gj_builtin_preset_apply(preset, &values);
    json_t *change = json_object();
    for (size_t filter = 0; filter < gj_filter_count; filter++)
        for (size_t i = 0; i < gj_parameter_count; i++)
            if (gj_builtin_preset_sets(preset, &gj_parameters[i], filter))
                gj_values_collect_one(change, &values, &gj_parameters[i], filter);
    return change;
}

// The name as it was saved, or NULL. Stored presets may differ in case alone, so an exact match
// comes first.
static const char *find_saved(const json_t *saved, const char *name)
{
    const char *key, *found = NULL;
    json_t *change;
    json_object_foreach ((json_t *)saved, key, change)
        if (strcmp(key, name) == 0 || (!found && gj_text_same_letters(key, name)))
            found = key;
    return found;
}

static const struct gj_builtin_preset *find_builtin(const char *name)
{
    char bare[GJ_PRESET_NAME_SIZE];
    const char *suffix = strcasestr(name, BUILTIN_SUFFIX);
    if (!suffix || suffix[sizeof BUILTIN_SUFFIX - 1])
        return gj_builtin_preset_find(name);
    snprintf(bare, sizeof bare, "%.*s", (int)(suffix - name), name);
    return gj_builtin_preset_find(bare);
}

bool gj_preset_name(char clean[GJ_PRESET_NAME_SIZE], const char *name, struct gj_error *error)
{
    if (!gj_text_trim(clean, GJ_PRESET_NAME_SIZE, name) ||
        gj_text_length(clean) > GJ_PRESET_NAME_LETTERS)
        return gj_fail(error, "a preset's name can have at most %d characters",
                       GJ_PRESET_NAME_LETTERS);
    if (!*clean)
        return gj_fail(error, "a preset needs a name");
    return gj_text_printable(clean) ||
           gj_fail(error, "a preset's name must be one line of text, with no control characters");
}

static void refuse_unknown(const json_t *saved, const char *name, struct gj_error *error)
{
    struct gj_suggestion suggestion = {.typed = name};
    char known[256] = "";
    for (size_t i = 0; i < gj_builtin_preset_count; i++) {
        gj_suggestion_offer(&suggestion, gj_builtin_presets[i].name);
        gj_text_list(known, sizeof known, gj_builtin_presets[i].name);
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

// A preset holds none of what a filter has learned, so without trained weights it would freeze an
// empty one.
static void thaw_unless_trained(json_t *change)
{
    struct gj_values values = gj_values_default();
    struct gj_error ignored;
    if (json_is_true(json_object_get(change, "freeze")) &&
        gj_values_apply_stored(&values, change, GJ_MAX_RATE, &ignored) &&
        !gj_values_tuning(&values)->weights[0])
        json_object_set_new(change, "freeze", json_false());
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
    thaw_unless_trained(allowed);
    return allowed;
}

json_t *gj_preset_find(const json_t *saved, const char *name, struct gj_error *error)
{
    char clean[GJ_PRESET_NAME_SIZE];
    if (!gj_preset_name(clean, name, error))
        return NULL;
    const char *key = find_saved(saved, clean);
    if (key)
        return keep_allowed(json_object_get(saved, key));
    const struct gj_builtin_preset *builtin = find_builtin(clean);
    if (builtin)
        return builtin_change(builtin);
    refuse_unknown(saved, clean, error);
    return NULL;
}

bool gj_preset_load(struct gj_values *values, const json_t *saved, const char *name, double rate,
                    struct gj_error *error)
{
    json_t *change = gj_preset_find(saved, name, error);
    const bool loaded = change && gj_values_apply_stored(values, change, rate, error);
    json_decref(change);
    return loaded;
}

bool gj_preset_fits(const json_t *saved, const char *name, const struct gj_values *values,
                    double rate)
{
    struct gj_values loaded = *values;
    struct gj_error ignored;
    return gj_preset_load(&loaded, saved, name, rate, &ignored) &&
           !gj_values_differences(values, rate, &loaded, rate);
}

static json_t *builtin_entry(const json_t *saved, const struct gj_builtin_preset *preset)
{
    return json_pack("{ss+ sb ss}", "name", preset->name,
                     find_saved(saved, preset->name) ? BUILTIN_SUFFIX : "", "builtin", true,
                     "summary", preset->summary);
}

static json_t *saved_entry(const char *name)
{
    const struct gj_builtin_preset *namesake = gj_builtin_preset_find(name);
    return json_pack("{ss sb so}", "name", name, "builtin", false, "summary",
                     namesake ? json_sprintf("Your own. The built-in one of this name is '%s%s'.",
                                             namesake->name, BUILTIN_SUFFIX)
                              : json_string(""));
}

json_t *gj_presets_entry(const json_t *saved, const char *name)
{
    const char *key = find_saved(saved, name);
    const struct gj_builtin_preset *builtin = find_builtin(name);
    return key ? saved_entry(key) : builtin ? builtin_entry(saved, builtin) : NULL;
}

json_t *gj_presets_list(const json_t *saved)
{
    json_t *list = json_array();
    for (size_t i = 0; i < gj_builtin_preset_count; i++)
        json_array_append_new(list, builtin_entry(saved, &gj_builtin_presets[i]));
    const char *name;
    json_t *change;
    json_object_foreach ((json_t *)saved, name, change)
        json_array_append_new(list, saved_entry(name));
    return list;
}

json_t *gj_preset_capture(const struct gj_values *values)
{
    json_t *change = json_object();
    gj_values_collect(change, values, NULL, GJ_PARAMETER_NOT_IN_PRESET);
    return change;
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
        if (!gj_values_apply_stored(&values, change, GJ_MAX_RATE, error))
            return gj_fail(error, "in the preset '%s': %s", clean, error->text);
    }
    return true;
}
