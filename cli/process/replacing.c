#include "cli/process/replacing.h"

#include "cli/files/tags.h"

#include <string.h>
#include <sys/stat.h>

#define WAY_OUT "; name another file or a folder, or add --force to replace it"

bool check_spares_recording(const char *output, const struct audio_in *in, bool is_raw,
                            struct gj_error *error)
{
    struct stat status;
    if (!strcmp(output, "-") || stat(output, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size == 0)
        return true;
    struct audio_in old;
    audio_in_glance(&old, output);
    const int n_channels = old.n_channels;
    const bool is_result = tags_say_cleaned(&old);
    audio_in_close(&old);
    if (n_channels > 1)
        return gj_fail(error, "%s is a recording of %d channels, and the output is mono" WAY_OUT,
                       output, n_channels);
    // A shell's list of takes holds no pipe.
    if (n_channels == 1 && !is_result && in->n_channels == 1 && !in->is_pipe)
        return gj_fail(error, "%s may be a recording like %s" WAY_OUT, output, in->name);
    if (n_channels == 0 && is_raw)
        return gj_fail(error, "%s may be a recording of bare samples" WAY_OUT, output);
    return true;
}
