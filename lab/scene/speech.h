// Real speech for the demo and the experiments, from the package pocketsphinx-testdata. The
// variable GJBEAM_SPEECH_DIR names another copy of its data folder. Link with libsndfile.
#pragma once

#include "lab/scene/clip.h"

enum { GJ_SPEECH_RATE = 16000 };

enum gj_voice {
    GJ_VOICE_BOOK,  // 25 s of a novel, read aloud
    GJ_VOICE_CARDS, // 10 s of another speaker, who names playing cards
};

// Free the clip after a failure too.
bool gj_speech_load(struct gj_clip *clip, enum gj_voice voice, int rate, struct gj_error *error);
