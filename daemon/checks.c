#include "daemon/checks.h"

#include "daemon/log.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const double silent_after_s = 3;
static const double clipping_shown_s = 10;
static const double xruns_shown_s = 30;
static const double most_mismatch_db = 6;
static const double most_load = 0.8;

enum severity { ERROR, WARNING, INFO, N_SEVERITIES };

static const char *const severity_names[N_SEVERITIES] = {"error", "warning", "info"};
static const int priorities[N_SEVERITIES] = {LOG_ERR, LOG_WARNING, LOG_INFO};

struct findings {
    json_t *lists[N_SEVERITIES];
};

__attribute__((format(printf, 5, 6))) static void find(struct findings *findings,
                                                       enum severity severity, const char *id,
                                                       const char *advice, const char *format, ...)
{
    char text[800];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    log_tame(text);
    json_array_append_new(findings->lists[severity],
                          json_pack("{ss ss ss ss}", "id", id, "severity", severity_names[severity],
                                    "text", text, "advice", advice));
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

static void check_input_wiring(struct findings *findings, const struct facts *facts, int input)
{
    const struct port_list *wished = &facts->wiring->sides[WIRING_INPUTS];
    const char *name = wished->count ? wished->names[input] : "";
    const char *id = input ? "input_2_unconnected" : "input_1_unconnected";
    if (name[0] && !port_names_have(facts->jack->ports[WIRING_INPUTS], name))
        find(findings, ERROR, id, "Plug the interface in, or pick another port.",
             "Input %d waits for %s, which is not there.", input + 1, name);
    else if (wished->count == 0 && facts->jack->chosen_inputs.count == 0)
        find(findings, ERROR, id, "Plug in an interface with two inputs, or pick a port.",
             "Input %d is not connected: no device has two capture ports.", input + 1);
    else
        find(findings, ERROR, id, "Pick a port for it.", "Input %d is not connected.", input + 1);
}

static void check_input(struct findings *findings, const struct facts *facts, int input)
{
    if (!is_connected(facts, PORT_IN_1 + input))
        check_input_wiring(findings, facts, input);
    else if (facts->history->silent_for_s[input] >= silent_after_s ||
             (facts->report && facts->report->dead[input]))
        find(findings, ERROR, input ? "input_2_silent" : "input_1_silent",
             "Check its cable, its gain knob and phantom power. It takes two microphones to cancel "
             "noise.",
             "Microphone %d is silent%s.", input + 1,
             facts->history->silent_for_s[!input] < silent_after_s &&
                     is_connected(facts, PORT_IN_1 + !input)
                 ? ", so the voice comes from the other alone"
                 : "");
    if (facts->now_s - facts->history->clipped_s[input] < clipping_shown_s)
        find(findings, WARNING, input ? "input_2_clipping" : "input_1_clipping",
             "Turn both gain knobs down by the same amount.", "Microphone %d is clipping.",
             input + 1);
}

static void check_microphone_pair(struct findings *findings, const struct facts *facts)
{
    const struct gj_report *report = facts->report;
    if (report->identical)
        find(findings, ERROR, "same_signal",
             "Pick two different ports, and switch the interface from mono to stereo.",
             "Both inputs carry the same signal, so no noise can be cancelled.");
    if (report->calibration.reversed)
        find(findings, INFO, "reversed",
             "Nothing need be done. To cure it, check the cables and any polarity switch.",
             "One microphone has reversed polarity, which is being corrected.");
    if (exceeds(facts, "gains_apart", fabsf(report->mismatch_db), most_mismatch_db))
        find(findings, WARNING, "gains_apart", "Turn the gain knobs until both levels match.",
             "Microphone %d is %.0f dB louder than the other.", report->mismatch_db > 0 ? 2 : 1,
             fabsf(report->mismatch_db));
}

static void check_output(struct findings *findings, const struct facts *facts)
{
    const struct port_list *wished = &facts->wiring->sides[WIRING_OUTPUTS];
    const char *missing = NULL;
    for (int i = 0; i < wished->count && !missing; i++)
        if (!port_names_have(facts->jack->ports[WIRING_OUTPUTS], wished->names[i]))
            missing = wished->names[i];
    const bool connected = is_connected(facts, PORT_OUT);
    if (missing && (int)json_array_size(facts->jack->peers[PORT_OUT]) < wished->count)
        find(findings, WARNING, "output_unconnected",
             "Start that program or plug that device in, or pick another port.",
             "The output waits for %s, which is not there.", missing);
    else if (!connected)
        find(findings, facts->demo ? INFO : WARNING, "output_unconnected",
             "Pick a port for it, or listen on the page. A loudspeaker near the microphones will "
             "howl.",
             "The output goes nowhere.");
    if (facts->now_s - facts->history->clipped_s[PORT_OUT] < clipping_shown_s)
        find(findings, WARNING, "output_limited", "Lower the output gain.",
             "The output is reaching full scale.");
    if (facts->muted)
        find(findings, INFO, "muted", "Switch mute off to hear the voice.", "The output is muted.");
}

static void check_timing(struct findings *findings, const struct facts *facts)
{
    if (facts->running && !facts->realtime)
        find(findings, facts->demo ? INFO : WARNING, "no_realtime",
             "Run JACK in realtime mode, and allow this account realtime priority: see "
             "/etc/security/limits.d, or use the systemd unit.",
             "The audio thread has no realtime priority, so other programs can cause dropouts.");
    if (facts->now_s - facts->xrun_s < xruns_shown_s)
        find(findings, WARNING, "xruns", "Give JACK a longer period, or pick a lighter filter.",
             "JACK has had dropouts (xruns) in the last %.0f seconds.", xruns_shown_s);
    if (exceeds(facts, "high_load", facts->history->load, most_load))
        find(findings, WARNING, "high_load", "Pick a lighter filter, fewer taps or a lower rate.",
             "The filter takes nearly all of each period.");
}

static void check_audio(struct findings *findings, const struct facts *facts)
{
    if (!facts->jack->connected) {
        find(findings, ERROR, "no_jack",
             "Start jackd or PipeWire under the same account as gjbeamd; with PipeWire, start "
             "gjbeamd through pw-jack. The daemon connects by itself.",
             "%s", facts->jack->absence.text);
        return;
    }
    if (facts->stalled)
        find(findings, ERROR, "no_audio",
             "Check that the interface is plugged in, or restart JACK.",
             "The JACK server is there, but no audio flows.");
    if (!facts->jack->peers[PORT_OUT]) // not looked at yet
        return;
    if (!facts->demo) {
        check_input(findings, facts, 0);
        check_input(findings, facts, 1);
        if (facts->report && json_array_size(findings->lists[ERROR]) == 0)
            check_microphone_pair(findings, facts);
    }
    check_output(findings, facts);
    check_timing(findings, facts);
}

static void check_daemon(struct findings *findings, const struct facts *facts)
{
    if (!facts->has_pipeline)
        find(findings, ERROR, "no_engine", "Mend that, then restart JACK or the daemon.",
             "No audio can be processed: %s.", facts->tuner_trouble);
    else if (facts->tuner_trouble[0])
        find(findings, WARNING, "filter_replaced", "Pick another filter, or other settings for it.",
             "The default filter is running in place of the chosen one: %s.", facts->tuner_trouble);
    if (facts->save_failure[0])
        find(findings, WARNING, "not_saved",
             "Make room on the disk, or make it writable. The daemon keeps trying.",
             "Changes are not being saved: %s.", facts->save_failure);
    if (facts->set_aside[0])
        find(findings, WARNING, "state_set_aside",
             "The defaults stand in. To use the file, stop the daemon, then mend it and rename it "
             "back; the log has the cause.",
             "%s", facts->set_aside);
    if (facts->recorder_trouble[0])
        find(findings, INFO, "recording_ended", "What was recorded until then is kept.",
             "The last recording ended early: %s.", facts->recorder_trouble);
}

json_t *checks_run(const struct facts *facts)
{
    struct findings findings = {{json_array(), json_array(), json_array()}};
    check_audio(&findings, facts);
    check_daemon(&findings, facts);
    for (int severity = WARNING; severity < N_SEVERITIES; severity++) {
        json_array_extend(findings.lists[ERROR], findings.lists[severity]);
        json_decref(findings.lists[severity]);
    }
    return findings.lists[ERROR];
}

static enum severity severity_of(const json_t *check)
{
    enum severity severity = ERROR;
    while (severity < INFO && strcmp(severity_names[severity], member(check, "severity")) != 0)
        severity++;
    return severity;
}

void checks_log_changes(const json_t *before, const json_t *after)
{
    // Without a server the other errors are not mended, only out of sight.
    for (size_t i = 0; i < json_array_size(before) && !has_check(after, "no_jack"); i++) {
        const json_t *check = json_array_get(before, i);
        const char *id = member(check, "id");
        if (severity_of(check) == ERROR && !has_check(after, id) && strcmp(id, "no_jack") != 0)
            log_say(LOG_INFO, "no longer so: %s", member(check, "text"));
    }
    for (size_t i = 0; i < json_array_size(after); i++) {
        const json_t *check = json_array_get(after, i);
        if (!has_check(before, member(check, "id")))
            log_say(priorities[severity_of(check)], "%s %s", member(check, "text"),
                    member(check, "advice"));
    }
}
