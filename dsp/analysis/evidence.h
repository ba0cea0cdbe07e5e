// What one hop says about who is sounding. The network gives it, or else direction alone.
#pragma once

// The shares are by bin. All are from 0 to 1, but for those that weigh the Kalman filter's frames.
struct gj_evidence {
    float talker;  // a wanted sound is there
    float steered; // it comes from where the steering points, and stands out enough to learn from
    float other;   // a voice comes from elsewhere
    float single_talk; // as in struct gj_cues

    float *steered_share, *other_share; // of the sum
    float *uncancelled;                 // near 0 where the canceller has removed much
    // The multiples of the sum's and the output's power that count as the talker.
    float *sum_weight, *output_weight;
    float *desired; // the desired response: the share of the sum that a canceller should leave
};
