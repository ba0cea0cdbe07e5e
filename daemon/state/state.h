// What the daemon remembers, and the files' formats. Each part is one JSON file with a version of
// its own, so that damage to one costs no other. Nothing here touches the disk.
#pragma once

#include "daemon/wiring/choice.h"
#include "dsp/analysis/reports/report.h"
#include "protocol/control/presets.h"

enum state_part { STATE_SETTINGS, STATE_WIRING, STATE_PRESETS, STATE_CALIBRATION, N_STATE_PARTS };

enum { STATE_MAX_FILE_BYTES = 4 << 20 };

struct state {
    struct gj_values values;
    char loaded_preset[GJ_PRESET_NAME_SIZE]; // or empty; saved with the values
    struct wiring wiring;
    struct wiring configured; // what the configuration file last said, to tell when it is edited
    struct choice chosen;     // the last automatic choice of inputs
    json_t *presets;          // as in protocol/control/presets.h
    struct gj_calibration calibration;
    struct port_list calibrated; // the inputs that it was learned on, if known
};

void state_init(struct state *state);
void state_release(struct state *state);

// NULL, or what is no name, stands for none.
void state_set_loaded_preset(struct state *state, const char *name);

const char *state_file_name(enum state_part part);

enum state_verdict { STATE_GOOD, STATE_DAMAGED, STATE_NEWER };

// Replaces that part of the state if the verdict is good, and gives the cause if it is not.
enum state_verdict state_parse(const char *text, size_t size, enum state_part part,
                               struct state *state, struct gj_error *error);

// The file's text, to be freed. NULL if out of memory.
char *state_format(const struct state *state, enum state_part part);
