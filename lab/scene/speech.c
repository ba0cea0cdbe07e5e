#include "lab/scene/speech.h"

#include <limits.h>
#include <sndfile.h>
#include <stdio.h>
#include <stdlib.h>

enum { N_SENTENCES = 5, MOST_SENTENCE_FRAMES = 60 * GJ_SPEECH_RATE };

static const struct {
    const char *prefix;
    const char *sentences[N_SENTENCES];
} voices[] = {
    [GJ_VOICE_BOOK] = {"librivox/sense_and_sensibility_01_austen_64kb-",
                       {"0870", "0880", "0890", "0920", "0930"}},
    [GJ_VOICE_CARDS] = {"cards/", {"001", "002", "003", "004", "005"}},
};

// The recordings have offsets, which would click where they join.
static void remove_offset(float *samples, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += samples[i];
    for (size_t i = 0; i < count; i++)
        samples[i] -= (float)(sum / (double)count);
}

static bool append_sentence(struct gj_clip *clip, const char *path, struct gj_error *error)
{
    SF_INFO info = {0};
    SNDFILE *file = sf_open(path, SFM_READ, &info);
    if (!file)
        return gj_fail(error,
                       "cannot read the speech in %s; install the package "
                       "pocketsphinx-testdata",
                       path);
    const size_t start = clip->n_frames;
    bool done = (info.channels == 1 && info.samplerate == GJ_SPEECH_RATE && info.frames > 0 &&
                 info.frames <= MOST_SENTENCE_FRAMES) ||
                gj_fail(error, "%s is not a mono sentence at %d Hz", path, GJ_SPEECH_RATE);
    done = done && gj_clip_extend(clip, info.frames, error);
    if (done)
        remove_offset(clip->samples + start,
                      sf_readf_float(file, clip->samples + start, info.frames));
    sf_close(file);
    return done;
}

bool gj_speech_load(struct gj_clip *clip, enum gj_voice voice, int rate, struct gj_error *error)
{
    const char *folder = getenv("GJBEAM_SPEECH_DIR");
    if (!folder)
        folder = "/usr/share/pocketsphinx/test/data";
    *clip = (struct gj_clip){0};
    for (int i = 0; i < N_SENTENCES; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s%s.wav", folder, voices[voice].prefix,
                 voices[voice].sentences[i]);
        if (!append_sentence(clip, path, error))
            return false;
    }
    return gj_clip_resample(clip, GJ_SPEECH_RATE, rate, error);
}
