// The automatic choice of the inputs.
#pragma once

#include "daemon/wiring/survey.h"

// From what is known of a port that records: names, descriptions and properties, in one text.
enum device_class device_classify(const char *words);

// The lists have one port, two or none.
struct choice {
    struct port_list inputs;
    struct port_list favourite; // to come back to, if it is away
    bool by_user;               // the favourite is, or was last, the desktop's default source
    double made_s;              // when the inputs last changed
};

// Makes the desktop's default source the favourite, if the user has chosen one.
void choice_follow_desktop(struct choice *choice, const struct survey *survey);

// Takes the user's favourite whenever it is there. Otherwise keeps the inputs unless they have
// gone, or the favourite or a better kind of device has come. New ones are on one card, and no
// other daemon uses them. `own_name` settles which of two daemons gives way if they chose at the
// same moment.
void choice_update(struct choice *choice, const struct survey *survey, const char *own_name,
                   double now_s);
