#include "cli/commands/tuning.h"

#include "dsp/parameters/builtin_presets.h"
#include "protocol/control/presets.h"
#include "protocol/control/text.h"
#include "protocol/stored/locate.h"
#include "protocol/stored/weights_file.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SAVED_PRESETS_VERSION = 1 };

static bool is_path(const char *name)
{
    const char *ending = strrchr(name, '.');
    return strchr(name, '/') || (ending && !strcasecmp(ending, ".json"));
}

static json_t *read_preset_file(const char *path, double rate, struct gj_error *error)
{
    size_t size;
    char *text = gj_file_read(path, GJ_MAX_PRESET_FILE_BYTES, &size, error);
    if (!text)
        return NULL;
    char name[GJ_PRESET_NAME_SIZE];
    struct gj_error cause;
    json_t *change = gj_preset_import(text, size, rate, name, &cause);
    free(text);
    if (!change)
        gj_fail(error, "%s: %s", path, cause.text);
    return change;
}

// NULL, with no cause, if there are none. With no state folder that is no fault unless one was
// named.
static json_t *read_saved_presets(const char *state_dir, struct gj_error *cause)
{
    struct gj_located daemon;
    char path[PATH_MAX];
    if (!gj_locate(state_dir, NULL, &daemon, state_dir ? cause : &(struct gj_error){0}) ||
        !gj_path_join(path, daemon.state_dir, "presets.json", cause) || access(path, F_OK) != 0)
        return NULL;
    json_error_t problem;
    json_t *file = json_load_file(path, 0, &problem), *saved = NULL;
    int version;
    if (!file)
        gj_fail(cause, "cannot read the saved presets in %s: %s", path, problem.text);
    else if (json_unpack(file, "{si so}", "version", &version, "presets", &saved) != 0 ||
             version != SAVED_PRESETS_VERSION)
        gj_fail(cause, "%s is damaged, or needs a newer gjbeam", path);
    saved = cause->text[0] ? NULL : json_incref(saved);
    json_decref(file);
    return saved;
}

static void tell_of_hidden_preset(const char *name)
{
    static atomic_bool told;
    if (gj_builtin_preset_find(name) && !atomic_exchange(&told, true))
        fprintf(stderr, "gjbeam: using your own preset '%s'; the other is '%s (built-in)'\n", name,
                name);
}

static json_t *find_preset(const struct tuning_request *request, double rate,
                           struct gj_error *error)
{
    const char *name = request->preset;
    if (is_path(name))
        return read_preset_file(name, rate, error);
    struct gj_error unreadable = {0};
    json_t *saved = read_saved_presets(request->state_dir, &unreadable);
    json_t *change = gj_preset_find(saved, name, error), *entry = gj_presets_entry(saved, name);
    if (!change && unreadable.text[0])
        *error = unreadable;
    if (json_is_false(json_object_get(entry, "builtin")))
        tell_of_hidden_preset(name);
    else if (json_number_value(json_object_get(change, "delay_ms")) ==
             gj_values_default().globals.delay_ms)
        json_object_del(change, "delay_ms"); // a built-in one that has no delay of its own
    json_decref(entry);
    json_decref(saved);
    return change;
}

static bool apply_preset(struct gj_values *values, const struct tuning_request *request,
                         double rate, struct gj_error *error)
{
    if (!request->preset)
        return true;
    json_t *change = find_preset(request, rate, error);
    const bool applied = change && gj_values_apply_stored(values, change, rate, error);
    json_decref(change);
    return applied;
}

bool find_weights(const char *name, const char *state_dir, char path[PATH_MAX],
                  struct gj_error *error)
{
    if (is_path(name))
        return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX ||
               gj_fail(error, "the weights' path is too long");
    struct gj_located daemon;
    struct gj_error cause;
    if (!gj_locate(state_dir, NULL, &daemon, &cause))
        return gj_fail(error,
                       "'%s' has no slash and does not end in .json, so it names weights in a "
                       "state folder; %s",
                       name, cause.text);
    char file[PATH_MAX + sizeof GJ_WEIGHTS_FOLDER GJ_WEIGHTS_SUFFIX];
    snprintf(file, sizeof file, GJ_WEIGHTS_FOLDER "/%s" GJ_WEIGHTS_SUFFIX, name);
    return gj_path_join(path, daemon.state_dir, file, error);
}

static struct gj_weights *load_weights(const char *name, const char *state_dir,
                                       struct gj_error *error)
{
    char path[PATH_MAX];
    return find_weights(name, state_dir, path, error) ? gj_weights_load(path, error) : NULL;
}

// Takes out `weights=`, which the daemon's parameter allows to be a name only.
static struct text_list split_off_weights(const struct text_list *assignments, char name[PATH_MAX])
{
    struct text_list rest = {0};
    for (int i = 0; i < assignments->count; i++) {
        const char *text = assignments->items[i];
        int value_at = 0;
        char key[8];
        const bool names_weights = sscanf(text, " %7[A-Za-z] = %n", key, &value_at) == 1 &&
                                   value_at && !strcasecmp(key, "weights");
        if (names_weights && !gj_text_trim(name, PATH_MAX, text + value_at))
            name[0] = '\0';
        if (!names_weights || !name[0])
            rest.items[rest.count++] = text;
    }
    return rest;
}

static void adopt_weights(struct gj_values *values, const struct gj_weights *weights)
{
    values->globals.filter = weights->filter;
    gj_weights_shape(weights, gj_values_tuning(values));
}

bool tuning_resolve(struct tuning *tuning, const struct tuning_request *request, double rate,
                    struct gj_error *error)
{
    *tuning = (struct tuning){0};
    struct gj_values values = gj_values_default();
    values.round = request->geometry && gj_geometry_extent(request->geometry).round;
    if (request->can_wait)
        values.globals.delay_ms = GJ_MAX_DELAY_MS;
    if (!apply_preset(&values, request, rate, error))
        return false;

    char name[PATH_MAX] = "";
    const struct text_list rest = split_off_weights(&request->assignments, name);
    if (name[0]) {
        tuning->weights = load_weights(name, request->state_dir, error);
        if (!tuning->weights)
            return false;
        adopt_weights(&values, tuning->weights);
    }
    if (!gj_values_apply_texts(&values, rest.items, rest.count, rate, error))
        return false;
    tuning->settings = gj_values_settings(&values);
    if (!values.round)
        gj_settings_fold_beam(&tuning->settings);
    if (tuning->weights || !tuning->settings.tuning.weights[0])
        return true;
    tuning->weights = load_weights(tuning->settings.tuning.weights, request->state_dir, error);
    return tuning->weights != NULL;
}

void tuning_free(struct tuning *tuning)
{
    gj_weights_destroy(tuning->weights);
    tuning->weights = NULL;
}
