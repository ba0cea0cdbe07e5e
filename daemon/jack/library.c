#include "daemon/jack/library.h"

#include "daemon/jack/backend.h"
#include "daemon/jack/registry.h"

#include <jack/jack.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// By default PipeWire's JACK layer shuts out the process callback while any other runs, which drops
// a period when ports come or go. It also takes the desktop's long quantum, and locks it.
#define USUAL "jack.locked-process = false node.latency = 256/48000 node.lock-quantum = false"
#define PASSIVE(word) "node.passive = " word " node.always-process = false"

#define PROPERTIES "PIPEWIRE_PROPS"
// What the user gave in it, which is kept apart so that running the program again adds nothing.
#define GIVEN "GJBEAMD_GIVEN_PIPEWIRE_PROPS"

// The environment is the only way to pass properties. Once the variable exists, glibc merely swaps
// a pointer and frees nothing, so other threads may read the environment meanwhile.
void library_set_passive(bool passive)
{
    const char *given = getenv(GIVEN);
    given = given ? given + strspn(given, " \t\n") : "";
    const bool braced = given[0] == '{';
    // From PipeWire 1.7 on, `true` also keeps a call from waking the node.
    const char *resting =
        strverscmp(pw_get_library_version(), "1.7") < 0 ? PASSIVE("true") : PASSIVE("follow");
    char *properties;
    // Of two values for one key, the later holds.
    if (asprintf(&properties, "{ " USUAL " %s %s %s", passive ? resting : "", given + braced,
                 braced ? "" : "}") < 0)
        return;
    setenv(PROPERTIES, properties, true);
    free(properties);
}

// libjack prints five lines for each attempt to reach an absent server.
static void ignore_message(const char *message)
{
    (void)message;
}

void backend_prepare_library(void)
{
    const char *given = getenv(PROPERTIES);
    setenv(GIVEN, given ? given : "", false);
    library_set_passive(false);
    jack_set_error_function(ignore_message);
    jack_set_info_function(ignore_message);
}

bool backend_is_pipewire(void)
{
    return strstr(jack_get_version_string(), "PipeWire");
}

bool backend_overlooks_pipewire(void)
{
    struct gj_error ignored;
    struct registry *registry = backend_is_pipewire() ? NULL : registry_open(NULL, NULL, &ignored);
    const bool runs = registry != NULL;
    registry_close(registry);
    return runs;
}

// Under jackd a client's socket has the path that a server of its name would have, and takes it.
bool backend_check_name(const char *name, struct gj_error *error)
{
    const char *server = getenv("JACK_DEFAULT_SERVER");
    return backend_is_pipewire() ||
           (strcmp(name, "default") != 0 && (!server || strcmp(name, server) != 0)) ||
           gj_fail(error,
                   "'%s' is a JACK server's name, and a client of that name would cut the "
                   "server off; pick another",
                   name);
}
