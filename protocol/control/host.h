// The former names of provider.h.
#pragma once

#include "protocol/control/provider.h"
