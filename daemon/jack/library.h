// The JACK library as a whole, which is jackd's or PipeWire's. See also backend.h.
#pragma once

#include <stdbool.h>

// For the clients that are opened from now on; see client_open.
void library_set_passive(bool passive);
