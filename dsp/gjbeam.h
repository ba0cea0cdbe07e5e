// libgjbeam: one to eight microphones in, one clean voice out. library.md is its manual.
//
// Threads: one thread calls gjbeam_process, and meanwhile one other may call the rest. Instances
// share nothing. A function that returns int gives 0 on success; otherwise nothing has changed, and
// gjbeam_error says why.
#ifndef GJBEAM_H
#define GJBEAM_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// Lets Clang check a caller that is itself `nonblocking`.
#if defined(__clang__) && __clang_major__ >= 20
#define GJBEAM_NONBLOCKING __attribute__((nonblocking))
#else
#define GJBEAM_NONBLOCKING
#endif

typedef struct gjbeam gjbeam;

// Such as "1.2.3".
const char *gjbeam_version(void);

// For a pair, or for one microphone. `rate` is in Hz, from 8000 to 192000. NULL on failure.
gjbeam *gjbeam_create(double rate);

// For microphones placed as `array` says: a device such as "respeaker-usb", "line:4:3",
// "ring:6:9.3", or "X,Y/X,Y/..." in cm. With NULL it is gjbeam_create.
gjbeam *gjbeam_create_array(double rate, const char *array);

// How many the array has, or 2 without one.
size_t gjbeam_microphones(const gjbeam *beam) GJBEAM_NONBLOCKING;

// Which of a source's channels, from 0, is the first microphone; the others follow it. Some devices
// also send mixes of their own. -1 if there are too few.
int gjbeam_first_channel(gjbeam *beam, int channels);

// Once gjbeam_process has returned for the last time. Accepts NULL.
void gjbeam_destroy(gjbeam *beam);

// Why the last call failed, in words for the user. With NULL, why this thread could not create one.
const char *gjbeam_error(const gjbeam *beam);

// Audio

// Realtime-safe. Takes any number of frames. Full scale is 1, and the output stays within it. `out`
// may be the same buffer as an input. With one microphone, `in_2` is NULL. An input that is NULL is
// not there, so with neither the input is silence. Without `out`, no frame is processed.
void gjbeam_process(gjbeam *beam, const float *in_1, const float *in_2, float *out,
                    size_t frames) GJBEAM_NONBLOCKING;

// The same, given what the loudspeakers are sent, so that their echo is removed too. Either feed
// may be NULL.
void gjbeam_process_with_speakers(gjbeam *beam, const float *in_1, const float *in_2,
                                  const float *speaker_1, const float *speaker_2, float *out,
                                  size_t frames) GJBEAM_NONBLOCKING;

// The same, with a buffer in `in` for each of gjbeam_microphones. `speakers` is NULL, or two feeds.
void gjbeam_process_array(gjbeam *beam, const float *const *in, const float *const *speakers,
                          float *out, size_t frames) GJBEAM_NONBLOCKING;

// The frames by which the output lags the input. Realtime-safe, on any thread.
size_t gjbeam_delay(const gjbeam *beam) GJBEAM_NONBLOCKING;

// Forgets all that has been learned, and keeps the parameters.
void gjbeam_reset(gjbeam *beam);

// Parameters

// Takes the names and values of parameters.md, as people type them. A value that is set before the
// first gjbeam_process holds from the first frame; a later one fades in.
int gjbeam_set(gjbeam *beam, const char *name, const char *value);

// A switch is 0 or 1, and a choice its index. After the first gjbeam_process this is realtime-safe
// for a valid value of a GJBEAM_REALTIME parameter, so the audio thread may be the one that sets.
int gjbeam_set_number(gjbeam *beam, const char *name, double value);

// The value as text that gjbeam_set takes, valid until the next gjbeam_get. NULL on failure.
const char *gjbeam_get(gjbeam *beam, const char *name);

enum gjbeam_type { GJBEAM_NUMBER, GJBEAM_INTEGER, GJBEAM_SWITCH, GJBEAM_CHOICE };

enum gjbeam_flag {
    GJBEAM_PER_FILTER = 1 << 0,  // each filter has its own value, range and default
    GJBEAM_ACTIVE = 1 << 1,      // it has an effect under the present filter and rule
    GJBEAM_REALTIME = 1 << 2,    // a change builds no new filter, and so keeps what was learned
    GJBEAM_ADVANCED = 1 << 3,    // few users need it
    GJBEAM_LOGARITHMIC = 1 << 4, // best shown on such a scale
    GJBEAM_ZERO_IS_OFF = 1 << 5  // it also takes 0, which lies outside its range
};

// Its texts are UTF-8, and last as long as the library.
struct gjbeam_parameter {
    const char *name, *label, *help;
    const char *unit; // may be empty
    enum gjbeam_type type;
    unsigned flags;                    // of enum gjbeam_flag
    double least, most, default_value; // as gjbeam_set_number takes them
};

// Describes the parameters one by one, from index 0, and returns nonzero past the last. Ranges are
// the running filter's or, where `beam` is NULL, the default filter's at 48 kHz.
int gjbeam_describe(const gjbeam *beam, size_t index, struct gjbeam_parameter *parameter);

// The names of a parameter's choices, from index 0; NULL past the last.
const char *gjbeam_choice(const char *name, size_t index);

// Presets

int gjbeam_load_preset(gjbeam *beam, const char *name);

// From index 0; NULL past the last.
const char *gjbeam_preset_name(size_t index);
const char *gjbeam_preset_summary(size_t index);

// Meters

// Gives the newest reading, or NaN while it is not known. There are about 30 in each second of
// audio, from the first call on.
int gjbeam_meter(gjbeam *beam, const char *name, double *reading);

// From index 0; NULL past the last.
const char *gjbeam_meter_name(size_t index);

// Calibration

// What has been learned of the microphones and the talker, as versioned text that holds at any
// rate. It is valid until the next such call. NULL on failure.
const char *gjbeam_save_calibration(gjbeam *beam);

// Only before the first gjbeam_process.
int gjbeam_load_calibration(gjbeam *beam, const char *text);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
