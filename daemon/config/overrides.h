// What the options change in the saved state.
#pragma once

#include "daemon/config/options.h"
#include "daemon/state/state.h"

// Applies --preset and then --set, or else nothing. The array, if any, gives the angles' range.
bool overrides_tune(const struct options *options, int rate, const struct gj_geometry *geometry,
                    struct state *state, struct gj_error *error);

// The part of --set whose meaning depends on the sample rate, as a change; NULL if there is none.
json_t *overrides_lambdas(const struct options *options, const struct state *state);

// Takes those parts of the configuration file's wiring that were edited since it was last seen, so
// that whichever came last holds: the edit, or a choice on the page. Adds them to `picks`.
void overrides_follow_file(const struct options *options, struct state *state, struct picks *picks);

// The file's ports as above, and then those of the command line.
void overrides_wire(const struct options *options, struct state *state);
