// How `gjbeam` finds a daemon with no flags. A running daemon holds a lock on its state folder,
// and leaves there its token and the addresses on which it really listens.
#pragma once

#include "protocol/stored/files.h"

#define GJ_DEFAULT_NAME "gjbeam"
#define GJ_DEFAULT_HTTP "127.0.0.1:8740"
#define GJ_DEFAULT_OSC "127.0.0.1:8741"

enum { GJ_ENDPOINT_ADDRESS_SIZE = 80 };

// Addresses are numeric, as "127.0.0.1:8740", "0.0.0.0:8740" or "[::1]:8740", and never port 0.
struct gj_endpoint {
    char http[GJ_ENDPOINT_ADDRESS_SIZE];
    char osc[GJ_ENDPOINT_ADDRESS_SIZE];
    bool tls;
};

struct gj_located {
    char state_dir[PATH_MAX];
    bool running;
    struct gj_endpoint endpoint; // the last one written, or else the defaults
};

// The user's folder for the daemon of that name: gjbeam, or gjbeam-NAME, in $XDG_STATE_HOME or
// else ~/.local/state.
bool gj_user_state_dir(char path[PATH_MAX], const char *name, struct gj_error *error);

// Writes endpoint.json, unless it says the same already.
bool gj_endpoint_write(const char *state_dir, const struct gj_endpoint *endpoint,
                       struct gj_error *error);

// Looks at `state_dir` if that is given. Otherwise it looks for the daemon called `name`, first
// among the user's folders and then in /var/lib; with no name either, for the default daemon and
// then for the only named one. A running daemon comes before a stopped one. False if there is no
// folder that can be read, or if the choice is ambiguous; errno is then EACCES if the folder is
// another account's.
bool gj_locate(const char *state_dir, const char *name, struct gj_located *found,
               struct gj_error *error);
