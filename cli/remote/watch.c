#include "cli/print.h"
#include "cli/remote/remote.h"
#include "cli/remote/show.h"
#include "dsp/base/clock.h"

#include <limits.h>
#include <math.h>
#include <signal.h>
#include <string.h>

enum { ROWS_PER_HEADING = 20 };

struct watch {
    struct remote remote;
    bool changes_only;
    double interval_s;
    int count; // 0 is endless

    int n_shown;
    double due_s;
    json_t *checks; // as last shown
};

static void show_level(const json_t *level_db, const json_t *clipping)
{
    printf(" %7.1f%c", json_number_value(level_db), json_is_true(clipping) ? '!' : ' ');
}

// Ten columns. A dash stands for what the daemon cannot know.
static void show_known(const json_t *meters, const char *name, const char *unit)
{
    if (json_is_number(json_object_get(meters, name)))
        printf("%6.0f %-3s", number_in(meters, name), unit);
    else
        printf("%6s    ", "-");
}

static void show_meters(const json_t *meters, int row)
{
    if (row % ROWS_PER_HEADING == 0)
        puts("gain dB   MSE dB  in_1 dB  in_2 dB   out dB  talker talker at  noise at  echo cut   "
             "load");
    if (json_is_number(json_object_get(meters, "weighted_gain_db")))
        printf("%c%6.1f", is_set(meters, "gain_exact") ? ' ' : '~',
               number_in(meters, "weighted_gain_db"));
    else
        printf("%7s", "-");
    printf(" %8.1f ", number_in(meters, "mse_db"));
    for (size_t i = 0; i < 2; i++)
        show_level(json_array_get(json_object_get(meters, "input_db"), i),
                   json_array_get(json_object_get(meters, "input_clip"), i));
    show_level(json_object_get(meters, "output_db"), json_object_get(meters, "output_clip"));
    printf("%6.0f%%", 100 * number_in(meters, "talker"));
    show_known(meters, "talker_deg", "deg");
    show_known(meters, "noise_deg", "deg");
    show_known(meters, "echo_removed_db", "dB");
    printf("%6.1f%%\n", 100 * number_in(meters, "load"));
}

static void on_meters(struct watch *watch, json_t *meters)
{
    const double now = gj_now_s();
    if (now < watch->due_s)
        return;
    watch->due_s = fmax(watch->due_s, now - watch->interval_s / 2) + watch->interval_s;
    if (watch->remote.json)
        print_json(json_pack("{sO}", "meters", meters));
    else
        show_meters(meters, watch->n_shown);
    watch->n_shown++;
}

static void on_changed(struct watch *watch, json_t *values)
{
    if (watch->remote.json)
        print_json(json_pack("{sO}", "changed", values));
    else
        show_values(watch->changes_only ? "" : "changed: ", values);
    watch->n_shown += watch->changes_only;
}

// Says why the meters stand still, or why they look wrong.
static void on_status(struct watch *watch, const json_t *status)
{
    json_t *checks = json_object_get(status, "checks");
    if (json_equal(checks, watch->checks))
        return;
    json_decref(watch->checks);
    watch->checks = json_incref(checks);
    if (watch->remote.json)
        print_json(json_pack("{sO}", "checks", checks));
    else if (json_array_size(checks) == 0)
        puts("The set-up has no fault.");
    else
        show_checks(status);
}

static void follow(struct watch *watch)
{
    // The heartbeat tells a quiet daemon from a stuck one.
    json_t *topics = watch->changes_only
                         ? json_pack("[ss]", "heartbeat", "changed")
                         : json_pack("[ssss]", "heartbeat", "changed", "meters", "status");
    json_decref(remote_call(&watch->remote, "subscribe", json_pack("{so}", "topics", topics)));
    // libwebsockets ignores it, but `gjbeam watch | head` has to end.
    signal(SIGPIPE, SIG_DFL);

    while (watch->remote.status == STATUS_OK && fflush(stdout) == 0 &&
           (watch->count == 0 || watch->n_shown < watch->count)) {
        json_t *message = remote_receive(&watch->remote);
        json_t *params = json_object_get(message, "params");
        const char *topic = text_in(message, "method");
        if (strcmp(topic, "meters") == 0)
            on_meters(watch, params);
        else if (strcmp(topic, "changed") == 0)
            on_changed(watch, params);
        else if (strcmp(topic, "status") == 0)
            on_status(watch, params);
        json_decref(message);
    }
    json_decref(watch->checks);
}

static enum status run(struct call *call)
{
    struct watch watch = {.interval_s = 0.5};
    const struct option_spec options[] = {
        {"interval", "SECONDS", "time between readings (default 0.5); 0 gives all 30 a second",
         .number = &watch.interval_s, .most = 3600},
        {"count", "N", "stop after N readings, or with --changes after N changes",
         .integer = &watch.count, .least = 1, .most = INT_MAX},
        {"changes", NULL, "print only the changes of settings", .flag = &watch.changes_only},
        {0},
    };
    if (remote_start(&watch.remote, call, options))
        follow(&watch);
    return remote_finish(&watch.remote);
}

const struct command watch_command = {
    .name = "watch",
    .summary = "follow the daemon's meters and changes",
    .description = "Prints the meters, each change of a setting and each fault in the set-up,\n"
                   "until Ctrl-C. A ~ marks an estimated gain, and a ! clipping. With --json,\n"
                   "each line is an object with one member: meters, changed or checks.\n",
    .examples = "gjbeam watch\n"
                "gjbeam watch --json --count 10 | jq '.meters.mse_db // empty'\n",
    .run = run,
};
