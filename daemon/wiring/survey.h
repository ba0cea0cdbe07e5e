// The audio ports of other programs at one moment, in the sound server's order. Plain data.
#pragma once

#include "daemon/wiring/wiring.h"

// Where the talker's microphones are likely to be plugged in, from worst to best.
enum device_class {
    DEVICE_NONE, // the port does not record, or would close a loop
    DEVICE_LOOPBACK,
    DEVICE_WEBCAM,
    DEVICE_BUILT_IN,
    DEVICE_HEADSET,
    DEVICE_USB,
    DEVICE_ARRAY, // it names itself as one, or has the channels for the one that is given
};

enum port_text {
    TEXT_NAME, // CLIENT:PORT
    TEXT_ALIAS_1,
    TEXT_ALIAS_2,
    TEXT_LINK_NAME, // as pw-link prints it
    // The name and the link name less the number that PipeWire adds while the device's old node,
    // or its twin, is there.
    TEXT_PLAIN_NAME,
    TEXT_PLAIN_LINK_NAME,
    TEXT_CARD,     // the same for all ports of one sound card
    TEXT_TAKEN_BY, // another gjbeamd that has it as an input
    N_PORT_TEXTS
};

struct foreign_port {
    char *texts[N_PORT_TEXTS]; // NULL for what it lacks; never the name
    bool gives;                // audio; otherwise it takes it
    bool own;                  // it belongs to the daemon's virtual microphone
    bool voice;                // it is the one that takes the voice for that
    bool loops;                // it may give back the daemon's own output
    bool default_source;       // of the source that the user chose for the desktop
    bool aloud[2];             // it carries what is played aloud, on the left and on the right
    enum device_class device;
    unsigned node; // PipeWire's id, or 0
};

struct survey {
    size_t count;
    struct foreign_port ports[];
};

// With room for so many ports, and none yet. NULL if out of memory.
struct survey *survey_create(size_t room);

// Accepts NULL, as do all of these.
void survey_destroy(struct survey *survey);

// Stores a copy of `text`, unless that is NULL or empty.
void foreign_port_set(struct foreign_port *port, enum port_text which, const char *text);

// The port that a name stands for, by any of its names; NULL if it is not there.
const struct foreign_port *survey_find(const struct survey *survey, const char *name);

// Whether two names stand for one port, be it there or not.
bool survey_same_port(const struct survey *survey, const char *a, const char *b);

bool foreign_ports_share_client(const struct foreign_port *a, const struct foreign_port *b);

// A name for the port that stays the same when its device comes back.
const char *foreign_port_lasting_name(const struct foreign_port *port);

// The names of the ports that give audio, or of those that take it, as an array.
json_t *survey_names(const struct survey *survey, bool giving);

// Writes a sentence that names the ports that could be meant by `wanted`, the likeliest first.
void survey_suggest(const struct survey *survey, enum wiring_side side, const char *wanted,
                    char *text, size_t size);
