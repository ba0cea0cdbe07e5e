// Plays a training scene through the engine, and writes the signals that the enhancer hears, a tick
// of each in turn. examples.py makes the input, and signals.py names the rows.
//
//     taps FILTER DELAY_MS < scene > signals
#include "lab/network/scripted.h"

#include <stdio.h>
#include <string.h>

enum { TICK = SCRIPTED_TICK };

struct scene_tick {
    float mixture[2][TICK], unwanted[2][TICK], feed[2][TICK];
    float lead_s, keep_every_voice;
};

// The voice network's gains last two ticks, so each of them carries one kind.
static bool write_rows(const struct gj_enhancer_signals *signals, bool second_tick)
{
    static const float silence[TICK];
    const struct gj_enhancer_path_signals *main = &signals->paths[GJ_PATH_MAIN];
    float target[TICK], keep[TICK], gains[TICK] = {0};
    for (int i = 0; i < TICK; i++) {
        target[i] = main->sum[i] - signals->paths[GJ_PATH_SLAVE].sum[i];
        keep[i] = signals->keep_every_voice;
    }
    memcpy(gains, second_tick ? signals->gains_past : signals->gains_now,
           GJ_MASK_BANDS * sizeof *gains);
    const float *const rows[] = {main->output,   main->sum,     main->difference,
                                 signals->ahead, signals->echo, signals->feed,
                                 target,         keep,          gains};
    bool written = true;
    for (size_t row = 0; row < sizeof rows / sizeof rows[0]; row++)
        written &= fwrite(rows[row] ? rows[row] : silence, sizeof silence, 1, stdout) == 1;
    return written;
}

int main(int argc, char **argv)
{
    static struct scripted engine;
    if (argc != 3 || !scripted_init(&engine, argv[1], argv[2])) {
        fputs("Usage: taps FILTER DELAY_MS < scene > signals\n", stderr);
        return 2;
    }
    struct scene_tick in;
    float unused[TICK];
    const struct gj_buffers paths[] = {
        {{in.mixture[0], in.mixture[1]}, unused, .speakers = {in.feed[0], in.feed[1]}},
        {{in.unwanted[0], in.unwanted[1]}, .out = unused},
    };
    for (size_t tick = 0; fread(&in, sizeof in, 1, stdin) == 1; tick++) {
        scripted_direct(&engine, in.lead_s, in.keep_every_voice > 0);
        scripted_run(&engine, paths, 0);
        const struct gj_enhancer_signals signals = gj_chain_enhancer_signals(&engine.chain, TICK);
        if (!write_rows(&signals, tick % 2))
            return 1;
    }
    return 0;
}
