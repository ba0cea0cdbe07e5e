#include "daemon/relaunch.h"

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

static const char *own_path(void)
{
    return (const char *)getauxval(AT_EXECFN); // NOLINT(performance-no-int-to-ptr)
}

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
    execv(own_path(), argv);
    log_say(LOG_ERR, "cannot run the program again: %s", strerror(errno));
}

void relaunch_through(const char *wrapper, char *const *argv)
{
    static const char tried[] = "GJBEAMD_WRAPPED";
    size_t argc = 0;
    while (argv[argc])
        argc++;
    const char **words = getenv(tried) ? NULL : calloc(argc + 2, sizeof *words);
    if (!words)
        return;
    memcpy(words + 1, argv, argc * sizeof *words);
    words[0] = wrapper;
    words[1] = own_path();
    setenv(tried, wrapper, true);
    execvp(wrapper, (char *const *)words);
    free(words);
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
