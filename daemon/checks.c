#include "daemon/checks.h"

#include "daemon/log.h"
#include "lab/measure/diagnosis.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const double silent_after_s = 3;
static const double feed_silent_after_s = 5;
static const double clipping_shown_s = 10;
static const double xruns_shown_s = 30;
static const double most_load = 0.8;

static const int priorities[GJ_SEVERITIES] = {LOG_ERR, LOG_WARNING, LOG_INFO};

struct findings {
    json_t *lists[GJ_SEVERITIES];
};

__attribute__((format(printf, 5, 6))) static json_t *find(struct findings *findings,
                                                          enum gj_severity severity, const char *id,
                                                          const char *advice, const char *format,
                                                          ...)
{
    char text[1000];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    log_tame(text);
    json_t *check = json_pack("{ss ss ss ss}", "id", id, "severity", gj_severity_names[severity],
                              "text", text, "advice", advice);
    json_array_append_new(findings->lists[severity], check);
    return check;
}

static const char *member(const json_t *check, const char *name)
{
    return json_string_value(json_object_get(check, name));
}

static bool has_check(const json_t *checks, const char *id)
{
    for (size_t i = 0; i < json_array_size(checks); i++)
        if (strcmp(member(json_array_get(checks, i), "id"), id) == 0)
            return true;
    return false;
}

// Once shown, a check stays until its value is well below the limit, so that it cannot flicker.
static bool exceeds(const struct facts *facts, const char *id, double value, double limit)
{
    return value > (has_check(facts->before, id) ? 0.8 : 1) * limit;
}

static bool is_connected(const struct facts *facts, enum own_port port)
{
    return json_array_size(facts->jack->peers[port]) > 0;
}

// The first of the wished ports from `first` to `last` that is not there, or NULL.
static const char *find_missing(const struct facts *facts, enum wiring_side side, int first,
                                int last)
{
    for (int i = first; i <= last; i++) {
        const char *name = port_list_name(&facts->wiring->sides[side], i);
        if (name[0] && !survey_find(facts->jack->survey, name))
            return name;
    }
    return NULL;
}

static void find_waiting(struct findings *findings, const struct facts *facts,
                         enum wiring_side side, const char *id, const char *who, const char *name)
{
    char candidates[600];
    survey_suggest(facts->jack->survey, side, name, candidates, sizeof candidates);
    find(findings, side == WIRING_INPUTS ? GJ_SEVERITY_ERROR : GJ_SEVERITY_WARNING, id,
         side == WIRING_INPUTS ? "Plug the interface in, or pick another port."
                               : "Start that program or plug that device in, or pick another port.",
         "%s waits for %s, which is not there. %s", who, name, candidates);
}

static void check_input_wiring(struct findings *findings, const struct facts *facts, int input)
{
    const struct port_list *picked = &facts->wiring->sides[WIRING_INPUTS];
    const struct port_list *chosen = &facts->jack->choice.inputs;
    const struct layout *layout = &facts->jack->layout;
    const char *missing = chosen->count ? NULL : find_missing(facts, WIRING_INPUTS, input, input);
    // Without an array, one microphone is enough.
    if (is_connected(facts, input_port(input)) || (input > 0 && input >= layout->geometry.count &&
                                                   !port_list_name(&layout->inputs, input)[0]))
        return;
    char id[32], who[32];
    snprintf(id, sizeof id, "input_%d_unconnected", input + 1);
    snprintf(who, sizeof who, "Input %d", input + 1);
    if (missing)
        find_waiting(findings, facts, WIRING_INPUTS, id, who, missing);
    else if (picked->count == 0 && chosen->count == 0)
        find(findings, GJ_SEVERITY_ERROR, id, "Plug in a microphone, or pick a port.",
             "%s is not connected: no device has capture ports that are free.", who);
    else
        find(findings, GJ_SEVERITY_ERROR, id, "Pick a port for it.", "%s is not connected.", who);
}

static void check_array(struct findings *findings, const struct facts *facts)
{
    const struct layout *layout = &facts->jack->layout;
    if (layout->misfit.text[0])
        find(findings, GJ_SEVERITY_ERROR, "array_misfit",
             "Give the array that the microphones form, such as line:4:3 or ring:4:6.5, and one "
             "input for each.",
             "Only the first %s used: %s.",
             layout->inputs.count == 1 ? "input is" : "two inputs are", layout->misfit.text);
}

static void check_stand_in(struct findings *findings, const struct facts *facts)
{
    const struct choice *choice = &facts->jack->choice;
    const char *away = find_missing(facts, WIRING_INPUTS, 0, GJ_MOST_MICROPHONES - 1);
    if (!away && choice->by_user && !survey_find(facts->jack->survey, choice->favourite.names[0]))
        away = choice->favourite.names[0];
    if (away && choice->inputs.count)
        find(findings, GJ_SEVERITY_INFO, "input_replaced",
             "The daemon goes back to it when it is plugged in again.",
             "%s stands in for %s, which is not there.", facts->jack->layout.inputs.names[0], away);
}

static void check_feed(struct findings *findings, const struct facts *facts)
{
    bool own = facts->jack->feed_is_own;
    for (int i = 0; i < 2; i++) {
        const char *missing = find_missing(facts, WIRING_SPEAKERS, i, i);
        if (missing && port_is_of(missing, facts->jack->client_name)) {
            own = true;
        } else if (missing && !is_connected(facts, PORT_SPEAKER_1 + i)) {
            find_waiting(findings, facts, WIRING_SPEAKERS, "speakers_unconnected",
                         "The loudspeakers' feed", missing);
            return;
        }
    }
    if (own && !facts->feedback)
        find(findings, GJ_SEVERITY_WARNING, "speakers_play_output", CHECKS_USE_FEEDBACK,
             "The loudspeakers play only the daemon's own output, which is not taken as a feed.");
    else if (!own && facts->feed_silent_s >= feed_silent_after_s)
        find(findings, GJ_SEVERITY_INFO, "speakers_silent",
             "If the loudspeakers are playing, pick the ports that feed them.",
             "The loudspeakers' feed has been silent so far, so no echo is being cancelled.");
}

static void check_sound(struct findings *findings, const struct facts *facts)
{
    const struct audio_history *history = facts->history;
    // What was last heard before a rest says nothing of now.
    const bool heard = !facts->jack->resting;
    struct gj_symptoms symptoms = {.report = heard ? facts->report : NULL,
                                   .output_limited = facts->now_s - history->clipped_s[PORT_OUT] <
                                                     clipping_shown_s,
                                   .n_microphones = facts->n_inputs,
                                   .beam_is_empty = history->beam_is_empty,
                                   .gains_were_apart = has_check(facts->before, "gains_apart")};
    for (int i = 0; i < facts->n_inputs && heard && !facts->demo; i++) {
        symptoms.unconnected[i] = !is_connected(facts, input_port(i));
        symptoms.silent[i] = history->silent_for_s[i] >= silent_after_s;
        symptoms.clipping[i] = facts->now_s - history->clipped_s[input_port(i)] < clipping_shown_s;
    }
    const struct gj_diagnosis diagnosis = gj_diagnose(&symptoms);
    for (int i = 0; i < diagnosis.count; i++) {
        const struct gj_finding *found = &diagnosis.findings[i];
        // Many a single microphone shows itself to the desktop as two channels.
        if (facts->wiring->microphone && facts->jack->choice.inputs.count &&
            strcmp(found->id, "same_signal") == 0) {
            find(findings, GJ_SEVERITY_INFO, found->id,
                 "If there are two, switch the interface from mono to stereo.",
                 "Both inputs carry the same signal, and are taken as one microphone.");
            continue;
        }
        json_t *check =
            find(findings, found->severity, found->id, found->advice, "%s", found->text);
        if (symptoms.report && strcmp(found->id, "voice_outside") == 0) {
            json_object_set_new(check, "deg",
                                json_real(round((double)symptoms.report->outside.deg)));
            json_object_set_new(check, "kept", json_boolean(symptoms.report->outside.kept));
        }
    }
}

static void check_output(struct findings *findings, const struct facts *facts)
{
    const int n_wished = facts->wiring->sides[WIRING_OUTPUTS].count;
    const char *missing = find_missing(facts, WIRING_OUTPUTS, 0, n_wished - 1);
    if (missing && (int)json_array_size(facts->jack->peers[PORT_OUT]) < n_wished)
        find_waiting(findings, facts, WIRING_OUTPUTS, "output_unconnected", "The output", missing);
    else if (!is_connected(facts, PORT_OUT) && !facts->wiring->microphone)
        find(findings, facts->demo ? GJ_SEVERITY_INFO : GJ_SEVERITY_WARNING, "output_unconnected",
             "Pick a port for it, or listen on the page. A loudspeaker near the microphones will "
             "howl.",
             "The output goes nowhere.");
}

static void check_microphone(struct findings *findings, const struct facts *facts)
{
    if (!facts->wiring->microphone)
        return;
    if (!backend_is_pipewire())
        find(findings, GJ_SEVERITY_ERROR, "no_microphone",
             "On a PipeWire desktop, install pipewire-jack and run `pw-jack gjbeamd`. With jackd, "
             "pick an output, and run `gjbeam wire --microphone off`.",
             "There is no microphone for calls: " CHECKS_NO_MICROPHONE ".");
    else if (facts->jack->microphone_refused)
        find(findings, GJ_SEVERITY_ERROR, "no_microphone",
             "Look in PipeWire's log; it needs its adapter module. The daemon keeps trying.",
             "There is no microphone for calls: PipeWire does not make it.");
}

static void check_timing(struct findings *findings, const struct facts *facts)
{
    if (facts->pulse.has_run && !facts->pulse.realtime)
        find(findings, facts->demo ? GJ_SEVERITY_INFO : GJ_SEVERITY_WARNING, "no_realtime",
             "Run JACK in realtime mode, and allow this account realtime priority: see "
             "/etc/security/limits.d, or use the systemd unit.",
             "The audio thread has no realtime priority, so other programs can cause dropouts.");
    if (facts->now_s - facts->xrun_s < xruns_shown_s)
        find(findings, GJ_SEVERITY_WARNING, "xruns",
             "Give JACK a longer period, or pick a lighter filter.",
             "JACK has had dropouts (xruns) in the last %.0f seconds.", xruns_shown_s);
    if (exceeds(facts, "high_load", facts->history->load, most_load))
        find(findings, GJ_SEVERITY_WARNING, "high_load",
             "Set enhancer=light, or pick a lighter filter, fewer taps or a lower rate.",
             "The filter takes nearly all of each period.");
}

static void check_audio(struct findings *findings, const struct facts *facts)
{
    if (!facts->jack->connected) {
        find(findings, GJ_SEVERITY_ERROR, "no_jack",
             "Start jackd or PipeWire under the same account as gjbeamd; with PipeWire, start "
             "gjbeamd through pw-jack. The daemon connects by itself.",
             "%s", facts->jack->absence.text);
        return;
    }
    if (facts->pulse.stalled)
        find(findings, GJ_SEVERITY_ERROR, "no_audio",
             "Check that the interface is plugged in, or restart JACK.",
             "The JACK server is there, but no audio flows.");
    if (!facts->jack->survey)
        return;
    if (!facts->demo) {
        for (int input = 0; input < facts->jack->layout.n_ports; input++)
            check_input_wiring(findings, facts, input);
        check_array(findings, facts);
        check_stand_in(findings, facts);
        check_feed(findings, facts);
    }
    check_sound(findings, facts);
    check_output(findings, facts);
    if (!facts->jack->resting)
        check_timing(findings, facts);
}

static void check_daemon(struct findings *findings, const struct facts *facts)
{
    if (facts->n_inputs == 0)
        find(findings, GJ_SEVERITY_ERROR, "no_engine",
             "Mend that, then restart JACK or the daemon.", "No audio can be processed: %s.",
             facts->tuner_trouble);
    else if (facts->tuner_trouble[0])
        find(findings, GJ_SEVERITY_WARNING, "filter_replaced",
             "Pick another filter, or other settings for it.",
             "The default filter is running in place of the chosen one: %s.", facts->tuner_trouble);
    if (facts->lightened)
        find(findings, GJ_SEVERITY_WARNING, "enhancer_replaced",
             "Set enhancer=light to keep it so. To try again, give JACK a longer period or a lower "
             "rate, and restart the daemon.",
             "This processor cannot keep up with the full enhancer, so the light one is running.");
    if (facts->muted_in_doubt)
        find(findings, GJ_SEVERITY_WARNING, "muted", "Check the output gain, then switch mute off.",
             "The daemon started muted: it could not read its settings, which may have held a mute "
             "or a low gain.");
    else if (facts->muted)
        find(findings, GJ_SEVERITY_INFO, "muted", "Switch mute off to hear the voice.",
             "The output is muted.");
    if (facts->save_failure[0])
        find(findings, GJ_SEVERITY_WARNING, "not_saved",
             "Make room on the disk, or make it writable. The daemon keeps trying.",
             "Changes are not being saved: %s.", facts->save_failure);
    if (facts->set_aside[0])
        find(findings, GJ_SEVERITY_WARNING, "state_set_aside",
             "The defaults stand in. To use the file, stop the daemon, then mend it and rename it "
             "back; the log has the cause.",
             "%s", facts->set_aside);
    if (facts->recorder_trouble[0])
        find(findings, GJ_SEVERITY_INFO, "recording_ended", "What was recorded is kept.",
             "The last recording is not whole. %s", facts->recorder_trouble);
}

json_t *checks_run(const struct facts *facts)
{
    struct findings findings = {{json_array(), json_array(), json_array()}};
    check_audio(&findings, facts);
    check_microphone(&findings, facts);
    check_daemon(&findings, facts);
    for (int severity = GJ_SEVERITY_WARNING; severity < GJ_SEVERITIES; severity++) {
        json_array_extend(findings.lists[GJ_SEVERITY_ERROR], findings.lists[severity]);
        json_decref(findings.lists[severity]);
    }
    return findings.lists[GJ_SEVERITY_ERROR];
}

static enum gj_severity severity_of(const json_t *check)
{
    enum gj_severity severity = GJ_SEVERITY_ERROR;
    while (severity < GJ_SEVERITY_INFO &&
           strcmp(gj_severity_names[severity], member(check, "severity")) != 0)
        severity++;
    return severity;
}

void checks_log_changes(const json_t *before, const json_t *after, bool in_sight)
{
    for (size_t i = 0; i < json_array_size(before) && in_sight; i++) {
        const json_t *check = json_array_get(before, i);
        const char *id = member(check, "id");
        if (severity_of(check) == GJ_SEVERITY_ERROR && !has_check(after, id) &&
            strcmp(id, "no_jack") != 0)
            log_say(LOG_INFO, "no longer so: %s", member(check, "text"));
    }
    for (size_t i = 0; i < json_array_size(after); i++) {
        const json_t *check = json_array_get(after, i);
        if (!has_check(before, member(check, "id")))
            log_say(priorities[severity_of(check)], "%s %s", member(check, "text"),
                    member(check, "advice"));
    }
}
