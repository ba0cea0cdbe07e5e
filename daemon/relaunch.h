// libjack can hang while it closes, holding a lock that every later call needs. The only way out is
// to run the program again in the same process. The tuning and the wiring go along, since the disk
// may not have them and the command line must not undo them.
#pragma once

#include "daemon/state/state.h"

// Returns only if it fails.
void relaunch(char *const *argv, const struct state *state);

// Before anything has changed: runs `wrapper` with our command line. Returns if that fails, or was
// done before.
void relaunch_through(const char *wrapper, char *const *argv);

// Takes what the last life passed on. False if this is the first.
bool relaunch_resume(struct state *state);
