// The set-up check, and facts about the system.

import { byId, html, icon, setText, showList } from '../dom.js';
import { on } from '../events.js';
import { fixed } from '../format.js';
import { createLevels } from '../meters/levels.js';
import { whileShown } from '../meters/readings.js';

/** @type {Check} */
const ALL_WELL = {
  severity: 'good',
  text: 'Nothing is wrong.',
  advice: 'JACK, the microphones and the output have passed every check.',
};

/** @param {Check} check */
function checkRow({ severity, text, advice }) {
  const words = html(
    'span',
    { class: 'grow' },
    html('span', { class: 'unseen' }, `${severity}: `),
    text,
    html('small', {}, advice),
  );
  return html('li', { class: severity }, icon(severity === 'error' ? 'warning' : severity), words);
}

/** @param {Status} status */
function facts({ jack, latency_ms, load, xruns, resets, clients, version }) {
  return Object.entries({
    JACK: jack.connected ? `${jack.rate / 1000} kHz, ${jack.period} frames` : 'not running',
    'Added delay': `${fixed(latency_ms, 1)} ms`,
    'DSP load': `${fixed(100 * load, 1)}%`,
    Xruns: xruns,
    'Resets by the guard': resets,
    Connected: `${clients.websocket} WebSocket, ${clients.osc} OSC`,
    Version: version,
  });
}

on('status', (status) => {
  showList(byId('checks'), status.checks.length > 0 ? status.checks : [ALL_WELL], checkRow);
  byId('to-setup').classList.toggle(
    'flagged',
    status.checks.some(({ severity }) => severity !== 'info'),
  );
  const list = byId('system');
  facts(status).forEach(([name, value], i) => {
    if (!list.children[2 * i]) list.append(html('dt', {}, name), html('dd'));
    setText(list.children[2 * i + 1], String(value));
  });
});

whileShown(byId('setup'), createLevels(byId('setup-levels')));
