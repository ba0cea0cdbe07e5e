// The automatic choice of two inputs.
#pragma once

#include "daemon/wiring/survey.h"

// From what is known of a port that records: names, descriptions and properties, in one text.
enum device_class device_classify(const char *words);

struct choice {
    struct port_list inputs; // two, or none
    double made_s;           // when they last changed
};

// Keeps the choice unless it has gone or a better class of device has come. A new one is two
// ports of one card that no other daemon uses. `own_name` settles which of two daemons gives way
// if they chose at the same moment.
void choice_update(struct choice *choice, const struct survey *survey, const char *own_name,
                   double now_s);
