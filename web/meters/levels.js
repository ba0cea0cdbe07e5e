// Peak meters with clip lights, for the inputs and the output, and the leveller's gain.

import { html, setText } from '../dom.js';
import { fixed } from '../format.js';
import { get } from '../settings.js';

const FLOOR_DB = -60;
const FALL_DB_PER_S = 24;
const CLIP_HOLD_MS = 2000;

/**
 * @param {HTMLElement} parent
 * @param {string} name
 * @returns {(peakDb?: number, clipped?: boolean, withText?: boolean) => void} blank with no peak
 */
function level(parent, name) {
  const shade = html('i');
  const peak = html('span', { class: 'peak' });
  const light = html('span', { class: 'clip', 'aria-hidden': true }, 'CLIP');
  const bar = html('span', { class: 'bar' }, shade);
  parent.append(html('div', { class: 'level' }, html('span', {}, name), bar, peak, light));
  let shownDb = FLOOR_DB;
  let shownAt = 0;
  let clippedAt = -Infinity;

  return (peakDb, clipped, withText) => {
    const now = performance.now();
    const fallenDb = shownDb - (FALL_DB_PER_S * (now - shownAt)) / 1000;
    shownDb = peakDb === undefined ? FLOOR_DB : Math.max(peakDb, fallenDb, FLOOR_DB);
    shownAt = now;
    if (clipped) clippedAt = now;
    shade.style.transform = `scaleX(${Math.max(0, shownDb / FLOOR_DB)})`;
    if (!withText && !clipped) return;
    const lit = peakDb !== undefined && now - clippedAt < CLIP_HOLD_MS;
    light.classList.toggle('lit', lit);
    light.setAttribute('aria-hidden', String(!lit));
    setText(peak, shownDb > FLOOR_DB ? fixed(shownDb) : '–');
  };
}

/** @param {Meters | null} meters */
export function levellerText(meters) {
  if (!meters || !get('level_lufs')) return '';
  return `Leveller ${meters.leveller_db >= 0.5 ? '+' : ''}${fixed(meters.leveller_db)} dB`;
}

/**
 * @param {HTMLElement} parent
 * @param {number} [room] for so many inputs; more than that share one meter, for the loudest
 * @returns {(meters: Meters | null, withText: boolean) => void}
 */
export function createLevels(parent, room = Infinity) {
  const leveller = html('p', { class: 'leveller' });
  /** @type {ReturnType<typeof level>[]} the inputs, and last the output */
  let rows = [];

  /** @param {number} count */
  function build(count) {
    parent.replaceChildren();
    const names = Array.from({ length: count }, (_, i) => (count > 1 ? `In ${i + 1}` : 'In'));
    rows = [...names, 'Out'].map((name) => level(parent, name));
    parent.append(leveller);
  }

  build(2);
  return (meters, withText) => {
    if (withText) setText(leveller, levellerText(meters));
    if (!meters) return rows.forEach((show) => show(undefined, false, true));
    const shared = meters.input_peak_db.length > room;
    const peaks = shared ? [Math.max(...meters.input_peak_db)] : meters.input_peak_db;
    const clips = shared ? [meters.input_clip.includes(true)] : meters.input_clip;
    if (rows.length !== peaks.length + 1) build(peaks.length);
    const [allPeaks, allClips] = [[...peaks, meters.output_peak_db], [...clips, meters.output_clip]];
    rows.forEach((show, i) => show(allPeaks[i], allClips[i], withText));
  };
}
