// The daemon's options. One table serves the command line, the configuration file and --help.
#pragma once

#include "daemon/net/server.h"
#include "daemon/wiring/wiring.h"
#include "lab/scene/demo.h"

enum { MAX_ASSIGNMENTS = 256, DAEMON_NAME_SIZE = 49, MAX_OPTIONS = 32 };

// Plain data, but for what points into the command line.
struct options {
    bool check, help, version;
    bool demo, lan;
    enum gj_demo_scene scene;
    char name[DAEMON_NAME_SIZE];
    char state_dir[PATH_MAX];
    char config[PATH_MAX]; // empty if there is no file
    struct server_options server;
    bool http_given;
    struct wiring wiring; // from the command line
    bool side_given[N_WIRING_SIDES], microphone_given, fallback_given,
        array_given;          // there, if only as "auto" or "no"
    struct wiring configured; // from the file
    const char *preset;
    const char *assignments[MAX_ASSIGNMENTS];
    size_t n_assignments;
};

enum option_flag {
    OPTION_IN_FILE = 1 << 0,
    OPTION_REPEATS = 1 << 1,
    OPTION_IS_PATH = 1 << 2,
};

struct option_row {
    const char *name;
    const char *value_name; // NULL for a switch, whose value is "yes" on the command line
    unsigned flags;
    bool (*set)(struct options *options, const char *value, struct gj_error *error);
    const char *help; // lines of at most 54 columns
};

// Ends with a row that has no name.
extern const struct option_row option_rows[];

void options_init(struct options *options);

// Once all options are set: checks them together, and fills in what follows from them.
bool options_complete(struct options *options, struct gj_error *error);

bool options_find_scene(const char *name, enum gj_demo_scene *scene, struct gj_error *error);
