// The beam's gain by direction, seen from above with 0 degrees at the top.

import { byId, svg } from '../dom.js';
import { clamp, fixed } from '../format.js';

const RADIUS = 140;
const LABEL_GAP = 21;
const FLOOR_DB = -30;
const TOP_DB = 6;

/** @param {number} db */
const radius = (db) => RADIUS * clamp((db - FLOOR_DB) / (TOP_DB - FLOOR_DB), 0, 1);

/** @type {(deg: number, r: number) => number[]} */
const point = (deg, r) => [
  r * Math.sin((deg * Math.PI) / 180),
  -r * Math.cos((deg * Math.PI) / 180),
];

let reachDeg = 90;

/** @type {(fromDeg: number, toDeg: number, r: number) => string} in halves, so that it can close */
function arc(fromDeg, toDeg, r) {
  const to = (/** @type {number} */ deg) => `A${r} ${r} 0 0 1 ${point(deg, r)}`;
  return `${point(fromDeg, r)}${to((fromDeg + toDeg) / 2)}${to(toDeg)}`;
}

/** @param {boolean} round */
export function drawGrid(round) {
  reachDeg = round ? 180 : 90;
  byId('polar').setAttribute('viewBox', `-172 -172 344 ${round ? 344 : 190}`);
  const grid = byId('grid');
  grid.replaceChildren();
  for (const db of [TOP_DB, 0, -10, -20]) {
    const r = radius(db);
    grid.append(svg('path', { d: `M${arc(-reachDeg, reachDeg, r)}` }));
    if (db < TOP_DB) grid.append(svg('text', { x: r, y: 17 }, db ? fixed(db) : '0 dB'));
  }
  for (let deg = round ? -150 : -90; deg <= reachDeg; deg += 30) {
    const [x, y] = point(deg, RADIUS + LABEL_GAP);
    grid.append(svg('path', { d: `M0 0L${point(deg, RADIUS)}` }));
    grid.append(svg('text', { x, y: y + 4 }, `${fixed(deg)}°`));
  }
}

/** @param {number[][]} places X points up, and Y to the right */
export function drawMicrophones(places) {
  const middle = [0, 1].map((i) => places.reduce((sum, at) => sum + at[i], 0) / places.length);
  const offsets = places.map(([x, y]) => [y - middle[1], middle[0] - x]);
  const furthest = Math.max(...offsets.map(([x, y]) => Math.hypot(x, y)), 1e-3);
  const scale = (places.length > 2 ? 22 : 10) / furthest;
  const marks = offsets.flatMap(([x, y], i) => {
    const [cx, cy] = [x * scale, y * scale];
    const label = svg('text', { x: cx, y: cy + (cy < -1 ? -8 : 17) }, `${i + 1}`);
    return [svg('circle', { cx, cy, r: places.length > 4 ? 2.5 : 4 }), ...(i < 2 ? [label] : [])];
  });
  byId('microphones').replaceChildren(...marks);
}

/** @param {number[]} gainsDb in equal steps from one end of the plot to the other */
export function drawLobe(gainsDb) {
  const degAt = (/** @type {number} */ i) => reachDeg * ((2 * i) / (gainsDb.length - 1) - 1);
  const points = gainsDb.map((db, i) => point(degAt(i), radius(db)));
  const start = reachDeg > 90 && points.length > 0 ? '' : '0 0 ';
  byId('lobe').setAttribute('d', `M${start}${points.join(' ')}Z`);
}

/** @type {(middleDeg: number, widthDeg: number) => void} */
export function drawSector(middleDeg, widthDeg) {
  // At its widest the beam keeps every voice, wherever it points.
  const [middle, limit] = [widthDeg >= 2 * reachDeg ? 0 : middleDeg, reachDeg > 90 ? 360 : 90];
  const [from, to] = [-1, 1].map((side) => clamp(middle + (side * widthDeg) / 2, -limit, limit));
  byId('sector').setAttribute('d', `M0 0L${arc(from, to, RADIUS)}Z`);
}

/** @type {(id: 'steer' | 'noise' | 'voice', deg: number | null) => void} */
export function pointNeedle(id, deg) {
  byId(id).toggleAttribute('hidden', deg === null);
  byId(id).setAttribute('transform', `rotate(${deg ?? 0})`);
}

/** @param {PointerEvent} event */
function placeOf({ clientX, clientY }) {
  /** @type {SVGSVGElement} */
  const plot = byId('polar');
  return new DOMPoint(clientX, clientY).matrixTransform(plot.getScreenCTM()?.inverse());
}

/** @param {PointerEvent} event */
export function angleAt(event) {
  const { x, y } = placeOf(event);
  return clamp(Math.round((Math.atan2(x, -y) * 180) / Math.PI), -reachDeg, reachDeg);
}

/** @param {PointerEvent} event not on the microphones, where it would give no clear angle */
export function isOnPlot(event) {
  const { x, y } = placeOf(event);
  return Math.hypot(x, y) > RADIUS / 5 && Math.hypot(x, y) < RADIUS + 2 * LABEL_GAP;
}
