// Every parameter that has no better place.

import { call } from '../connection.js';
import { createPanel } from '../controls/panel.js';
import { byId, setText } from '../dom.js';
import { on } from '../events.js';
import { complain, toast } from '../messages.js';
import { BEAM_PARAMETERS } from './beam.js';

const ELSEWHERE = [...BEAM_PARAMETERS, 'filter', 'mute'];

createPanel(byId('filter-controls'), ({ scope }) => scope === 'filter');
createPanel(
  byId('global-controls'),
  ({ scope, name }) => scope === 'global' && !ELSEWHERE.includes(name),
);

on('describe', ({ filter }) => setText(byId('filter-title'), `Filter: ${filter}`));

byId('relearn').onclick = () =>
  call('reset').then(() => toast('The filter and the calibration start afresh.'), complain);
