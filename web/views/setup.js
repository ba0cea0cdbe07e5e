// The set-up check, and facts about the system.

import { byId, html, setText } from '../dom.js';
import { on } from '../events.js';
import { clamp, fixed } from '../format.js';
import { createLevels } from '../meters/levels.js';
import { whileShown } from '../meters/readings.js';
import { offerRemedies, showChecks } from './checks.js';

const FULL_ECHO_DB = 60;

/** @type {Omit<Check, 'id'>} */
const ALL_WELL = {
  severity: 'good',
  text: 'Nothing is wrong.',
  advice: 'JACK, the microphones and the output have passed every check.',
};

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
  showChecks(byId('checks'), status.checks.length > 0 ? status.checks : [ALL_WELL]);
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
whileShown(byId('setup'), (meters, withText) => {
  const db = meters?.echo_removed_db ?? null;
  byId('echo-shade').style.transform = `scaleX(${1 - clamp((db ?? 0) / FULL_ECHO_DB, 0, 1)})`;
  if (withText) setText(byId('echo-removed'), db === null ? '–' : `${fixed(db)} dB`);
});
offerRemedies(byId('setup-remedies'));
