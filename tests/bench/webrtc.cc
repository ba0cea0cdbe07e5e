#include "tests/bench/peers.h"

#include <webrtc/modules/audio_processing/include/audio_processing.h>

#include <memory>
#include <vector>

extern "C" {
double thread_seconds(void);
void give_up(const char *cause);
}

double time_webrtc_beamformer(const float *const in[2], size_t n_frames, int rate)
{
    const std::vector<webrtc::Point> microphones = {{-0.05F, 0, 0}, {0.05F, 0, 0}};
    webrtc::Config config;
    config.Set<webrtc::Beamforming>(new webrtc::Beamforming(true, microphones));
    config.Set<webrtc::ExperimentalAgc>(new webrtc::ExperimentalAgc(false));
    const std::unique_ptr<webrtc::AudioProcessing> stage(webrtc::AudioProcessing::Create(config));

    const webrtc::StreamConfig stereo(rate, 2), mono(rate, 1);
    std::vector<float> samples(mono.num_frames());
    float *const out[] = {samples.data()};
    double start = 0;
    for (size_t at = 0; at + samples.size() <= n_frames; at += samples.size()) {
        const float *const block[] = {in[0] + at, in[1] + at};
        if (stage->ProcessStream(block, stereo, mono, out) != 0)
            give_up("WebRTC's beamformer failed");
        if (at == 0) // the first call builds the beamformer
            start = thread_seconds();
    }
    return thread_seconds() - start;
}

double time_webrtc_echo(const float *const mics[2], const float *const feeds[2], size_t n_frames,
                        int rate)
{
    webrtc::Config config;
    config.Set<webrtc::ExtendedFilter>(new webrtc::ExtendedFilter(true));
    config.Set<webrtc::DelayAgnostic>(new webrtc::DelayAgnostic(true));
    config.Set<webrtc::ExperimentalAgc>(new webrtc::ExperimentalAgc(false));
    const std::unique_ptr<webrtc::AudioProcessing> stage(webrtc::AudioProcessing::Create(config));
    stage->echo_cancellation()->Enable(true);

    const webrtc::StreamConfig stereo(rate, 2);
    const size_t count = stereo.num_frames();
    std::vector<float> samples(2 * count);
    float *const out[] = {samples.data(), samples.data() + count};
    double start = 0;
    for (size_t at = 0; at + count <= n_frames; at += count) {
        const float *const played[] = {feeds[0] + at, feeds[1] + at};
        const float *const heard[] = {mics[0] + at, mics[1] + at};
        if (stage->ProcessReverseStream(played, stereo, stereo, out) != 0 ||
            stage->set_stream_delay_ms(0) != 0 ||
            stage->ProcessStream(heard, stereo, stereo, out) != 0)
            give_up("WebRTC's echo canceller failed");
        if (at == 0) // the first calls allocate
            start = thread_seconds();
    }
    return thread_seconds() - start;
}
