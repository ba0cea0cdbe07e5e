// The lines of --meters: the daemon's readings, each with its time in the input.
#pragma once

#include "dsp/interface/driver.h"
#include "lab/measure/meters.h"

#include <stdio.h>

// Starts zeroed.
struct meter_log {
    const char *name;
    FILE *file; // NULL unless it is open
    struct gj_meters *meters;
    int rate;
    const struct gj_settings *settings;
    uint64_t n_frames, reported_frames;
    double busy_s;
};

// "-" is standard output. Close it after a failure too.
bool meter_log_open(struct meter_log *log, const char *path, int rate,
                    const struct gj_settings *settings, struct gj_error *error);

// For each block of up to GJ_MAX_CHUNK frames, with `dry` and `cleaned`, and the time that the
// engine took. Each new report of the engine's becomes a line at once.
bool meter_log_take(struct meter_log *log, const struct gj_buffers *buffers, size_t n_frames,
                    const struct gj_report *report, double busy_s, struct gj_error *error);

void meter_log_close(struct meter_log *log);
