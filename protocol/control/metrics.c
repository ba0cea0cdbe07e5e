#include "protocol/control/metrics.h"

#include <stdio.h>
#include <string.h>

static const struct metric {
    const char *name;
    const char *member, *inner; // the place in the status
    const char *label;          // if the member is an object of several values
    const char *help;
} metrics[] = {
    {"jack_connected", "jack", "connected", NULL, "Whether a JACK server is connected."},
    {"realtime", "jack", "realtime", NULL, "Whether the audio thread has realtime priority."},
    {"sample_rate_hertz", "jack", "rate", NULL, "JACK's sample rate."},
    {"period_frames", "jack", "period", NULL, "JACK's period."},
    {"load_ratio", "load", NULL, NULL, "The share of each period that the callback takes."},
    {"xruns_total", "xruns", NULL, NULL, "Dropouts that JACK has reported."},
    {"resets_total", "resets", NULL, NULL, "Times that the guard has reset the canceller."},
    {"clips_total", "clips", NULL, "port", "Times that a port has reached full scale."},
    {"clients", "clients", NULL, "protocol", "Paired WebSockets and OSC subscribers."},
};

static double number_of(const json_t *value)
{
    return json_is_true(value) ? 1 : json_number_value(value);
}

static void write_heading(FILE *out, const char *name, const char *help)
{
    fprintf(out, "# HELP gjbeam_%s %s\n# TYPE gjbeam_%s %s\n", name, help, name,
            strstr(name, "_total") ? "counter" : "gauge");
}

static void write_value(FILE *out, const char *name, const char *help, double value)
{
    write_heading(out, name, help);
    fprintf(out, "gjbeam_%s %.15g\n", name, value);
}

static void write_metric(FILE *out, const struct metric *metric, const json_t *status)
{
    json_t *member = json_object_get(status, metric->member);
    if (!metric->label) {
        write_value(out, metric->name, metric->help,
                    number_of(metric->inner ? json_object_get(member, metric->inner) : member));
        return;
    }
    write_heading(out, metric->name, metric->help);
    const char *key;
    json_t *value;
    json_object_foreach (member, key, value)
        fprintf(out, "gjbeam_%s{%s=\"%s\"} %.15g\n", metric->name, metric->label, key,
                number_of(value));
}

char *gj_metrics_text(const json_t *status, const struct gj_osc *osc)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    for (size_t i = 0; i < sizeof metrics / sizeof metrics[0]; i++)
        write_metric(out, &metrics[i], status);
    write_value(out, "setup_problems", "Findings of the set-up check.",
                (double)json_array_size(json_object_get(status, "checks")));
    write_value(out, "osc_messages_total", "OSC messages taken.", (double)osc->n_messages);
    write_value(out, "osc_dropped_packets_total", "OSC packets dropped for coming too fast.",
                (double)osc->n_dropped);
    fclose(out);
    return text;
}
