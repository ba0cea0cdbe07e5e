#pragma once

// Marks a function that the audio thread calls: it never allocates, locks, logs or makes a system
// call.
#define GJ_REALTIME
