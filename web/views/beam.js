// The polar plot, and steering.

import { onDrag } from '../controls/drag.js';
import { createPanel } from '../controls/panel.js';
import { byId, setText } from '../dom.js';
import { on } from '../events.js';
import { fixed } from '../format.js';
import { complain } from '../messages.js';
import {
  angleAt,
  drawGrid,
  drawLobe,
  drawMicrophones,
  drawSector,
  isOnPlot,
  pointNeedle,
} from '../meters/polar.js';
import { whileShown } from '../meters/readings.js';
import { get, isRound, set } from '../settings.js';
import { offerRemedies, showChecks } from './checks.js';

export const BEAM_PARAMETERS = ['wanted', 'width_deg', 'steer_deg', 'spacing_cm'];
const BEAM_CHECKS = ['voice_outside', 'not_a_pair', 'two_places'];
const PAIR = [-1, 1].map((y) => [0, y]);
const AHEAD_DEG = 2; // a drag this near straight ahead lands on it

let turn = 0;

createPanel(byId('beam-controls'), ({ name }) => BEAM_PARAMETERS.includes(name));
offerRemedies(byId('beam-remedies'));

/** @type {(name: string, deg: number | null) => string} */
const whereIs = (name, deg) => `${name} ${deg === null ? 'not located' : `at ${fixed(deg)}°`}`;

whileShown(byId('beam'), (meters, withText) => {
  // The beam moves slowly, and each new outline is a repaint.
  if (!withText && ++turn % 3 !== 0) return;
  const [noiseDeg, talkerDeg] = [meters?.noise_deg ?? null, meters?.talker_deg ?? null];
  drawLobe(meters?.beam_db ?? []);
  pointNeedle('noise', noiseDeg);
  pointNeedle('voice', talkerDeg);
  byId('voice').classList.toggle('lit', meters?.talking === true);
  if (!withText) return;
  setText(byId('noise-text'), whereIs('Noise', noiseDeg));
  setText(byId('voice-text'), whereIs('Talker', talkerDeg));
});

function showBeam() {
  const [deg, width] = [Number(get('steer_deg') ?? 0), Number(get('width_deg') ?? 0)];
  pointNeedle('steer', deg);
  drawSector(deg, width);
  setText(byId('steer-text'), `Beam at ${fixed(deg)}°, ${fixed(width)}° wide`);
}

on('values', showBeam);
on('describe', ({ array_cm }) => {
  drawGrid(isRound());
  drawMicrophones(array_cm ?? PAIR);
  byId('mirror-note').hidden = isRound();
  document.body.classList.toggle('array', Boolean(array_cm));
  showBeam();
});

on('status', ({ checks, wiring }) => {
  document.body.classList.toggle('single', wiring.microphones === 1);
  const mine = checks.filter(({ id }) => BEAM_CHECKS.includes(id));
  showChecks(byId('beam-checks'), mine);
});

/** @param {PointerEvent} event */
function steer(event) {
  const deg = Math.abs(angleAt(event)) <= AHEAD_DEG ? 0 : angleAt(event);
  if (deg !== get('steer_deg')) set('steer_deg', deg).catch(complain);
}

onDrag(
  byId('polar'),
  () => steer,
  (event) => isOnPlot(event) && steer(event),
);
