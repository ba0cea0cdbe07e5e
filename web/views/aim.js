// Turning the beam to a voice, and taking that back.

import { call } from '../connection.js';
import { byId, setText } from '../dom.js';
import { emit, on } from '../events.js';
import { fixed, valueText } from '../format.js';
import { complain, refuse } from '../messages.js';
import { get, parameter, setAll } from '../settings.js';

const LISTENING_MS = 3000;

const button = byId('aim');
const note = byId('aim-note');
const undo = byId('undo-aim');
const instructions = note.textContent ?? '';
/** @type {Values | null} the values for which the note holds */
let told = null;
let flowing = false;

/** @returns {Values} */
const placement = () => ({ steer_deg: get('steer_deg'), spacing_cm: get('spacing_cm') });

/** @type {(text: string, before?: Values) => void} */
function tell(text, before) {
  told = placement();
  setText(note, text);
  undo.hidden = !before;
  undo.onclick = () => before && setAll(before).then(forget, complain);
}

function forget() {
  if (!told) return;
  told = null;
  setText(note, instructions);
  if (document.activeElement === undo) button.focus();
  undo.hidden = true;
}

/** @param {Values} before */
function tellFound(before) {
  const [spec, spacing] = [parameter('spacing_cm'), get('spacing_cm')];
  const found = `Found you at ${fixed(Number(get('steer_deg')))}°, and turned the beam there.`;
  if (!spec || spacing === before.spacing_cm) return tell(found, before);
  const old = before.spacing_cm ? ` in place of ${valueText(spec, before.spacing_cm)}` : '';
  tell(`${found} That takes a spacing of ${valueText(spec, spacing)}${old}.`, before);
}

button.onclick = async () => {
  if (button.classList.contains('busy')) return;
  const before = placement();
  forget();
  button.classList.add('busy');
  setText(button, 'Speak now…');
  setText(note, 'Listening for three seconds. Speak up, and let others keep quiet.');
  const timer = setTimeout(() => setText(button, 'Working it out…'), LISTENING_MS);
  try {
    emit('changed', await call('aim'));
    tellFound(before);
  } catch (error) {
    tell('');
    refuse(note, /** @type {Error} */ (error));
  }
  clearTimeout(timer);
  setText(button, 'Aim at me');
  button.classList.remove('busy');
};

on('values', () => JSON.stringify(told) === JSON.stringify(placement()) || forget());
on('link', (state) => state === 'online' && forget());
// A failure is old news after a visit to another view, or once audio is back. An aim can still be
// undone.
addEventListener('hashchange', () => setTimeout(() => undo.hidden && forget()));
on('reading', (reading) => {
  if (reading && !flowing && undo.hidden) forget();
  flowing = reading !== null;
});
