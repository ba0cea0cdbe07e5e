#include "lab/measure/diagnosis.h"

#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

static const double MOST_MISMATCH_DB = 6;
static const float ANGLE_STEP_DEG = 5; // a finer angle would change the text at every reading

const char *const gj_severity_names[GJ_SEVERITIES] = {"error", "warning", "info"};

enum fault {
    SILENT_1,
    SILENT_2,
    CLIPPING_1,
    CLIPPING_2,
    SAME_SIGNAL,
    UNRELATED,
    LATE,
    REVERSED,
    GAINS_APART,
    VOICE_KEPT,
    VOICE_REMOVED,
    VOICE_LOST,
    NO_ECHO,
    FEED_LATE,
    HOWL,
    LIMITED,
};

#define SILENT_ADVICE \
    "Check its cable, its mute, its gain and phantom power. With only one microphone, pick no " \
    "port for the other input.", \
        "--channels picks the microphones in a wider file, or one alone."
#define HOWL_ADVICE \
    "If it happens often, lower the gain, or move the microphones away from the loudspeakers."
#define CLIPPING_ADVICE \
    "Turn both gain knobs down by the same amount.", "Record the next take at a lower level."

static const struct {
    const char *id;
    enum gj_severity severity;
    const char *live_advice, *recorded_advice;
} faults[] = {
    [SILENT_1] = {"input_1_silent", GJ_SEVERITY_ERROR, SILENT_ADVICE},
    [SILENT_2] = {"input_2_silent", GJ_SEVERITY_ERROR, SILENT_ADVICE},
    [CLIPPING_1] = {"input_1_clipping", GJ_SEVERITY_WARNING, CLIPPING_ADVICE},
    [CLIPPING_2] = {"input_2_clipping", GJ_SEVERITY_WARNING, CLIPPING_ADVICE},
    [SAME_SIGNAL] = {"same_signal", GJ_SEVERITY_ERROR,
                     "Pick two different ports, and switch the interface from mono to stereo.",
                     "Record in stereo; --channels picks the microphones in a wider file."},
    [UNRELATED] = {"not_a_pair", GJ_SEVERITY_ERROR,
                   "Check its cable, and that the two ports are microphones side by side.",
                   "It takes two microphones side by side; --channels picks them in a wider file."},
    [LATE] = {"not_a_pair", GJ_SEVERITY_ERROR,
              "Plug both microphones into one interface, with no effects on either.",
              "Record both microphones through one interface, with no effects on either."},
    [REVERSED] = {"reversed", GJ_SEVERITY_INFO,
                  "Nothing need be done. To cure it, check the cables and any polarity switch.",
                  "Nothing need be done."},
    [GAINS_APART] = {"gains_apart", GJ_SEVERITY_WARNING,
                     "Turn the gain knobs until both levels match.",
                     "Match the gain knobs for the next take."},
    [VOICE_KEPT] = {"voice_outside", GJ_SEVERITY_INFO,
                    "If that is the talker, aim the beam there or widen it.",
                    "If that is the talker, set steer_deg to it, or widen width_deg."},
    [VOICE_REMOVED] = {"voice_outside", GJ_SEVERITY_INFO,
                       "If you want that voice, aim the beam there or widen it.",
                       "To keep every voice, add --set width_deg=180."},
    [VOICE_LOST] = {"voice_outside", GJ_SEVERITY_WARNING,
                    "If that is the talker, aim the beam there or widen it.",
                    "If that is the talker, set steer_deg to it, or widen width_deg."},
    [NO_ECHO] = {"no_echo", GJ_SEVERITY_INFO,
                 "With headphones that is as it should be. Otherwise pick the ports that feed the "
                 "loudspeakers.",
                 "With headphones that is as it should be. Otherwise check --speakers."},
    [FEED_LATE] =
        {"feed_late", GJ_SEVERITY_WARNING,
         "Take the microphone out of the feed, as by turning monitoring off, or take the "
         "feed from before any delay. If the output plays into the room, turn feedback on.",
         "Check that --speakers names no microphone, and that the feed's track is not late."},
    [HOWL] = {"howl", GJ_SEVERITY_WARNING, HOWL_ADVICE, HOWL_ADVICE},
    [LIMITED] = {"output_limited", GJ_SEVERITY_WARNING, "Lower the output gain.", "Lower gain_db."},
};

struct examination {
    const struct gj_symptoms *symptoms;
    struct gj_diagnosis diagnosis;
};

__attribute__((format(printf, 3, 4))) static void find(struct examination *examination,
                                                       enum fault fault, const char *format, ...)
{
    assert(examination->diagnosis.count < GJ_MOST_FINDINGS);
    struct gj_finding *finding = &examination->diagnosis.findings[examination->diagnosis.count++];
    finding->id = faults[fault].id;
    finding->severity = faults[fault].severity;
    finding->advice =
        examination->symptoms->recorded ? faults[fault].recorded_advice : faults[fault].live_advice;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding->text, sizeof finding->text, format, arguments);
    va_end(arguments);
}

static bool is_mute(const struct gj_symptoms *symptoms, int input)
{
    const struct gj_report *report = symptoms->report;
    return symptoms->unconnected[input] || symptoms->silent[input] ||
           (report && (report->dead[input] ||
                       (report->pair.fault == GJ_PAIR_DEAD && report->pair.kept != input)));
}

static void examine_input(struct examination *examination, int input)
{
    const struct gj_symptoms *symptoms = examination->symptoms;
    if (is_mute(symptoms, input) && !symptoms->unconnected[input])
        find(examination, SILENT_1 + input, "Microphone %d is silent%s.", input + 1,
             is_mute(symptoms, !input) ? "" : ", so the voice comes from the other alone");
    if (symptoms->clipping[input])
        find(examination, CLIPPING_1 + input, "Microphone %d is clipping.", input + 1);
}

// Polarity and gains mean something only between two microphones that hear the same room.
static void examine_pair(struct examination *examination, const struct gj_report *report)
{
    const int kept = report->pair.kept + 1, other = 3 - kept;
    if (report->identical) {
        find(examination, SAME_SIGNAL,
             "Both inputs carry the same signal, so noise cannot be told from the voice by its "
             "direction.");
    } else if (report->pair.fault == GJ_PAIR_UNRELATED) {
        find(examination, UNRELATED,
             "Input %d carries hum, hiss or some other sound than input %d, which goes on alone.",
             other, kept);
    } else if (report->pair.fault == GJ_PAIR_LATE) {
        find(examination, LATE,
             "The inputs are %.1f ms out of step, or drift apart, so input %d goes on alone.",
             fabsf(report->pair.late_ms), kept);
    } else {
        if (report->calibration.reversed)
            find(examination, REVERSED,
                 "One microphone has reversed polarity, which is being corrected.");
        const float apart_db = fabsf(report->mismatch_db);
        if (apart_db > (examination->symptoms->gains_were_apart ? 0.8 : 1) * MOST_MISMATCH_DB)
            find(examination, GAINS_APART, "Microphone %d is %.0f dB louder than the other.",
                 report->mismatch_db > 0 ? 2 : 1, apart_db);
    }
}

static void examine_room(struct examination *examination, const struct gj_report *report)
{
    const struct gj_outside_report *outside = &report->outside;
    const int deg = (int)(ANGLE_STEP_DEG * roundf(outside->deg / ANGLE_STEP_DEG));
    if (outside->heard && !outside->kept && examination->symptoms->beam_is_empty)
        find(examination, VOICE_LOST,
             "The only voice is being removed: at %d° it is outside the beam.", deg);
    else if (outside->heard)
        find(examination, outside->kept ? VOICE_KEPT : VOICE_REMOVED,
             "A voice at %d° is outside the beam, and is being %s.", deg,
             outside->kept ? "kept until one is heard inside" : "removed");
    if (report->echo.howling)
        find(examination, HOWL,
             "The loudspeakers began to howl, so the output is turned down while their path is "
             "learned again.");
    if (report->echo.late)
        find(examination, FEED_LATE,
             "The loudspeakers' feed comes %.0f ms after the microphones hear the same sound, so "
             "it is ignored.",
             report->echo.late_ms);
    else if (report->echo.unheard)
        find(examination, NO_ECHO,
             "The loudspeakers' feed carries sound, but no echo of it is heard.");
}

struct gj_diagnosis gj_diagnose(const struct gj_symptoms *symptoms)
{
    struct examination examination = {.symptoms = symptoms};
    examine_input(&examination, 0);
    examine_input(&examination, 1);
    const bool mute[2] = {is_mute(symptoms, 0), is_mute(symptoms, 1)};
    if (symptoms->report && !mute[0] && !mute[1])
        examine_pair(&examination, symptoms->report);
    if (symptoms->report && !(mute[0] && mute[1]))
        examine_room(&examination, symptoms->report);
    if (symptoms->output_limited)
        find(&examination, LIMITED, "The output is reaching full scale.");
    return examination.diagnosis;
}
