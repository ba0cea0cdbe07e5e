// What is in sight from every view: the state in a few words, the main figure, and mute.

import { byId, setPressed, setText } from '../dom.js';
import { on } from '../events.js';
import { fixed } from '../format.js';
import { complain } from '../messages.js';
import { get, set } from '../settings.js';
import { isVoiceLost } from './checks.js';

const VOICE_LOST = 'The only voice is being removed';

/** @type {Events['link']} */
let link = 'offline';
/** @type {Status | undefined} */
let status;
let flowing = false;

/** @returns {string[]} a severity, words for it, and the view that has more */
function state() {
  if (link === 'unpaired' || link === 'rejected') return ['', 'Not paired'];
  if (!status) return ['', 'Connecting…'];
  if (link === 'offline') return ['error', 'Connection lost. Reconnecting…'];
  const [worst] = status.checks;
  if (worst?.severity === 'error') return ['error', worst.text];
  if (!flowing) return ['', 'Waiting for audio…'];
  if (get('mute')) return ['error', 'Muted'];
  if (get('bypass')) return ['warning', 'Bypassed'];
  if (status.checks.some(isVoiceLost)) return ['error', VOICE_LOST, '#beam'];
  if (get('freeze')) return ['warning', 'Frozen: not adapting'];
  if (status.demo) return ['good', status.scene ? `Demo: ${status.scene.name}` : 'Demo', '#listen'];
  return worst?.severity === 'warning' ? ['warning', worst.text] : ['good', 'Working'];
}

function show() {
  const [severity, text, view = '#setup'] = state();
  byId('state').className = severity;
  byId('state').setAttribute('href', view);
  setText(byId('state-text'), text);
  setPressed(byId('mute'), get('mute') === true);
}

on('link', (news) => {
  link = news;
  byId('mute').hidden = link !== 'online';
  show();
});
on('status', (news) => {
  status = news;
  setText(byId('brand'), (document.title = news.name));
  show();
});
on('values', show);
on('reading', (reading) => {
  if (reading && !reading.withText) return;
  flowing = reading !== null;
  const gain = reading?.meters.weighted_gain_db ?? null;
  setText(byId('glance'), reading ? `${gain === null ? '–' : fixed(gain, 1)} dB` : '');
  show();
});

byId('mute').onclick = () => set('mute', !get('mute')).catch(complain);
