#include "cli/tuning.h"

#include "protocol/locate.h"
#include "protocol/presets.h"
#include "protocol/text.h"
#include "protocol/weights_file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
    json_t *file = json_load_file(path, 0, NULL);
    change = gj_preset_find(json_object_get(file, "presets"), request->preset, error);
    json_decref(file);
    return change;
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

bool tuning_resolve(struct tuning *tuning, const struct tuning_request *request, double rate,
                    struct gj_error *error)
{
    *tuning = (struct tuning){0};
    struct gj_values values = gj_values_default();
    if (!apply_preset(&values, request, rate, error))
        return false;

    if (!gj_values_apply_texts(&values, request->assignments.items, request->assignments.count,
                               rate, error))
        return false;
    tuning->settings = gj_values_settings(&values);
    return !tuning->settings.tuning.weights[0] || gj_fail(error, "no filter takes weights yet");
}

void tuning_free(struct tuning *tuning)
{
    tuning->weights = NULL;
}
