#include "protocol/stored/locate.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { ENDPOINT_VERSION = 1, N_ROOTS = 2 };

static const char endpoint_file[] = "endpoint.json";

static bool user_root(char path[PATH_MAX], struct gj_error *error)
{
    const char *state = getenv("XDG_STATE_HOME");
    const char *home = getenv("HOME");
    if (state && state[0] == '/')
        return snprintf(path, PATH_MAX, "%s", state) < PATH_MAX ||
               gj_fail(error, "XDG_STATE_HOME is too long");
    if (home && home[0])
        return gj_path_join(path, home, ".local/state", error);
    return gj_fail(error, "HOME is not set: name a state folder with --state-dir");
}

static bool folder_in(char path[PATH_MAX], const char *root, const char *name,
                      struct gj_error *error)
{
    char folder[NAME_MAX + 1] = GJ_DEFAULT_NAME;
    if (strcmp(name, GJ_DEFAULT_NAME) != 0)
        snprintf(folder, sizeof folder, GJ_DEFAULT_NAME "-%s", name);
    return gj_path_join(path, root, folder, error);
}

bool gj_user_state_dir(char path[PATH_MAX], const char *name, struct gj_error *error)
{
    char root[PATH_MAX];
    return user_root(root, error) && folder_in(path, root, name, error);
}

static bool read_endpoint(const char *path, struct gj_endpoint *endpoint)
{
    json_t *json = json_load_file(path, 0, NULL);
    const char *http, *osc;
    int tls;
    const bool valid =
        json_unpack(json, "{ss ss sb}", "http", &http, "osc", &osc, "tls", &tls) == 0;
    if (valid) {
        snprintf(endpoint->http, sizeof endpoint->http, "%s", http);
        snprintf(endpoint->osc, sizeof endpoint->osc, "%s", osc);
        endpoint->tls = tls;
    }
    json_decref(json);
    return valid;
}

bool gj_endpoint_write(const char *state_dir, const struct gj_endpoint *endpoint,
                       struct gj_error *error)
{
    char path[PATH_MAX];
    if (!gj_path_join(path, state_dir, endpoint_file, error))
        return false;
    struct gj_endpoint old;
    if (read_endpoint(path, &old) && strcmp(old.http, endpoint->http) == 0 &&
        strcmp(old.osc, endpoint->osc) == 0 && old.tls == endpoint->tls)
        return true;
    char text[sizeof *endpoint + 80];
    const int size = snprintf(
        text, sizeof text, "{\"version\": %d, \"http\": \"%s\", \"osc\": \"%s\", \"tls\": %s}\n",
        ENDPOINT_VERSION, endpoint->http, endpoint->osc, endpoint->tls ? "true" : "false");
    return gj_file_replace(path, text, size, error);
}

// From the worst find to the best.
enum presence { ABSENT, STOPPED, FORBIDDEN, RUNNING };

static enum presence presence_in(const char *folder)
{
    const int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return errno == EACCES ? FORBIDDEN : ABSENT;
    // A daemon that starts at this very moment tries its lock again.
    const bool locked = flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(fd);
    return locked ? RUNNING : STOPPED;
}

struct search {
    enum presence best;
    char folder[PATH_MAX];
};

static enum presence consider(struct search *search, const char *folder)
{
    const enum presence presence = presence_in(folder);
    if (presence > search->best) {
        search->best = presence;
        snprintf(search->folder, sizeof search->folder, "%s", folder);
    }
    return presence;
}

static bool consider_named(struct search *search, const char *root, struct gj_error *error)
{
    char pattern[PATH_MAX];
    glob_t folders;
    if (!folder_in(pattern, root, "*", error) || glob(pattern, 0, NULL, &folders) != 0)
        return true;
    bool unique = true;
    for (size_t i = 0; i < folders.gl_pathc && unique; i++) {
        const bool had_one = search->best == RUNNING;
        if (consider(search, folders.gl_pathv[i]) == RUNNING && had_one)
            unique =
                gj_fail(error, "several daemons are running, in %s and %s: pick one with --name",
                        search->folder, folders.gl_pathv[i]);
    }
    globfree(&folders);
    return unique;
}

static bool search_usual_places(struct search *search, const char *name, struct gj_error *error)
{
    char user[PATH_MAX], folder[PATH_MAX];
    const char *roots[N_ROOTS] = {user_root(user, error) ? user : NULL, "/var/lib"};
    for (int i = 0; i < N_ROOTS; i++)
        if (roots[i] && folder_in(folder, roots[i], name ? name : GJ_DEFAULT_NAME, error))
            consider(search, folder);
    if (name || search->best == RUNNING)
        return true;
    for (int i = 0; i < N_ROOTS; i++)
        if (roots[i] && !consider_named(search, roots[i], error))
            return false;
    return true;
}

bool gj_locate(const char *state_dir, const char *name, struct gj_located *found,
               struct gj_error *error)
{
    struct search search = {.best = ABSENT};
    if (state_dir)
        consider(&search, state_dir);
    const bool unique = state_dir || search_usual_places(&search, name, error);
    errno = unique && search.best == FORBIDDEN ? EACCES : ENOENT;
    if (!unique)
        return false;
    if (search.best == FORBIDDEN)
        return gj_fail(error, "%s belongs to another account: try again with sudo", search.folder);
    if (search.best == ABSENT && state_dir)
        return gj_fail(error, "there is no state folder %s", state_dir);
    if (search.best == ABSENT)
        return gj_fail(error, "found no daemon%s%s: start gjbeamd, or give its --state-dir",
                       name ? " called " : "", name ? name : "");

    *found = (struct gj_located){.running = search.best == RUNNING,
                                 .endpoint = {.http = GJ_DEFAULT_HTTP, .osc = GJ_DEFAULT_OSC}};
    memcpy(found->state_dir, search.folder, sizeof found->state_dir);
    char path[PATH_MAX];
    if (!gj_path_join(path, search.folder, endpoint_file, error))
        return false;
    read_endpoint(path, &found->endpoint);
    return true;
}
