// The texts that the library reads: a calibration, and lines of NAME=VALUE as users type them. What
// it takes, it must give back in a form that it takes again.
#include "dsp/gjbeam.h"
#include "dsp/interface/calibration_text.h"
#include "tests/fuzz/fuzz.h"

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
    free(text);
    if (memchr(data, '=', size)) {
        gjbeam *beam = gjbeam_create(8000);
        for_each_part(data, size < 100 ? size : 100, "\n", set_line, beam);
        gjbeam_destroy(beam);
    }
    return 0;
}
