#include "daemon/config/command_line.h"
#include "daemon/config/overrides.h"
#include "daemon/daemon.h"
#include "daemon/log.h"

#include <malloc.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>

// Takes no lock and writes nothing, so it works beside a running daemon.
static bool check_options(const struct options *options, struct gj_error *error)
{
    struct state state;
    state_init(&state);
    store_peek(options->state_dir, options->demo, &state);
    overrides_wire(options, &state);
    const struct layout layout = layout_of_picked(&state.wiring, NULL);
    const bool good = server_options_check(&options->server, error) &&
                      overrides_tune(options, GUESSED_RATE, &layout.geometry, &state, error);
    state_release(&state);
    return good;
}

static void prepare_memory(void)
{
    // A fixed threshold makes a large filter's memory go back to the system when it is freed.
    mallopt(M_MMAP_THRESHOLD, 64 * 1024);
    // Under any limit, locking would succeed now and make libjack's own mappings fail later.
    struct rlimit limit;
    if (getrlimit(RLIMIT_MEMLOCK, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY)
        mlockall(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT);
}

int main(int argc, char **argv)
{
    static struct daemon daemon;
    const struct options *options = &daemon.options;
    struct gj_error error;
    daemon.argv = argv;
    if (argc < 1)
        return EXIT_USAGE;
    if (!command_line_read(argv, &daemon.options, &error) ||
        (options->check && !check_options(options, &error))) {
        log_text(LOG_ERR, error.text);
        return EXIT_USAGE;
    }
    if (options->help) {
        command_line_print_help();
    } else if (options->version) {
        puts("gjbeamd " PACKAGE_VERSION);
    } else if (options->check) {
        printf("%s: no errors\n", options->config[0] ? options->config : "the options");
    } else {
        prepare_memory();
        backend_prepare_library();
        return daemon_run(&daemon);
    }
    return EXIT_OK;
}
