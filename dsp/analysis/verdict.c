#include "dsp/analysis/verdict.h"

#include "dsp/base/scalar.h"

// Shares are voice / (voice + sum).
#define UNTOUCHED 0.5F
#define EATEN 0.3F // about 4 dB down
#define CANCELLED 0.4F
#define MADE_LOUDER 0.53F

#define CLEAN_FIT 0.8F
#define LEADING_TONE 0.2F // of the frame's power, in one bin
#define JUMP_S 50e-6F
enum { JUMP_FRAMES = 3, QUIET_FRAMES = 120 };

void gj_verdict_reset(struct gj_verdict *verdict)
{
    *verdict = (struct gj_verdict){.kept = UNTOUCHED};
}

static void judge_talker(struct gj_verdict *verdict, const struct gj_direction *direction,
                         const struct gj_talker *talker, const float *sum, const float *voice,
                         float share)
{
    bool heard = talker->presence.alone > 0.5F && direction->best > CLEAN_FIT;
    float kept = heard ? share : UNTOUCHED;
    for (int i = 0; i < talker->tones.count; i++) {
        const size_t bin = talker->tones.bins[i];
        if (sum[bin] > LEADING_TONE * direction->power) {
            kept = gj_smaller(kept, voice[bin] / (voice[bin] + sum[bin]));
            heard = true;
        }
    }
    // Slowly, since a rival's odd frame can look as if it came from the front.
    verdict->kept += (heard ? 0.08F : 0.02F) * (kept - verdict->kept);
    verdict->talker_eaten = verdict->kept < EATEN;
}

// For a frame that noise leads.
static void judge_noise(struct gj_verdict *verdict, float lead_s, float share)
{
    const bool moved = verdict->noise_known && share > MADE_LOUDER &&
                       fabsf(lead_s - verdict->noise_lead_s) > JUMP_S;
    const bool started = verdict->quiet_frames == QUIET_FRAMES && share > CANCELLED;
    if (moved || started) {
        verdict->noise_jumped = ++verdict->stray_frames >= JUMP_FRAMES;
    } else if (verdict->stray_frames > 0) {
        verdict->stray_frames--;
    }
    if (verdict->noise_jumped || share < CANCELLED) {
        verdict->noise_lead_s = lead_s;
        verdict->noise_known = !verdict->noise_jumped;
        verdict->stray_frames = verdict->quiet_frames = 0;
    }
}

void gj_verdict_judge(struct gj_verdict *verdict, const struct gj_direction *direction,
                      const struct gj_talker *talker, const float *sum, const float *voice)
{
    // Over the bins that decided the direction.
    const float share =
        direction->kernels->share(direction->phase.weight, voice, sum, direction->bins) /
        (direction->frame_weight + GJ_TINY_POWER);
    judge_talker(verdict, direction, talker, sum, voice, share);
    verdict->noise_jumped = false;
    if (talker->presence.other > 0.5F) {
        judge_noise(verdict, direction->lead_s, share);
        if (verdict->quiet_frames < QUIET_FRAMES)
            verdict->quiet_frames = 0;
    } else if (verdict->quiet_frames < QUIET_FRAMES) {
        verdict->quiet_frames++;
    }
}
