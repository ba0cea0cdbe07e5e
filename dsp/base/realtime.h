#pragma once

// Marks a function that the audio thread calls: it never allocates, locks, logs or makes a system
// call. Clang 20 and later prove that under -Wfunction-effects.
#if defined(__clang__) && __clang_major__ >= 20
#define GJ_REALTIME __attribute__((nonblocking))

// Around a call to a library function that is as safe, but does not say so.
#define GJ_TRUST_REALTIME(...) \
    _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wfunction-effects\"") \
        __VA_ARGS__ _Pragma("clang diagnostic pop")
#else
#define GJ_REALTIME
#define GJ_TRUST_REALTIME(...) __VA_ARGS__
#endif
