// Cleans a stream of stereo floats into one of mono floats.
//
//     cc clean.c $(pkg-config --cflags --libs gjbeam) -o clean
//     ./clean 48000 width_deg 90 <stereo.f32 >voice.f32
#include <gjbeam.h>
#include <stdio.h>
#include <stdlib.h>

enum { BLOCK = 256 };

static int fail(gjbeam *beam)
{
    fprintf(stderr, "%s\n", gjbeam_error(beam));
    gjbeam_destroy(beam);
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    if (argc % 2 != 0) {
        fprintf(stderr, "Usage: %s RATE [NAME VALUE]... <STEREO >MONO\n", argv[0]);
        return EXIT_FAILURE;
    }
    gjbeam *beam = gjbeam_create(strtod(argv[1], NULL));
    if (!beam)
        return fail(beam);
    for (int i = 2; i < argc; i += 2)
        if (gjbeam_set(beam, argv[i], argv[i + 1]) != 0)
            return fail(beam);

    float frames[BLOCK][2], left[BLOCK], right[BLOCK], voice[BLOCK];
    for (size_t count; (count = fread(frames, sizeof frames[0], BLOCK, stdin)) > 0;) {
        for (size_t i = 0; i < count; i++) {
            left[i] = frames[i][0];
            right[i] = frames[i][1];
        }
        gjbeam_process(beam, left, right, voice, count);
        fwrite(voice, sizeof voice[0], count, stdout);
    }
    gjbeam_destroy(beam);
    return ferror(stdin) || fflush(stdout) != 0 || ferror(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
