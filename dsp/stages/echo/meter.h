// Estimates how much of the echo is removed. The talker only ever adds to the error, so in each
// band it follows a low quantile of the error over the estimate, while the echo is loud there.
#pragma once

#include "dsp/kernels/echo.h"

enum { GJ_ECHO_METER_BANDS = 4 };

// Starts zeroed.
struct gj_echo_meter {
    float echo[GJ_ECHO_METER_BANDS]; // its mean power
    float left_db[GJ_ECHO_METER_BANDS];
};

// Once a hop. `gain` is the path's.
GJ_REALTIME void gj_echo_meter_listen(struct gj_echo_meter *meter,
                                      const struct gj_echo_frame *frame, float gain, size_t bins);

GJ_REALTIME float gj_echo_meter_removed_db(const struct gj_echo_meter *meter);
