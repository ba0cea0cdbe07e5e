// The texts that the library reads: a calibration, an array, and lines of NAME=VALUE as users type
// them. What it takes, it must give back in a form that it takes again.
#include "dsp/gjbeam.h"
#include "dsp/interface/calibration_text.h"
#include "dsp/parameters/arrays.h"
#include "tests/fuzz/fuzz.h"

#include <math.h>

static void read_as_calibration(const char *text)
{
    struct gj_calibration calibration;
    struct gj_error error;
    if (!gj_calibration_from_text(text, &calibration, &error))
        return;
    char *saved = gj_calibration_to_text(&calibration);
    const bool loads = gj_calibration_from_text(saved, &calibration, &error);
    char *saved_again = gj_calibration_to_text(&calibration);
    assert(loads && strcmp(saved, saved_again) == 0);
    free(saved);
    free(saved_again);
}

// Any array that is taken must also run.
static void read_as_array(const char *text)
{
    enum { RATE = 8000, FRAMES = 512 };
    struct gj_array array;
    if (!gj_array_parse(text, &array, &(struct gj_error){0}))
        return;
    gjbeam *beam = gjbeam_create_array(RATE, text);
    assert(beam);
    float sound[FRAMES + GJ_MOST_MICROPHONES], out[FRAMES];
    const float *in[GJ_MOST_MICROPHONES];
    for (int i = 0; i < FRAMES + GJ_MOST_MICROPHONES; i++)
        sound[i] = 0.1F * sinf(0.003F * (float)(i * i));
    for (int mic = 0; mic < GJ_MOST_MICROPHONES; mic++)
        in[mic] = sound + mic;
    gjbeam_process_array(beam, in, NULL, out, FRAMES);
    for (int i = 0; i < FRAMES; i++)
        assert(isfinite(out[i]));
    gjbeam_destroy(beam);
}

static void set_line(void *beam, const char *line, size_t size)
{
    char *name = strndup(line, size), *value = strchr(name, '=');
    if (value)
        *value++ = '\0';
    if (value && gjbeam_set(beam, name, value) == 0) {
        char *taken = strdup(gjbeam_get(beam, name));
        const int status = gjbeam_set(beam, name, taken);
        assert(status == 0 && strcmp(taken, gjbeam_get(beam, name)) == 0);
        free(taken);
    } else if (value) {
        assert(gjbeam_error(beam)[0]);
    }
    free(name);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    read_as_calibration(text);
    read_as_array(text);
    free(text);
    if (memchr(data, '=', size)) {
        gjbeam *beam = gjbeam_create(8000);
        for_each_part(data, size < 100 ? size : 100, "\n", set_line, beam);
        gjbeam_destroy(beam);
    }
    return 0;
}
