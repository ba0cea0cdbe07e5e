#include "plugin/ports.h"

// Hosts know a plug-in by an ID that follows from its place here, so new ones go last.
const struct variant variants[N_VARIANTS] = {
    {"gjbeam", "urn:gjbeam:mono", "gjbeam noise canceller", 2, 0, 1, {"in_1", "in_2", "out"}},
    {"gjbeam_stereo",
     "urn:gjbeam:stereo",
     "gjbeam noise canceller (stereo)",
     2,
     0,
     2,
     {"in_1", "in_2", "out_1", "out_2"}},
    {"gjbeam_echo",
     "urn:gjbeam:echo",
     "gjbeam noise and echo canceller",
     2,
     2,
     1,
     {"in_1", "in_2", "speaker_1", "speaker_2", "out"}},
    {"gjbeam_single",
     "urn:gjbeam:single",
     "gjbeam noise canceller (one microphone)",
     1,
     0,
     1,
     {"in", "out"}},
};

// A control has one range and one default, which a per-filter parameter has not.
void controls_list(struct controls *controls)
{
    struct gjbeam_parameter parameter;
    controls->count = 0;
    for (size_t i = 0; gjbeam_describe(NULL, i, &parameter) == 0; i++)
        if (!(parameter.flags & GJBEAM_PER_FILTER) && controls->count < MAX_CONTROLS)
            controls->parameters[controls->count++] = parameter;
}
