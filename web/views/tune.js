// Every parameter that has no better place.

import { call } from '../connection.js';
import { createPanel } from '../controls/panel.js';
import { byId, setText } from '../dom.js';
import { on } from '../events.js';
import { complain, toast } from '../messages.js';
import { levellerText } from '../meters/levels.js';
import { whileShown } from '../meters/readings.js';
import { BEAM_PARAMETERS } from './beam.js';

const LOUDNESS = ['level_lufs', 'gain_db'];
const ELSEWHERE = [...BEAM_PARAMETERS, ...LOUDNESS, 'filter', 'mute'];

createPanel(byId('loudness-controls'), ({ name }) => LOUDNESS.includes(name));
whileShown(byId('tune'), (meters, withText) => {
  if (withText) setText(byId('tune-leveller'), levellerText(meters));
});
createPanel(byId('filter-controls'), ({ scope }) => scope === 'filter');
createPanel(
  byId('global-controls'),
  ({ scope, name }) => scope === 'global' && !ELSEWHERE.includes(name),
);

on('describe', ({ filter }) => setText(byId('filter-title'), `Filter: ${filter}`));

byId('relearn').onclick = () =>
  call('reset').then(() => toast('The filter and the calibration start afresh.'), complain);
