#include "cli/remote/remote.h"
#include "cli/remote/show.h"
#include "protocol/control/presets.h"

#include <errno.h>
#include <string.h>

// An action gets the first member, and finds its options behind it.
struct preset_run {
    struct remote remote;
    bool names_only, replace;
};

static void show_list(json_t *result)
{
    size_t i;
    const json_t *preset;
    json_array_foreach (json_object_get(result, "presets"), i, preset)
        printf("%-16s  %s\n", text_in(preset, "name"),
               is_set(preset, "builtin") ? text_in(preset, "summary") : "(saved)");
    if (text_in(result, "loaded")[0])
        printf("\nLoaded: %s%s\n", text_in(result, "loaded"),
               is_set(result, "modified") ? ", and changed since" : "");
}

static void show_list_names(json_t *result)
{
    show_names(json_object_get(result, "presets"));
}

static void list(struct remote *remote)
{
    remote_print(remote, remote_call(remote, "presets.list", NULL),
                 ((struct preset_run *)remote)->names_only ? show_list_names : show_list);
}

static void load(struct remote *remote)
{
    remote_print(remote, remote_call(remote, "presets.load", remote_named(remote)), NULL);
}

static void save(struct remote *remote)
{
    remote_print(remote, remote_call(remote, "presets.save", remote_named(remote)), NULL);
}

static void delete_preset(struct remote *remote)
{
    remote_print(remote, remote_call(remote, "presets.delete", remote_named(remote)), NULL);
}

// The file is JSON already, so --json changes nothing.
static void export_preset(struct remote *remote)
{
    json_t *result = remote_call(remote, "presets.export", remote_named(remote));
    fputs(text_in(result, "text"), stdout);
    json_decref(result);
}

static bool read_preset_file(const char *path, json_t **text, struct gj_error *error)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    if (!file)
        return gj_fail(error, "cannot open %s: %s", path, strerror(errno));
    char bytes[GJ_MAX_PRESET_FILE_BYTES + 1];
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    const int cause = ferror(file) ? errno : 0;
    fclose(file);
    if (cause)
        return gj_fail(error, "cannot read %s: %s", path, strerror(cause));
    if (size > GJ_MAX_PRESET_FILE_BYTES)
        return gj_fail(error, "%s is too long: a preset has at most %d bytes", path,
                       GJ_MAX_PRESET_FILE_BYTES);
    *text = memchr(bytes, '\0', size) ? NULL : json_stringn(bytes, size);
    return *text || gj_fail(error, "%s is not UTF-8 text: save it as that", path);
}

static void import_preset(struct remote *remote)
{
    json_t *text = NULL;
    if (!read_preset_file(remote->call->operands[0], &text, &remote->call->error)) {
        remote_failed(remote, STATUS_FAILED);
        return;
    }
    json_t *params = json_pack("{so so* sb}", "text", text, "name", remote_text(remote, 1),
                               "replace", ((struct preset_run *)remote)->replace);
    remote_print(remote, remote_call(remote, "presets.import", params), show_name);
}

static const struct action actions[] = {
    {"list", "nothing more", 0, 0, list},
    {"load", "NAME", 1, 1, load},
    {"save", "NAME", 1, 1, save},
    {"delete", "NAME", 1, 1, delete_preset},
    {"export", "NAME", 1, 1, export_preset},
    {"import", "FILE [NAME]", 1, 2, import_preset},
    {0},
};

static enum status run(struct call *call)
{
    struct preset_run run = {0};
    const struct option_spec options[] = {
        {"names", NULL, "list only the names", .flag = &run.names_only},
        {"replace", NULL, "let an import replace a preset of its name", .flag = &run.replace},
        {0},
    };
    if (remote_start(&run.remote, call, options))
        remote_run_action(&run.remote, actions);
    return remote_finish(&run.remote);
}

const struct command preset_command = {
    .name = "preset",
    .summary = "list, load, save and move the daemon's presets",
    .operands = "[ACTION]",
    .most_operands = ANY_NUMBER,
    .description = "A preset holds the values of every filter, but not mute, bypass or gain_db.\n"
                   "\n"
                   "Actions:\n"
                   "  list                    the built-in and the saved presets; the default\n"
                   "  load NAME               apply one\n"
                   "  save NAME               keep the present values under that name\n"
                   "  delete NAME             remove a saved one\n"
                   "  export NAME             print one as a file\n"
                   "  import FILE [NAME]      save one from a file; - is standard input\n",
    .examples = "gjbeam preset save kitchen\n"
                "gjbeam preset load low-delay\n"
                "gjbeam preset export kitchen >kitchen.json\n",
    .run = run,
};
