// Whether the inputs are microphones side by side.
#pragma once

// Why one channel goes on alone.
enum gj_pair_fault {
    GJ_PAIR_SOUND,     // none does
    GJ_PAIR_DEAD,      // the other is silent
    GJ_PAIR_UNRELATED, // the other carries hum, hiss or some other sound
    GJ_PAIR_LATE,      // the other is later than any spacing explains, or drifts on its own clock
    GJ_PAIR_APART,     // none does: each has a voice of its own, and the two are added
};

struct gj_pair_report {
    enum gj_pair_fault fault;
    int kept;      // with a fault: the input that goes on, 0 or 1
    float late_ms; // with GJ_PAIR_LATE
};

// One microphone of an array.
enum gj_input_fault {
    GJ_INPUT_SOUND,
    GJ_INPUT_REVERSED,  // it is turned over, and used. All that follow are left out
    GJ_INPUT_DEAD,      // it is silent
    GJ_INPUT_COPIED,    // it carries the same signal as the input `copy_of`
    GJ_INPUT_UNRELATED, // it carries some other sound, or is far later than its place explains
};

struct gj_input_report {
    enum gj_input_fault fault;
    int copy_of;
};
