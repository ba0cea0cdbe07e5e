// Each file of the saved state, and a preset file. What loads must load again once it is saved.
#include "daemon/state/state.h"
#include "protocol/control/presets.h"
#include "tests/fuzz/fuzz.h"

static void read_as_state(const char *text, size_t size, enum state_part part)
{
    struct state state;
    struct gj_error error;
    state_init(&state);
    if (state_parse(text, size, part, &state, &error) == STATE_GOOD) {
        char *saved = state_format(&state, part);
        assert(saved);
        const enum state_verdict verdict = state_parse(saved, strlen(saved), part, &state, &error);
        assert(verdict == STATE_GOOD);
        check_values_reload(&state.values);
        free(saved);
    }
    state_release(&state);
}

static void read_as_preset(const char *text, size_t size)
{
    struct gj_error error;
    char name[GJ_PRESET_NAME_SIZE];
    json_t *change = gj_preset_import(text, size, 48000, name, &error);
    json_t *saved = change ? gj_presets_edit(NULL, name[0] ? name : "hall", change, &error) : NULL;
    const bool loads = !saved || gj_presets_check(saved, &error);
    assert(loads);
    json_decref(saved);
    json_decref(change);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (enum state_part part = 0; part < N_STATE_PARTS; part++)
        read_as_state((const char *)data, size, part);
    read_as_preset((const char *)data, size);
    return 0;
}
