// Times other libraries at the same work. Only the benchmark links them.
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// CPU seconds for one sample of RLS by OpenBLAS's dsymv and dsyr on one thread. It is the best of
// OpenBLAS's kernels for the instruction set in use, and is spared the features and the forgetting.
double time_openblas_rls(int n_weights);

// CPU seconds for one sample of liquid-dsp's NLMS equaliser.
double time_liquid_nlms(const float *const in[2], size_t n_frames, int taps);

// CPU seconds for all the frames through WebRTC's beamformer, with its other stages off.
double time_webrtc_beamformer(const float *const in[2], size_t n_frames, int rate);

// The same for its echo canceller, with two microphones and two feeds. Like ours, it is left to
// find the delay and has a long filter.
double time_webrtc_echo(const float *const mics[2], const float *const feeds[2], size_t n_frames,
                        int rate);

#ifdef __cplusplus
}
#endif
