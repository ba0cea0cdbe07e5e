// Plays one training scene through the engine, with the network in the loop. For each frame it
// writes the network's inputs, and the band powers from which examples.py makes its targets.
//
//     extract WEIGHTS FILTER DELAY_MS < scene > frames
#include "lab/network/scripted.h"

#include <stdio.h>
#include <string.h>

enum { RATE = SCRIPTED_RATE, FRAME = 128, VOICES = 3 };

// Centred on the 8 ms for which the gains of GJ_HINDSIGHT_FRAMES ago held.
enum { TARGET_WINDOW = 3 * FRAME };

struct scene_frame {
    float mixture[2][FRAME], unwanted[2][FRAME], feed[2][FRAME];
    float voices[VOICES][FRAME]; // the early sound of each
    float lead_s, keep_every_voice;
};

enum { OUTPUT, UNWANTED_OUTPUT, WANTED_OUTPUT, SUM, FIRST_VOICE, SIGNALS = FIRST_VOICE + VOICES };

struct training_frame {
    struct gj_network_inputs inputs;
    float powers[SIGNALS][GJ_MASK_BANDS];
    float lead_s;
};

struct extractor {
    struct scripted engine;
    struct gj_framer framer;
    struct gj_history signals[SIGNALS];
    size_t delay;
};

static bool load_weights(struct gj_network *network, const char *path)
{
    static unsigned char weights[1 << 20];
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    const size_t size = fread(weights, 1, sizeof weights, file);
    fclose(file);
    return gj_network_load(network, weights, size);
}

static void play(struct extractor *self, const struct scene_frame *in, struct training_frame *out)
{
    scripted_direct(&self->engine, in->lead_s, in->keep_every_voice > 0);
    float heard[FIRST_VOICE][FRAME];
    const struct gj_buffers paths[] = {
        {{in->mixture[0], in->mixture[1]}, heard[OUTPUT], .speakers = {in->feed[0], in->feed[1]}},
        {{in->unwanted[0], in->unwanted[1]}, .out = heard[UNWANTED_OUTPUT]},
    };
    scripted_run(&self->engine, paths, 0);
    scripted_run(&self->engine, paths, FRAME / 2);
    memcpy(heard[SUM],
           gj_history_last(&self->engine.chain.postfilter.paths[GJ_PATH_MAIN].dry, FRAME),
           sizeof heard[SUM]);
    for (size_t i = 0; i < FRAME; i++)
        heard[WANTED_OUTPUT][i] = heard[OUTPUT][i] - heard[UNWANTED_OUTPUT][i];

    for (int signal = 0; signal < SIGNALS; signal++) {
        const bool voice = signal >= FIRST_VOICE;
        gj_history_push(&self->signals[signal],
                        voice ? in->voices[signal - FIRST_VOICE] : heard[signal], FRAME);
        gj_framer_run(&self->framer, &self->signals[signal], voice ? self->delay : 0,
                      out->powers[signal]);
    }
    out->inputs = self->engine.chain.analysis.voice.features.inputs;
    out->lead_s = (float)self->engine.chain.steer.lead_s;
}

static bool set_up(struct extractor *self)
{
    struct gj_arena *arena = &self->engine.arena;
    self->delay = (size_t)gj_settings_delay_frames(&self->engine.chain.settings, RATE);
    gj_framer_init(&self->framer, arena, RATE, TARGET_WINDOW, TARGET_WINDOW / 2);
    for (int signal = 0; signal < SIGNALS; signal++)
        gj_history_init(&self->signals[signal], arena, TARGET_WINDOW + self->delay);
    if (arena->failed)
        return false;

    // A Hann window, since the sine window would spill the bass over the treble.
    for (size_t i = 0; i < TARGET_WINDOW; i++)
        self->framer.window[i] *= self->framer.window[i] * TARGET_WINDOW;
    // The network runs at the odd ticks, so one tick of silence lines the frames up with it.
    float silence[FRAME] = {0};
    const struct gj_buffers idle = {{silence, silence}, .out = silence};
    scripted_run(&self->engine, (struct gj_buffers[]){idle, idle}, 0);
    return true;
}

int main(int argc, char **argv)
{
    static struct extractor self;
    if (argc != 4) {
        fputs("Usage: extract WEIGHTS FILTER DELAY_MS < scene > frames\n", stderr);
        return 2;
    }
    if (!scripted_init(&self.engine, argv[2], argv[3]) || !set_up(&self) ||
        !load_weights(&self.engine.chain.analysis.voice.network, argv[1])) {
        fprintf(stderr, "extract: cannot run %s with the weights %s\n", argv[2], argv[1]);
        return 1;
    }

    struct scene_frame in;
    struct training_frame out;
    while (fread(&in, sizeof in, 1, stdin) == 1) {
        play(&self, &in, &out);
        if (fwrite(&out, sizeof out, 1, stdout) != 1)
            return 1;
    }
    return 0;
}
