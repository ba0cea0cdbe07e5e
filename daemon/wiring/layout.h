// Which ports are the microphones, and where those are: from the array that the user gave, or the
// one that a device is known to be.
#pragma once

#include "daemon/wiring/survey.h"
#include "dsp/base/geometry.h"

struct layout {
    struct port_list inputs;     // for in_1 and so on
    int n_ports;                 // that the daemon needs for inputs; at least two
    struct gj_geometry geometry; // of no microphones for a plain pair, or for one
    char array[ARRAY_TEXT_SIZE]; // its text, or ""
    struct gj_error misfit;      // why only the first two inputs are used, or empty
};

// Before the automatic choice: puts the devices that are arrays first, each as a whole.
void layout_favour_arrays(const struct wiring *wiring, struct survey *survey);

// For the inputs that the wiring names.
struct layout layout_of_picked(const struct wiring *wiring, const struct survey *survey);

// For the device that the automatic choice took. `by_hand`: the user has patched inputs besides.
struct layout layout_of_chosen(const struct wiring *wiring, const struct survey *survey,
                               const struct port_list *chosen, bool by_hand);
