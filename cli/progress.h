// One progress bar on standard error, drawn only if that is a terminal.
#pragma once

// `total` is the amount of work in any unit. If it is 0, for unknown, the unit is seconds of audio.
void progress_start(const char *label, double total);

// Any thread.
void progress_add(double amount);

// Erases the bar. The next progress_add draws it again, so a message can be printed in between.
void progress_clear(void);
