// The beam's gain by direction, seen from above with the talker at the top.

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

export function drawGrid() {
  const grid = byId('grid');
  for (const db of [TOP_DB, 0, -10, -20]) {
    const r = radius(db);
    grid.append(svg('path', { d: `M${-r} 0A${r} ${r} 0 0 1 ${r} 0` }));
    if (db < TOP_DB) grid.append(svg('text', { x: r, y: 17 }, db ? fixed(db) : '0 dB'));
  }
  for (let deg = -90; deg <= 90; deg += 30) {
    const [x, y] = point(deg, RADIUS + LABEL_GAP);
    grid.append(svg('path', { d: `M0 0L${point(deg, RADIUS)}` }));
    grid.append(svg('text', { x, y: y + 4 }, `${fixed(deg)}°`));
  }
}

/** @param {number[]} gainsDb in equal steps from -90 to 90 degrees */
export function drawLobe(gainsDb) {
  const points = gainsDb.map((db, i) => point(-90 + (180 * i) / (gainsDb.length - 1), radius(db)));
  byId('lobe').setAttribute('d', `M0 0 ${points.join(' ')}Z`);
}

/** @type {(fromDeg: number, toDeg: number) => void} */
export function drawSector(fromDeg, toDeg) {
  const [from, to] = [fromDeg, toDeg].map((deg) => point(clamp(deg, -90, 90), RADIUS));
  byId('sector').setAttribute('d', `M0 0L${from}A${RADIUS} ${RADIUS} 0 0 1 ${to}Z`);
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
  return clamp(Math.round((Math.atan2(x, -y) * 180) / Math.PI), -90, 90);
}

/** @param {PointerEvent} event not on the microphones, where it would give no clear angle */
export function isOnPlot(event) {
  const { x, y } = placeOf(event);
  return Math.hypot(x, y) > RADIUS / 5 && Math.hypot(x, y) < RADIUS + 2 * LABEL_GAP;
}
