// The daemon's figures follow each syllable. Averaged a little more, they can be read.

// In readings, of which 30 come a second.
const MAIN_MEMORY = 45;
const BAND_MEMORY = 15;
const POWER_MEMORY = 12;

/** @type {Meters | null} */
let last = null;
let count = 0;

/** Forgets the past, so that a change of setting shows at once. */
export function restart() {
  count = 0;
}

/** @type {(meters: Meters) => Meters} */
export function calm(meters) {
  const old = last ?? meters;
  // A gain that has just become known has no past to lean on.
  if (old.weighted_gain_db === null && meters.weighted_gain_db !== null) restart();
  /** @type {(from: number, to: number, memory: number) => number} */
  const blend = (from, to, memory) => from + (to - from) / Math.min(1 + count / 4, memory);
  const mse = blend(msePower(old), msePower(meters), POWER_MEMORY);
  const { weighted_gain_db: gain, band_gain_db: bands } = meters;
  last = {
    ...meters,
    weighted_gain_db: gain === null ? null : blend(old.weighted_gain_db ?? gain, gain, MAIN_MEMORY),
    band_gain_db: bands && bands.map((db, i) => blend(old.band_gain_db?.[i] ?? db, db, BAND_MEMORY)),
    mse_db: 10 * Math.log10(mse),
    mse_ratio: mse / blend(sumPower(old), sumPower(meters), POWER_MEMORY),
  };
  count++;
  return last;
}

/** @param {Meters} meters */
const msePower = ({ mse_db }) => 10 ** (Math.max(mse_db, -120) / 10);

/** @param {Meters} meters */
const sumPower = (meters) => msePower(meters) / Math.max(meters.mse_ratio, 1e-6);
