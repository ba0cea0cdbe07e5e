// What the echo canceller knows of the loudspeakers.
#pragma once

#include <stdbool.h>

struct gj_echo_report {
    bool playing;     // a loudspeaker's feed has carried sound in the last few seconds
    bool unheard;     // it has played for long enough to tell, and no echo of it was found
    float removed_db; // of the echo, while playing and heard
    float delay_ms;   // from the feed to its echo, likewise
    bool late;        // it is unheard because the microphones have its sound first
    float late_ms;    // by so much
    bool howling;     // under `feedback`: the output was turned down for a howl, a moment ago
};
