#include "cli/files/scene_parts.h"

#include <stdio.h>
#include <string.h>

bool name_scene_parts(const char *mixture, char parts[N_PARTS][PATH_MAX], struct gj_error *error)
{
    static const char *const names[N_PARTS] = {"talker", "noise"};
    const char *dot = strrchr(basename(mixture), '.');
    const int stem = (int)(dot ? dot - mixture : (long)strlen(mixture));
    for (int part = 0; part < N_PARTS; part++)
        if (snprintf(parts[part], PATH_MAX, "%.*s-%s%s", stem, mixture, names[part],
                     mixture + stem) >= PATH_MAX)
            return gj_fail(error, "the scene's name is too long");
    return true;
}
