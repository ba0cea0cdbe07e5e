// Whether the two inputs are a pair of microphones.
#pragma once

// Why one channel goes on alone.
enum gj_pair_fault {
    GJ_PAIR_SOUND,     // none does
    GJ_PAIR_DEAD,      // the other is silent
    GJ_PAIR_UNRELATED, // the other carries hum, hiss or some other sound
    GJ_PAIR_LATE,      // the other is later than any spacing explains, or drifts on its own clock
};

struct gj_pair_report {
    enum gj_pair_fault fault;
    int kept;      // with a fault: the input that goes on, 0 or 1
    float late_ms; // with GJ_PAIR_LATE
};
