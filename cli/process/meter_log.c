#include "cli/process/meter_log.h"

#include "protocol/control/meter_reading.h"

#include <errno.h>
#include <math.h>
#include <string.h>

static bool fail_to_write(const struct meter_log *log, struct gj_error *error)
{
    return gj_fail(error, "cannot write the meters to %s: %s", log->name, strerror(errno));
}

bool meter_log_open(struct meter_log *log, const char *path, int rate,
                    const struct gj_settings *settings, struct gj_error *error)
{
    const bool is_stdout = !strcmp(path, "-");
    *log = (struct meter_log){is_stdout ? "standard output" : path, .rate = rate,
                              .settings = settings, .meters = gj_meters_create(rate)};
    if (!log->meters)
        return gj_fail(error, "out of memory");
    log->file = is_stdout ? stdout : fopen(path, "we");
    return log->file || fail_to_write(log, error);
}

static bool write_line(struct meter_log *log, const struct gj_report *report,
                       struct gj_error *error)
{
    const double seconds = (double)log->n_frames / log->rate;
    const struct gj_meter_figures figures = gj_meters_read(log->meters);
    const struct gj_meter_reading reading =
        gj_meter_reading_make(&figures, report, log->busy_s / seconds);
    json_t *line = json_pack("{sf so}", "time", round(1000 * seconds) / 1000, "meters",
                             gj_meter_reading_to_json(&reading));
    const bool written = json_dumpf(line, log->file, JSON_REAL_PRECISION(10)) == 0 &&
                         putc('\n', log->file) != EOF && fflush(log->file) == 0;
    json_decref(line);
    return written || fail_to_write(log, error);
}

bool meter_log_take(struct meter_log *log, const struct gj_buffers *buffers, size_t n_frames,
                    const struct gj_report *report, double busy_s, struct gj_error *error)
{
    const struct gj_settings *settings = log->settings;
    struct gj_meter_block block = {
        .n_frames = n_frames,
        .dry = buffers->dry,
        .out = buffers->out,
        .cleaned = buffers->cleaned,
        .muted = settings->mute,
        .bypassed = settings->bypass,
    };
    memcpy(block.in, buffers->in, sizeof block.in);
    gj_meters_feed(log->meters, &block);
    log->n_frames += n_frames;
    log->busy_s += busy_s;
    if (report->frames == log->reported_frames)
        return true;
    log->reported_frames = report->frames;
    return write_line(log, report, error);
}

void meter_log_close(struct meter_log *log)
{
    if (log->file && log->file != stdout)
        fclose(log->file);
    gj_meters_destroy(log->meters);
}
