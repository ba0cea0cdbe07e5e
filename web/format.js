// Numbers as people read them.

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(most, Math.max(least, value));

/** @type {(value: number, digits: number) => number} */
export const significant = (value, digits) => Number(value.toPrecision(digits));

/** @type {(value: number, decimals?: number) => string} with a true minus sign, and never "−0" */
export const fixed = (value, decimals = 0) =>
  Number(value.toFixed(decimals)).toFixed(decimals).replace('-', '−');

/** @param {number} ms 0 is endless */
export function memoryTime(ms) {
  if (ms === 0) return 'endless';
  return ms < 1000 ? `${significant(ms, 3)} ms` : `${significant(ms / 1000, 3)} s`;
}

/** @param {number} lambda as typed, or else to two digits of its distance from 1 */
export function lambdaText(lambda) {
  const short = Number(lambda.toFixed(9));
  const isTyped = Math.abs(short - lambda) < 1e-14;
  return String(isTyped ? short : Number((1 - significant(1 - lambda, 2)).toFixed(12)));
}

/** As it follows a number. A count, whose unit is a whole word, has none. */
export function unitText(unit = '') {
  if (!unit || unit.length > 4) return '';
  return unit === '°' ? unit : ` ${unit}`;
}

/** @type {(parameter: Parameter, value: Value) => string} */
export function valueText({ name, unit, zero_is_off }, value) {
  if (zero_is_off && value === 0) return 'off';
  if (typeof value === 'boolean') return value ? 'on' : 'off';
  if (typeof value === 'string') return value || 'none';
  if (name === 'lambda') return lambdaText(value);
  return String(significant(value, 5)).replace('-', '−') + unitText(unit);
}

/** @param {number} seconds */
export const clock = (seconds) =>
  `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, '0')}`;

/** @param {number} bytes */
export const size = (bytes) =>
  bytes < 1e9 ? `${fixed(bytes / 1e6, 1)} MB` : `${fixed(bytes / 1e9, 1)} GB`;

/** @param {string} text */
export const sentence = (text) =>
  text.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()).replace(/([^.?])$/, '$1.');
