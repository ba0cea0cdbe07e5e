#include "lab/measure/diagnosis.h"

#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

static const double MOST_MISMATCH_DB = 6;
static const float ANGLE_STEP_DEG = 5; // a finer angle would change the text at every reading

const char *const gj_severity_names[GJ_SEVERITIES] = {"error", "warning", "info"};

enum fault {
    SILENT,
    CLIPPING,
    ARRAY_SILENT,
    ARRAY_COPIED,
    ARRAY_UNRELATED,
    SAME_SIGNAL,
    UNRELATED,
    LATE,
    TWO_PLACES,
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

// The ids of a fault that each input can have.
#define EACH(fault) \
    { \
        "input_1_" fault, "input_2_" fault, "input_3_" fault, "input_4_" fault, "input_5_" fault, \
            "input_6_" fault, "input_7_" fault, "input_8_" fault \
    }
#define PICK_ADVICE "Check that --array and --channels pick microphones, not a mix or a loopback."
#define HOWL_ADVICE \
    "If it happens often, lower the gain, or move the microphones away from the loudspeakers."
#define CLIPPING_ADVICE \
    "Turn both gain knobs down by the same amount.", "Record the next take at a lower level."

static const struct {
    const char *ids[GJ_MOST_MICROPHONES];
    enum gj_severity severity;
    const char *live_advice, *recorded_advice;
} faults[] = {
    [SILENT] = {EACH("silent"), GJ_SEVERITY_ERROR,
                "Check its cable, its mute, its gain and phantom power. With only one microphone, "
                "pick no port for the other input.",
                "--channels picks the microphones in a wider file, or one alone."},
    [CLIPPING] = {EACH("clipping"), GJ_SEVERITY_WARNING,
                  "Turn both gain knobs down by the same amount.",
                  "Record the next take at a lower level."},
    [ARRAY_SILENT] = {EACH("silent"), GJ_SEVERITY_ERROR,
                      "Check that its port is one of the array's microphones, and is not muted.",
                      PICK_ADVICE},
    [ARRAY_COPIED] = {EACH("left_out"), GJ_SEVERITY_ERROR, "Pick a different port for each input.",
                      PICK_ADVICE},
    [ARRAY_UNRELATED] = {EACH("left_out"), GJ_SEVERITY_ERROR,
                         "Check that its port is a microphone, not a mix or a loopback, and that "
                         "the array is the right one.",
                         PICK_ADVICE},
    [SAME_SIGNAL] = {{"same_signal"},
                     GJ_SEVERITY_ERROR,
                     "Pick two different ports, and switch the interface from mono to stereo.",
                     "Record in stereo; --channels picks the microphones in a wider file."},
    [UNRELATED] = {{"not_a_pair"},
                   GJ_SEVERITY_ERROR,
                   "Check its cable, and that the two ports are microphones side by side.",
                   "It takes two microphones side by side; --channels picks them in a wider file."},
    [LATE] = {{"not_a_pair"},
              GJ_SEVERITY_ERROR,
              "Plug both microphones into one interface, with no effects on either.",
              "Record both microphones through one interface, with no effects on either."},
    [TWO_PLACES] = {{"two_places"},
                    GJ_SEVERITY_INFO,
                    "Nothing need be done. For a beam, put the two microphones side by side.",
                    "Nothing need be done."},
    [REVERSED] = {{"reversed"},
                  GJ_SEVERITY_INFO,
                  "Nothing need be done. To cure it, check the cables and any polarity switch.",
                  "Nothing need be done."},
    [GAINS_APART] = {{"gains_apart"},
                     GJ_SEVERITY_WARNING,
                     "Turn the gain knobs until both levels match.",
                     "Match the gain knobs for the next take."},
    [VOICE_KEPT] = {{"voice_outside"},
                    GJ_SEVERITY_INFO,
                    "If that is the talker, aim the beam there or widen it.",
                    "If that is the talker, set steer_deg to it, or widen width_deg."},
    [VOICE_REMOVED] = {{"voice_outside"},
                       GJ_SEVERITY_INFO,
                       "If you want that voice, aim the beam there or widen it.",
                       "To keep every voice, add --set width_deg=180."},
    [VOICE_LOST] = {{"voice_outside"},
                    GJ_SEVERITY_WARNING,
                    "If that is the talker, aim the beam there or widen it.",
                    "If that is the talker, set steer_deg to it, or widen width_deg."},
    [NO_ECHO] = {{"no_echo"},
                 GJ_SEVERITY_INFO,
                 "With headphones that is as it should be. Otherwise pick the ports that feed the "
                 "loudspeakers.",
                 "With headphones that is as it should be. Otherwise check --speakers."},
    [FEED_LATE] =
        {{"feed_late"},
         GJ_SEVERITY_WARNING,
         "Take the microphone out of the feed, as by turning monitoring off, or take the "
         "feed from before any delay. If the output plays into the room, turn feedback on.",
         "Check that --speakers names no microphone, and that the feed's track is not late."},
    [HOWL] = {{"howl"}, GJ_SEVERITY_WARNING, HOWL_ADVICE, HOWL_ADVICE},
    [LIMITED] = {{"output_limited"},
                 GJ_SEVERITY_WARNING,
                 "Lower the output gain.",
                 "Lower gain_db."},
};

struct examination {
    const struct gj_symptoms *symptoms;
    struct gj_diagnosis diagnosis;
    int input; // that is being examined
};

__attribute__((format(printf, 3, 4))) static void find(struct examination *examination,
                                                       enum fault fault, const char *format, ...)
{
    assert(examination->diagnosis.count < GJ_MOST_FINDINGS);
    struct gj_finding *finding = &examination->diagnosis.findings[examination->diagnosis.count++];
    const char *const *ids = faults[fault].ids;
    finding->id = ids[ids[1] ? examination->input : 0];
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

static void examine_input_of_pair(struct examination *examination, int input)
{
    const struct gj_symptoms *symptoms = examination->symptoms;
    if (is_mute(symptoms, input) && !symptoms->unconnected[input])
        find(examination, SILENT, "Microphone %d is silent%s.", input + 1,
             is_mute(symptoms, !input) ? "" : ", so the voice comes from the other alone");
}

static void examine_input_of_array(struct examination *examination, int input)
{
    const struct gj_symptoms *symptoms = examination->symptoms;
    const struct gj_input_report state =
        symptoms->report ? symptoms->report->inputs[input] : (struct gj_input_report){0};
    if (symptoms->unconnected[input])
        return;
    if (symptoms->silent[input] || state.fault == GJ_INPUT_DEAD)
        find(examination, ARRAY_SILENT, "Microphone %d is silent.", input + 1);
    else if (state.fault == GJ_INPUT_COPIED)
        find(examination, ARRAY_COPIED,
             "Input %d carries the same signal as input %d, and is left out.", input + 1,
             state.copy_of + 1);
    else if (state.fault == GJ_INPUT_UNRELATED)
        find(examination, ARRAY_UNRELATED,
             "Input %d carries some other sound than the rest, or comes late, and is left out.",
             input + 1);
}

static void examine_polarities(struct examination *examination, const struct gj_report *report)
{
    for (int input = 0; input < examination->symptoms->n_microphones; input++) {
        if (report->inputs[input].fault == GJ_INPUT_REVERSED) {
            find(examination, REVERSED,
                 "Microphone %d has reversed polarity, which is being corrected.", input + 1);
            return;
        }
    }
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
    } else if (report->pair.fault == GJ_PAIR_APART) {
        find(examination, TWO_PLACES,
             "Each microphone has a voice of its own, so the two are mixed, and there is no beam.");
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
    const bool is_array = symptoms->n_microphones > 2;
    const int count = is_array ? symptoms->n_microphones : 2;
    int n_mute = 0;
    for (int input = 0; input < count; input++) {
        examination.input = input;
        (is_array ? examine_input_of_array : examine_input_of_pair)(&examination, input);
        if (symptoms->clipping[input])
            find(&examination, CLIPPING, "Microphone %d is clipping.", input + 1);
        n_mute += is_array ? symptoms->unconnected[input] || symptoms->silent[input]
                           : is_mute(symptoms, input);
    }
    if (symptoms->report && is_array)
        examine_polarities(&examination, symptoms->report);
    else if (symptoms->report && n_mute == 0)
        examine_pair(&examination, symptoms->report);
    if (symptoms->report && n_mute < count)
        examine_room(&examination, symptoms->report);
    if (symptoms->output_limited)
        find(&examination, LIMITED, "The output is reaching full scale.");
    return examination.diagnosis;
}
