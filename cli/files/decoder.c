#include "cli/files/decoder.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define FILL_GAPS "aresample=async=1:min_hard_comp=0.04"
#define AU_OUTPUT "-map_metadata -1 -c:a pcm_f32be -f au pipe:1"

static bool has_tracks_in_step(const struct contents *contents)
{
    int count = 0;
    for (int i = 0; i < contents->n_tracks; i++)
        count += track_is_timed(&contents->tracks[i]);
    return count > 1;
}

void add_common_clock(struct ffmpeg *ffmpeg, const struct contents *contents, int input)
{
    if (!has_tracks_in_step(contents))
        return;
    for (int i = 0; i < contents->n_tracks; i++)
        if (track_is_timed(&contents->tracks[i]))
            ffmpeg_add_words(ffmpeg, "-map %d:%d", input, i);
    ffmpeg_add_words(ffmpeg, "-c copy -f null /dev/null");
}

static void describe_reading(struct ffmpeg *reader, const struct decoding *decoding)
{
    const struct contents *contents = decoding->contents;
    const struct track *sound = contents->sound;
    ffmpeg_add_words(reader, "ffmpeg -nostdin -v error");
    ffmpeg_add_input(reader, decoding->path);
    add_common_clock(reader, contents, 0);
    for (int i = 0; i < MAX(contents->n_joined, 1); i++)
        ffmpeg_add_words(reader, "-map 0:a:%d",
                         (sound ? sound->number : MAX(decoding->stream, 1)) - 1 + i);
    if (decoding->folds_surround && sound && sound->is_surround)
        ffmpeg_add_words(reader, "-ac 2");
    if (has_tracks_in_step(contents))
        ffmpeg_add_words(reader, "-map_metadata -1 -map_chapters -1 -c:a pcm_f32le -f nut pipe:1");
    else if (sound && contents->wrapper == WRAPPER_CONTAINER)
        ffmpeg_add_words(reader, "-af " FILL_GAPS " " AU_OUTPUT);
    else // at the joint of two files the clock may start again
        ffmpeg_add_words(reader, "-af asetpts=N " AU_OUTPUT);
}

// A late start and gaps become silence. The reader cannot see to that: where the layout of the
// channels changes it makes its filters anew, and they would pad from the file's start again.
static void describe_aligning(struct ffmpeg *aligner, int n_tracks)
{
    ffmpeg_add_words(aligner, "ffmpeg -nostdin -v error -copyts -f nut -i pipe:0");
    if (n_tracks == 1) {
        ffmpeg_add_words(aligner, "-af " FILL_GAPS ":first_pts=0 " AU_OUTPUT);
        return;
    }
    // Unlike amerge, amix goes on to the end of the longest.
    ffmpeg_add_words(aligner, "-filter_complex");
    ffmpeg_add(aligner, "%s", "");
    for (int i = 0; i < n_tracks; i++)
        ffmpeg_append(aligner, "[0:%d]" FILL_GAPS ":first_pts=0,pan=%dc|c%d=c0[t%d];", i, n_tracks,
                      i, i);
    for (int i = 0; i < n_tracks; i++)
        ffmpeg_append(aligner, "[t%d]", i);
    ffmpeg_append(aligner, "amix=inputs=%d:normalize=0", n_tracks);
    ffmpeg_add_words(aligner, AU_OUTPUT);
}

// Returns the descriptor that gives its output, or -1.
static int start_into_pipe(struct ffmpeg *ffmpeg, int input, struct gj_error *cause)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        gj_fail(cause, "%s", strerror(errno));
        return -1;
    }
    const bool started = ffmpeg_start(ffmpeg, input, ends[1], cause);
    close(ends[1]);
    if (!started)
        close(ends[0]);
    return started ? ends[0] : -1;
}

int decoder_start(struct decoder *decoder, const struct decoding *decoding, struct gj_error *cause)
{
    describe_reading(&decoder->reader, decoding);
    const int decoded = start_into_pipe(&decoder->reader, decoding->descriptor, cause);
    if (decoded < 0 || !has_tracks_in_step(decoding->contents))
        return decoded;
    describe_aligning(&decoder->aligner, decoding->contents->n_joined);
    const int aligned = start_into_pipe(&decoder->aligner, decoded, cause);
    close(decoded);
    return aligned;
}

bool decoder_finish(struct decoder *decoder, struct gj_error *cause)
{
    return (!decoder->reader.pid || ffmpeg_wait(&decoder->reader, cause)) &&
           (!decoder->aligner.pid || ffmpeg_wait(&decoder->aligner, cause));
}

void decoder_close(struct decoder *decoder)
{
    ffmpeg_close(&decoder->reader);
    ffmpeg_close(&decoder->aligner);
}
