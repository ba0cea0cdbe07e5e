#include "cli/remote/remote.h"
#include "cli/remote/show.h"
#include "protocol/control/port_names.h"
#include "protocol/control/text.h"

#include <string.h>
#include <strings.h>

struct wish {
    const char *inputs, *array, *speakers, *microphone, *fallback;
    struct text_list outputs;
    bool later;
};

static bool add_side(json_t *params, const char *side, const char *text, struct gj_error *error)
{
    if (!text)
        return true;
    if (!json_object_get(params, side))
        json_object_set_new(params, side, json_array());
    json_t *names = json_object_get(params, side);
    const bool is_output = strcmp(side, "outputs") == 0;
    if (strcasecmp(text, is_output ? "none" : "auto") == 0)
        return true;
    if (strcasecmp(text, "none") != 0)
        return gj_port_names_split(names, text, error);
    json_array_append_new(names, json_string(""));
    json_array_append_new(names, json_string(""));
    return true;
}

static bool add_switch(json_t *params, const char *name, const char *text, struct gj_error *error)
{
    bool on = false;
    if (text && !gj_text_switch(text, &on))
        return gj_fail(error, "--%s must be on or off, not \"%s\"", name, text);
    if (text)
        json_object_set_new(params, name, json_boolean(on));
    return true;
}

static bool gather(const struct wish *wish, json_t *params, struct gj_error *error)
{
    if (!add_switch(params, "microphone", wish->microphone, error) ||
        !add_switch(params, "fallback", wish->fallback, error))
        return false;
    if (wish->array && json_object_set_new(params, "array", json_string(wish->array)) != 0)
        return gj_fail(error, "--array must be UTF-8 text");
    for (int i = 0; i < wish->outputs.count; i++)
        if (!add_side(params, "outputs", wish->outputs.items[i], error))
            return false;
    return add_side(params, "inputs", wish->inputs, error) &&
           add_side(params, "speakers", wish->speakers, error);
}

static void show_list(const char *heading, const json_t *names)
{
    printf("\n%s\n", heading);
    for (size_t i = 0; i < json_array_size(names); i++)
        printf("  %s\n", json_string_value(json_array_get(names, i)));
    if (json_array_size(names) == 0)
        puts("  none");
}

static void show_candidates(json_t *status)
{
    const json_t *ports = json_object_get(status, "ports");
    show_wiring(status);
    show_list("Ports that give audio:", json_object_get(ports, "sources"));
    show_list("Ports that take audio:", json_object_get(ports, "sinks"));
}

static void rewire(struct remote *remote, const struct wish *wish)
{
    json_t *params = json_object();
    if (!gather(wish, params, &remote->call->error))
        remote_failed(remote, STATUS_USAGE);
    if (json_object_size(params) == 0) {
        json_decref(params);
        remote_print(remote, remote_call(remote, "status", NULL), show_candidates);
        return;
    }
    json_object_set_new(params, "must_exist", json_boolean(!wish->later));
    remote_print(remote, remote_call(remote, "wire", params), NULL);
}

static enum status run(struct call *call)
{
    struct wish wish = {0};
    const struct option_spec options[] = {
        {"input", "PORT[,PORT]...", "one to eight microphones, or auto, or none",
         .text = &wish.inputs},
        {"array", "ARRAY", "where they are, as for gjbeamd, or auto", .text = &wish.array},
        {"fallback", "on|off", "while those are away, use another microphone",
         .text = &wish.fallback},
        {"output", "PORT", "a port that gets the voice, or none; may be given several times",
         .list = &wish.outputs},
        {"speakers", "PORT[,PORT]", "what the loudspeakers are sent, or auto, or none",
         .text = &wish.speakers},
        {"microphone", "on|off", "under PipeWire, offer the voice as a microphone",
         .text = &wish.microphone},
        {"later", NULL, "take ports that are not there yet", .flag = &wish.later},
        {0},
    };
    struct remote remote;
    if (remote_start(&remote, call, options))
        rewire(&remote, &wish);
    return remote_finish(&remote);
}

const struct command wire_command = {
    .name = "wire",
    .summary = "pick the daemon's ports, or list them",
    .description =
        "Connects the sides that are given, and to nothing else. The daemon remembers\n"
        "them. A port may be named as jack_lsp or as pw-link prints it. With no option,\n"
        "prints the connections and the ports to pick from.\n",
    .examples = "gjbeam wire\n"
                "gjbeam wire --input system:capture_3,system:capture_4\n"
                "gjbeam wire --microphone on\n",
    .run = run,
};
