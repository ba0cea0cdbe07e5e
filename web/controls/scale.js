// How a fader's travel maps to values, rounded to ones that a person would type.

import { clamp, significant } from '../format.js';

const ENDLESS_FROM = 0.96;

/** @type {(parameter: Parameter) => Scale} */
export function scaleOf({ scale, type, min, max, fader_min, zero_is_off }) {
  const whole = type === 'integer';
  if (zero_is_off) return withOff(linear(min, max, true));
  if (scale === 'memory') return memory(logarithmic(min, min, max, false));
  return scale === 'log' ? logarithmic(min, fader_min, max, whole) : linear(min, max, whole);
}

/** @type {(min: number, max: number, whole: boolean) => Scale} */
function linear(min, max, whole) {
  const span = max - min || 1;
  const step = whole ? 1 : 10 ** Math.floor(Math.log10(span / 37));
  return {
    steps: Math.round(span / step),
    position: (value) => (value - min) / span,
    value: (at) => clamp(significant(Math.round((min + at * span) / step) * step, 9), min, max),
  };
}

/** @type {(min: number, from: number, max: number, whole: boolean) => Scale} */
function logarithmic(min, from, max, whole) {
  return {
    steps: 100,
    position: (value) => clamp(Math.log(value / from) / Math.log(max / from), 0, 1),
    value(at) {
      if (at <= 0 || at >= 1) return at <= 0 ? min : max;
      const exact = from * (max / from) ** at;
      return clamp(whole ? Math.round(exact) : significant(exact, 2), min, max);
    },
  };
}

/** @type {(on: Scale) => Scale} with one more step at the foot, which is off and written 0 */
function withOff(on) {
  const steps = on.steps + 1;
  return {
    steps,
    position: (value) => (value === 0 ? 0 : (1 + on.position(value) * on.steps) / steps),
    value: (at) => (at * steps < 0.5 ? 0 : on.value((at * steps - 1) / on.steps)),
  };
}

/** @type {(times: Scale) => Scale} the top of the travel is endless, which is written 0 */
function memory(times) {
  return {
    steps: 50,
    position: (ms) => (ms === 0 ? 1 : ENDLESS_FROM * times.position(ms)),
    value: (at) => (at > ENDLESS_FROM + 0.01 ? 0 : times.value(at / ENDLESS_FROM)),
  };
}
