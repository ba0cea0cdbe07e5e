// Arrays as people name them, and the common devices. Any thread.
//
//     respeaker-usb               a device
//     line:4:3   ring:6:9.3       how many, then the pitch or the diameter in cm
//     4.7,0/0,3.3,3.3/-4.7,0      X,Y or X,Y,Z in cm for each
#pragma once

#include "dsp/base/error.h"
#include "dsp/base/geometry.h"

#include <stddef.h>

struct gj_device {
    const char *name, *summary;
    const char *places; // as an array's text
    // Of the channels that it offers, the microphones are a run from `first_channel`, counted from
    // 0. The others are processed mixes and loopbacks.
    int n_channels, first_channel;
    const char *marks[2]; // parts of the names that it gives itself; or NULL
};

extern const struct gj_device gj_devices[];
extern const size_t gj_device_count;

struct gj_array {
    struct gj_geometry geometry;
    const struct gj_device *device; // NULL unless it was named
};

// Nothing changes on failure.
bool gj_array_parse(const char *text, struct gj_array *array, struct gj_error *error);

// Fails unless the array has this many microphones.
bool gj_array_check_count(const struct gj_array *array, int n_inputs, struct gj_error *error);

// Which of a source's channels is the first microphone; the others follow it. -1, with the cause,
// if it has too few.
int gj_array_first_channel(const struct gj_array *array, int n_channels, struct gj_error *error);

// The device that a port, node or card of this name and with this many channels is; or NULL.
const struct gj_device *gj_device_recognise(const char *name, int n_channels);
