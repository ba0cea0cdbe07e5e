// Tells feedback from speech: it is one loud tone that stays put, or it is simply too loud.

const TONE_DB = -30;
const TONE_SHARE = 0.7; // a clipped sine keeps 0.81 of its power in the fundamental
const LOWEST_HZ = 150; // below lies mains hum, which small loudspeakers cannot feed back
const ROAR_DB = -8;
const PATIENCE_S = 0.6;

/** Listens to one channel: in a mix, a howl on one side is fainter, or cancels. */
export class HowlDetector {
  #seconds = 0;
  #peak = 0;
  #analyser;
  #channel;

  /**
   * @param {ChannelSplitterNode} playing
   * @param {number} channel
   */
  constructor(playing, channel) {
    this.#analyser = new AnalyserNode(playing.context, { smoothingTimeConstant: 0 });
    this.#channel = channel;
    playing.connect(this.#analyser, channel);
  }

  /**
   * @param {AudioBuffer} buffer what came since the last call
   * @returns {boolean} whether it has howled for long enough to be sure
   */
  hears(buffer) {
    if (this.#channel >= buffer.numberOfChannels) return false;
    const analyser = this.#analyser;
    const spectrumDb = new Float32Array(analyser.frequencyBinCount);
    analyser.getFloatFrequencyData(spectrumDb);
    const binHz = analyser.context.sampleRate / analyser.fftSize;
    const samples = buffer.getChannelData(this.#channel);
    const levelDb = 10 * Math.log10(samples.reduce((sum, x) => sum + x * x, 0) / samples.length);
    const peak = spectrumDb.indexOf(Math.max(...spectrumDb));
    const share = power(spectrumDb.subarray(Math.max(0, peak - 2), peak + 3)) / power(spectrumDb);
    const steady = Math.abs(peak - this.#peak) <= 1 && peak * binHz > LOWEST_HZ;
    const suspect = levelDb > ROAR_DB || (levelDb > TONE_DB && steady && share > TONE_SHARE);
    if (!steady) this.#peak = peak;
    this.#seconds = Math.max(0, this.#seconds + (suspect ? 1 : -2) * buffer.duration);
    return this.#seconds > PATIENCE_S;
  }
}

/** @param {Float32Array} spectrumDb */
const power = (spectrumDb) => spectrumDb.reduce((sum, db) => sum + 10 ** (db / 10), 0);
