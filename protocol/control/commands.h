// The commands, as docs/protocol.md describes them. Those that concern one connection are in rpc.c.
#pragma once

#include "protocol/control/control.h"

extern const struct gj_command gj_command_get, gj_command_set, gj_command_fade, gj_command_describe,
    gj_command_reset, gj_command_aim, gj_command_wire, gj_command_autostart, gj_command_scene,
    gj_command_revoke;
extern const struct gj_command gj_command_presets_list, gj_command_presets_load,
    gj_command_presets_save, gj_command_presets_delete, gj_command_presets_export,
    gj_command_presets_import;
extern const struct gj_command gj_command_recordings_list, gj_command_recordings_start,
    gj_command_recordings_stop, gj_command_recordings_delete, gj_command_recordings_ticket;

// All of the above, and then NULL. No client calls the others by name.
extern const struct gj_command *const gj_public_commands[];

// `set` with no result, which is skipped if the next one undoes it.
extern const struct gj_command gj_command_set_quietly;

// {"bypass"}: begins or ends a bypass that is never saved.
extern const struct gj_command gj_command_hold;

// Answers once earlier changes are done.
extern const struct gj_command gj_command_wait;

// Gives a descriptor, for the caller to close.
extern const struct gj_command gj_command_recordings_open;

// The results of `describe`, `presets.list` and `recordings.list`.
json_t *gj_control_describe(struct gj_control *control);
json_t *gj_control_presets(struct gj_control *control);
json_t *gj_control_recordings(struct gj_control *control);
