#include "cli/remote/remote.h"
#include "cli/remote/show.h"

enum { LONGEST_REQUEST_S = 86400 };

// An action gets the first member, and finds its options behind it.
struct record_run {
    struct remote remote;
    bool names_only;
};

static void show_list(json_t *result)
{
    size_t i;
    const json_t *entry;
    json_array_foreach (json_object_get(result, "recordings"), i, entry) {
        printf("%-32s %7.1f s %8.1f MB%s\n", text_in(entry, "name"), number_in(entry, "seconds"),
               number_in(entry, "bytes") / 1e6, is_set(entry, "active") ? "  recording" : "");
        if (text_in(entry, "cut_short")[0])
            printf("  %s\n", text_in(entry, "cut_short"));
    }
    printf("%.1f of %.0f MB used; a recording lasts at most %.0f s\n",
           number_in(result, "used_bytes") / 1e6, number_in(result, "max_bytes") / 1e6,
           number_in(result, "max_seconds"));
}

static void show_list_names(json_t *result)
{
    show_names(json_object_get(result, "recordings"));
}

static void list(struct remote *remote)
{
    remote_print(remote, remote_call(remote, "recordings.list", NULL),
                 ((struct record_run *)remote)->names_only ? show_list_names : show_list);
}

static void start(struct remote *remote)
{
    json_t *params = NULL;
    if (remote->call->n_operands > 0) {
        double seconds = 0;
        if (!parse_number(remote->call->operands[0], "SECONDS", 0.1, LONGEST_REQUEST_S, &seconds,
                          &remote->call->error))
            remote_failed(remote, STATUS_USAGE);
        params = json_pack("{sf}", "seconds", seconds);
    }
    remote_print(remote, remote_call(remote, "recordings.start", params), show_name);
}

static void show_ending(json_t *entry)
{
    show_name(entry);
    if (text_in(entry, "cut_short")[0])
        fprintf(stderr, "gjbeam record: %s\n", text_in(entry, "cut_short"));
}

static void stop(struct remote *remote)
{
    remote_print(remote, remote_call(remote, "recordings.stop", NULL), show_ending);
}

static void delete_recording(struct remote *remote)
{
    remote_print(remote, remote_call(remote, "recordings.delete", remote_named(remote)), NULL);
}

static bool fetch(struct link *link, const char *ticket_path, const char *path,
                  struct gj_error *error)
{
    struct output_file file;
    const bool fetched = output_file_open(&file, path, error) &&
                         link_download(link, ticket_path, &file, error) &&
                         output_file_commit(&file, error);
    output_file_close(&file);
    return fetched;
}

static void download(struct remote *remote)
{
    struct call *call = remote->call;
    json_t *ticket = remote_call(remote, "recordings.ticket", remote_named(remote));
    const char *path = call->operands[call->n_operands - 1];
    if (ticket && !fetch(remote->link, text_in(ticket, "path"), path, &call->error))
        remote_failed(remote, STATUS_FAILED);
    json_decref(ticket);
}

static const struct action actions[] = {
    {"list", "nothing more", 0, 0, list},       {"start", "[SECONDS]", 0, 1, start},
    {"stop", "nothing more", 0, 0, stop},       {"download", "NAME [FILE]", 1, 2, download},
    {"delete", "NAME", 1, 1, delete_recording}, {0},
};

static enum status run(struct call *call)
{
    struct record_run run = {0};
    const struct option_spec options[] = {
        {"names", NULL, "list only the names", .flag = &run.names_only},
        {0},
    };
    if (remote_start(&run.remote, call, options))
        remote_run_action(&run.remote, actions);
    return remote_finish(&run.remote);
}

const struct command record_command = {
    .name = "record",
    .summary = "make and fetch the daemon's recordings",
    .operands = "[ACTION]",
    .most_operands = ANY_NUMBER,
    .description = "A recording holds the two inputs, the output and any loudspeaker feed, in the\n"
                   "daemon's folder.\n"
                   "\n"
                   "Actions:\n"
                   "  list                    the recordings and their caps; the default\n"
                   "  start [SECONDS]         begin one, and print its name\n"
                   "  stop                    end it, and print its name\n"
                   "  download NAME [FILE]    copy one here or to FILE; - is standard output\n"
                   "  delete NAME             remove one\n",
    .examples = "gjbeam record start 30\n"
                "gjbeam record download \"$(gjbeam record stop)\" take.wav\n",
    .run = run,
};
