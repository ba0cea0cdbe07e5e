// The commands, as docs/protocol.md describes them. Those that concern one connection are in rpc.c.
#pragma once

#include "protocol/control.h"

enum gj_command_id {
    GJ_COMMAND_GET,
    GJ_COMMAND_SET,
    GJ_COMMAND_DESCRIBE,
    GJ_COMMAND_RESET,
    GJ_COMMAND_AIM,
    GJ_COMMAND_WIRE,
    GJ_COMMAND_REVOKE,
    GJ_COMMAND_PRESETS_LIST,
    GJ_COMMAND_PRESETS_LOAD,
    GJ_COMMAND_PRESETS_SAVE,
    GJ_COMMAND_PRESETS_DELETE,
    GJ_COMMAND_PRESETS_EXPORT,
    GJ_COMMAND_PRESETS_IMPORT,
    GJ_COMMAND_RECORDINGS_LIST,
    GJ_COMMAND_RECORDINGS_START,
    GJ_COMMAND_RECORDINGS_STOP,
    GJ_COMMAND_RECORDINGS_DELETE,
    GJ_COMMAND_RECORDINGS_TICKET,
    GJ_PUBLIC_COMMANDS,
    // No client calls these by name.
    GJ_COMMAND_SET_QUIETLY =
        GJ_PUBLIC_COMMANDS,     // with no result, and skipped if the next undoes it
    GJ_COMMAND_WAIT,            // until earlier changes are done
    GJ_COMMAND_RECORDINGS_OPEN, // gives a descriptor, for the caller to close
    GJ_COMMANDS,
};

extern const struct gj_command gj_commands[GJ_COMMANDS];

// The results of `describe`, `presets.list` and `recordings.list`.
json_t *gj_control_describe(struct gj_control *control);
json_t *gj_control_presets(struct gj_control *control);
json_t *gj_control_recordings(struct gj_control *control);
