#include "daemon/jack/relaunch.h"

#include "daemon/log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

enum { MOST_DESCRIPTORS = 4096 };

static const char *const variables[] = {
    [STATE_SETTINGS] = "GJBEAMD_RESUMED_SETTINGS",
    [STATE_WIRING] = "GJBEAMD_RESUMED_WIRING",
};

void relaunch(char *const *argv, const struct state *state)
{
    for (enum state_part part = STATE_SETTINGS; part <= STATE_WIRING; part++) {
        char *text = state_format(state, part);
        if (text)
            setenv(variables[part], text, true);
        free(text);
    }
    // libjack's own sockets would stay open.
    for (int fd = STDERR_FILENO + 1; fd < MOST_DESCRIPTORS; fd++)
        fcntl(fd, F_SETFD, FD_CLOEXEC);
    execv((const char *)getauxval(AT_EXECFN), argv); // NOLINT(performance-no-int-to-ptr)
    log_say(LOG_ERR, "cannot run the program again: %s", strerror(errno));
}

bool relaunch_resume(struct state *state)
{
    bool resumed = false;
    for (enum state_part part = STATE_SETTINGS; part <= STATE_WIRING; part++) {
        struct gj_error ignored;
        const char *text = getenv(variables[part]);
        resumed |= text && state_parse(text, strlen(text), part, state, &ignored) == STATE_GOOD;
    }
    return resumed;
}
