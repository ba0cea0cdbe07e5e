// Whether the user's systemd starts the daemon at login, through the unit gjbeam.service. Control
// thread only; a worker talks to systemd.
#pragma once

#include "daemon/config/options.h"
#include "daemon/worker.h"
#include "protocol/control/provider.h"

enum autostart_state { AUTOSTART_UNAVAILABLE, AUTOSTART_OFF, AUTOSTART_ON };

struct autostart {
    struct job job;
    struct worker *worker; // NULL if that unit would start another daemon than this one
    enum autostart_state state;
    double asked_s;
    struct gj_reply *reply; // waits for `wished`
    bool wished;

    bool busy; // what follows is with the worker
    bool changing;
    enum autostart_state found;
    struct gj_error error;
};

// Destroy its worker afterwards.
bool autostart_open(struct autostart *autostart, const struct options *options, struct loop *loop,
                    struct gj_error *error);

// As last seen. Looks again if that was a while ago, since systemctl can change it too.
enum autostart_state autostart_look(struct autostart *autostart);

void autostart_set(struct autostart *autostart, bool on, struct gj_reply *reply);
