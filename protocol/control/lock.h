// Locks the beam on whoever just spoke, as a wake-word program wants, and frees it. A lock is never
// saved, and lapses: a program that forgot it would leave the beam deaf to the next wake word.
// Control thread only.
#pragma once

#include "protocol/control/control.h"
#include "protocol/control/meter_reading.h"

enum { GJ_LOCK_S = 60 };

extern const struct gj_command gj_command_lock, gj_command_free;

// For each reading of the meters.
void gj_lock_note_talker(struct gj_control *control, const struct gj_meter_reading *reading);

// Frees the beam if its time is up. False once it is not locked.
bool gj_lock_watch(struct gj_control *control);
