// What is wrong with the sound that the engine hears and makes, in plain words, and what to do
// about it. The daemon and `gjbeam process` show the same checks.
#pragma once

#include "dsp/analysis/reports/report.h"

// A microphone in a quiet room peaks well above this.
#define GJ_SILENCE_DB (-85.0)

// A sample of this size or more has reached full scale.
#define GJ_CLIPPED 0.999F

enum gj_severity { GJ_SEVERITY_ERROR, GJ_SEVERITY_WARNING, GJ_SEVERITY_INFO, GJ_SEVERITIES };

extern const char *const gj_severity_names[GJ_SEVERITIES];

// The caller decides for how long a level must last, or is remembered.
struct gj_symptoms {
    const struct gj_report *report; // or NULL
    bool recorded;                  // the sound comes from a file, which changes the advice
    int n_microphones;              // matters only for an array of three or more
    bool
        unconnected[GJ_MOST_MICROPHONES]; // nothing feeds that input, and the caller says so itself
    bool silent[GJ_MOST_MICROPHONES];     // it peaks under GJ_SILENCE_DB
    bool clipping[GJ_MOST_MICROPHONES];
    bool output_limited;
    bool beam_is_empty;    // no voice has been heard inside it for a while
    bool gains_were_apart; // that check is showing, and so stays until the gains are well matched
};

struct gj_finding {
    const char *id; // static, as is the advice
    enum gj_severity severity;
    char text[160];
    const char *advice;
};

enum { GJ_MOST_FINDINGS = 2 * GJ_MOST_MICROPHONES + 8 };

// In no order of severity. No id comes twice.
struct gj_diagnosis {
    struct gj_finding findings[GJ_MOST_FINDINGS];
    int count;
};

struct gj_diagnosis gj_diagnose(const struct gj_symptoms *symptoms);
