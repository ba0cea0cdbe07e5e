// Plays the daemon's audio frames as a chain of buffers, since plain http has no AudioWorklet.

import { HowlDetector } from './howl.js';

const HEADER_BYTES = 12;
const FIRST_LEAD_S = 0.1;
const LONGEST_LEAD_S = 0.4;
const SLACK_S = 0.3; // beyond the lead by this much, frames are dropped to catch up
const FADE_S = 0.15;

export class Player {
  #context;
  #splitter;
  #volume;
  #howls;
  #leadS = FIRST_LEAD_S;
  #nextS = -Infinity; // not 0, where Firefox's clock still stands when the first frame comes

  /**
   * Must be made in a tap or a click, or browsers keep it silent.
   * @param {number} rate the stream's; at any other, each buffer is resampled alone and may tick
   */
  constructor(rate) {
    // Or an iPhone's ring switch mutes it.
    if (navigator.audioSession) navigator.audioSession.type = 'playback';
    try {
      this.#context = new AudioContext({ sampleRate: rate });
    } catch {
      this.#context = new AudioContext();
    }
    this.#splitter = new ChannelSplitterNode(this.#context, { numberOfOutputs: 2 });
    this.#howls = [0, 1].map((channel) => new HowlDetector(this.#splitter, channel));
    this.#volume = new GainNode(this.#context, { gain: 0 });
    this.#volume.connect(this.#context.destination);
  }

  /**
   * @param {ArrayBuffer} frame
   * @returns {boolean} whether it sounds like feedback
   */
  play(frame) {
    const context = this.#context;
    if (context.state !== 'running') context.resume().catch(() => {}); // as after a phone call
    const buffer = decode(frame);
    const now = context.currentTime;
    if (this.#nextS < now) this.#startAgain(now);
    if (this.#nextS < now + this.#leadS + SLACK_S) {
      const source = new AudioBufferSourceNode(context, { buffer });
      source.connect(this.#splitter);
      source.connect(this.#volume);
      source.start(this.#nextS);
      this.#nextS += buffer.duration;
    }
    return this.#howls.some((howl) => howl.hears(buffer));
  }

  /** @param {number} now */
  #startAgain(now) {
    // A network that was late once will be late again.
    if (this.#nextS > 0) this.#leadS = Math.min(1.5 * this.#leadS, LONGEST_LEAD_S);
    const rate = this.#context.sampleRate;
    this.#nextS = Math.round((now + this.#leadS) * rate) / rate;
    this.#volume.gain.setValueAtTime(0, now).setTargetAtTime(1, this.#nextS, FADE_S / 3);
  }

  close() {
    this.#context.close();
  }
}

/** @param {ArrayBuffer} frame */
function decode(frame) {
  const header = new DataView(frame);
  const channels = header.getUint16(8, true);
  const samples = new Int16Array(frame, HEADER_BYTES);
  const length = samples.length / channels;
  const buffer = new AudioBuffer({
    length,
    numberOfChannels: channels,
    sampleRate: header.getUint32(0, true),
  });
  for (let channel = 0; channel < channels; channel++) {
    const data = buffer.getChannelData(channel);
    for (let i = 0; i < length; i++) data[i] = samples[i * channels + channel] / 32768;
  }
  return buffer;
}
