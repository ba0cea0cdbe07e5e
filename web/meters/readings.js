// Turns the daemon's meters into readings to draw, and says when they have stopped.

import { emit, on } from '../events.js';
import { calm, restart } from './calm.js';

const STALE_MS = 700;
const TEXT_MS = 300; // faster numbers cannot be read

let timer = 0;
let textAt = 0;

function stop() {
  clearTimeout(timer);
  textAt = 0;
  restart();
  document.body.classList.add('stale');
  emit('reading', null);
}

on('meters', (meters) => {
  if (document.hidden) return;
  clearTimeout(timer);
  timer = setTimeout(stop, STALE_MS);
  const withText = Date.now() - textAt > TEXT_MS;
  if (withText) textAt = Date.now();
  document.body.classList.toggle('stale', false);
  emit('reading', { meters: calm(meters), withText });
});
on('applied', restart);
on('link', (state) => state === 'online' || stop());
document.addEventListener('visibilitychange', stop);

/**
 * Draws only while the section is in sight. Without a reading, `draw` blanks its meters.
 * @type {(section: HTMLElement, draw: (meters: Meters | null, withText: boolean) => void) => void}
 */
export function whileShown(section, draw) {
  on('reading', (reading) => {
    if (!reading) draw(null, true);
    else if (!section.hidden) draw(reading.meters, reading.withText);
  });
}
