// The polar plot, and steering.

import { call } from '../connection.js';
import { onDrag } from '../controls/drag.js';
import { createPanel } from '../controls/panel.js';
import { byId, setText } from '../dom.js';
import { on } from '../events.js';
import { fixed, sentence } from '../format.js';
import { complain } from '../messages.js';
import { angleAt, drawGrid, drawLobe, pointNeedle } from '../meters/polar.js';
import { whileShown } from '../meters/readings.js';
import { get, set } from '../settings.js';

export const PLACEMENT = ['steer_deg', 'spacing_cm'];
const AHEAD_DEG = 2; // a drag this near straight ahead lands on it

const aim = byId('aim');
let turn = 0;

drawGrid();
createPanel(byId('beam-controls'), ({ name }) => PLACEMENT.includes(name));

whileShown(byId('beam'), (meters, withText) => {
  // The beam moves slowly, and each new outline is a repaint.
  if (!withText && ++turn % 3 !== 0) return;
  const noiseDeg = meters?.noise_deg ?? null;
  drawLobe(meters?.beam_db ?? []);
  pointNeedle('noise', noiseDeg);
  if (withText)
    setText(
      byId('noise-text'),
      `Noise ${noiseDeg === null ? 'not located' : `at ${fixed(noiseDeg)}°`}`,
    );
});

on('values', () => {
  const deg = Number(get('steer_deg') ?? 0);
  pointNeedle('steer', deg);
  setText(byId('steer-text'), `Beam at ${fixed(deg)}°`);
});

onDrag(byId('polar'), () => (event) => {
  const deg = Math.abs(angleAt(event)) <= AHEAD_DEG ? 0 : angleAt(event);
  if (deg !== get('steer_deg')) set('steer_deg', deg).catch(complain);
});

aim.onclick = async () => {
  if (aim.classList.contains('busy')) return;
  aim.classList.add('busy');
  setText(aim, 'Speak now…');
  setText(byId('aim-note'), 'Listening for three seconds. Speak up, and let others keep quiet.');
  const outcome = await call('aim').then(
    ({ steer_deg }) => `Found you at ${fixed(steer_deg)}°, and turned the beam there.`,
    ({ message }) => sentence(message),
  );
  setText(byId('aim-note'), outcome);
  setText(aim, 'Aim at me');
  aim.classList.remove('busy');
};
