// The daemon's answers to its clients' calls.
#pragma once

#include "daemon/daemon.h"

struct gj_provider answers_of(struct daemon *daemon);
