#include "dsp/stages/echo/echo.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

void gj_echo_init(struct gj_echo *echo, struct gj_arena *arena, const struct gj_grid *grid)
{
}
bool gj_echo_busy(const struct gj_echo *echo)
{
    return false;
}
bool gj_echo_run(struct gj_echo *echo, const float *const speakers[2], float mics[2][GJ_CHUNK_ROOM],
                 float removed[2][GJ_CHUNK_ROOM], size_t phase, size_t n_frames)
{
    return false;
}
void gj_echo_tick(struct gj_echo *echo, size_t index, bool frozen)
{
}
void gj_echo_reset(struct gj_echo *echo)
{
}
