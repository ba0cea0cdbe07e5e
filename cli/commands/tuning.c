#include "cli/commands/tuning.h"

#include "protocol/control/presets.h"
#include "protocol/control/text.h"
#include "protocol/stored/locate.h"
#include "protocol/stored/weights_file.h"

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

static json_t *find_saved_preset(const char *path, const char *name, struct gj_error *error)
{
    json_error_t cause;
    json_t *file = json_load_file(path, 0, &cause);
    json_t *saved, *change = NULL;
    int version;
    if (!file)
        gj_fail(error, "cannot read the saved presets in %s: %s", path, cause.text);
    else if (json_unpack(file, "{si so}", "version", &version, "presets", &saved) != 0 ||
             version != SAVED_PRESETS_VERSION)
        gj_fail(error, "%s is damaged, or needs a newer gjbeam", path);
    else
        change = gj_preset_find(saved, name, error);
    json_decref(file);
    return change;
}

static json_t *find_preset(const struct tuning_request *request, double rate,
                           struct gj_error *error)
{
    if (is_path(request->preset))
        return read_preset_file(request->preset, rate, error);
    json_t *change = gj_preset_find(NULL, request->preset, error);
    if (change)
        return change;
    // With no state folder, the complaint about the name is the more useful one.
    struct gj_located daemon;
    struct gj_error unused;
    char path[PATH_MAX];
    if (!gj_locate(request->state_dir, NULL, &daemon, request->state_dir ? error : &unused) ||
        !gj_path_join(path, daemon.state_dir, "presets.json", error))
        return NULL;
    if (access(path, F_OK) != 0)
        return NULL;
    return find_saved_preset(path, request->preset, error);
}

static bool apply_preset(struct gj_values *values, const struct tuning_request *request,
                         double rate, struct gj_error *error)
{
    if (!request->preset)
        return true;
    json_t *change = find_preset(request, rate, error);
    const bool applied = change && gj_values_apply(values, change, rate, error);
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
