// Findings of the set-up check as a list, and the two remedies for a voice outside the beam.

import { html, icon, showList } from '../dom.js';
import { on } from '../events.js';
import { complain } from '../messages.js';
import { get, parameter, set } from '../settings.js';

const MARGIN_DEG = 10; // people sway

/** @param {Pick<Check, 'severity' | 'text' | 'advice'>} check */
function row({ severity, text, advice }) {
  const words = html(
    'span',
    { class: 'grow' },
    html('span', { class: 'unseen' }, `${severity}: `),
    text,
    html('small', {}, advice),
  );
  return html('li', { class: severity }, icon(severity === 'error' ? 'warning' : severity), words);
}

/** @type {(list: HTMLElement, checks: Parameters<typeof row>[0][]) => void} */
export const showChecks = (list, checks) => showList(list, checks, row);

/** @type {(check: Check) => boolean} */
const isVoiceOutside = ({ id }) => id === 'voice_outside';

/** @type {(check: Check) => boolean} the only voice is being removed */
export const isVoiceLost = (check) => isVoiceOutside(check) && check.severity === 'warning';

/** @param {HTMLElement} parent */
export function offerRemedies(parent, calls = isVoiceOutside) {
  let voiceDeg = 0;
  const aim = html('button', { class: 'grow' }, 'Aim there');
  const widen = html('button', { class: 'grow' }, 'Widen the beam');
  aim.onclick = () => set('steer_deg', Math.round(voiceDeg)).catch(complain);
  widen.onclick = () => {
    const apart = Math.abs(voiceDeg - Number(get('steer_deg')));
    const half = Math.min(apart, 360 - apart) + MARGIN_DEG;
    const width = Math.max(10 * Math.ceil(half / 5), Number(get('width_deg')));
    set('width_deg', Math.min(parameter('width_deg')?.max ?? width, width)).catch(complain);
  };
  parent.append(aim, widen);

  on('status', ({ checks }) => {
    const deg = checks.find(calls)?.deg;
    parent.hidden = deg === undefined;
    voiceDeg = deg ?? 0;
  });
}
