// The first screen: is it working?

import { createCompare } from '../controls/compare.js';
import { createPanel } from '../controls/panel.js';
import { byId, setText, showList } from '../dom.js';
import { on } from '../events.js';
import { fixed, memoryTime, valueText } from '../format.js';
import { complain } from '../messages.js';
import { createBands } from '../meters/bands.js';
import { createLevels } from '../meters/levels.js';
import { whileShown } from '../meters/readings.js';
import { Trace } from '../meters/trace.js';
import { description, get, parameter, set } from '../settings.js';
import { isVoiceLost, offerRemedies, showChecks } from './checks.js';

const trace = new Trace(byId('trace'));
const showBands = createBands(byId('bands'));
const showLevels = createLevels(byId('levels'), 2);
/** @type {HTMLSelectElement} */
const filter = byId('filter');

offerRemedies(byId('lost-remedies'), isVoiceLost);
on('status', ({ checks }) => {
  showChecks(byId('lost-checks'), checks.filter(isVoiceLost));
  byId('lost').hidden = !checks.some(isVoiceLost);
});
createCompare(byId('compare'));
createPanel(byId('quick-controls'), ({ name }) => name === 'lambda' || name === 'mu');

whileShown(byId('live'), (meters, withText) => {
  showBands(meters?.band_gain_db, withText);
  showLevels(meters, withText);
  byId('talker').classList.toggle('lit', meters?.talking === true);
  if (withText) showNumbers(meters);
});

/** @param {Meters | null} meters */
function showNumbers(meters) {
  const gain = meters?.weighted_gain_db ?? null;
  const echo = meters?.echo_removed_db ?? null;
  const how = meters?.gain_exact ? ', measured' : ', estimated';
  const share = meters && `${fixed(100 * meters.mse_ratio)}% of the input`;
  setText(byId('reduction'), gain === null ? '–' : fixed(gain, 1));
  setText(byId('reduction-label'), `Noise reduction${gain === null ? '' : how}`);
  setText(byId('echo'), echo === null ? '' : `Echo ${fixed(-echo)} dB`);
  setText(byId('mse'), meters ? `${fixed(meters.mse_db)} dB · ${share}` : 'no signal');
}

// The trace goes on behind the other views, where it has no size and draws nothing.
on('reading', (reading) => {
  if (!reading) return trace.blank();
  const { mse_db, mse_ratio } = reading.meters;
  if (trace.add(mse_db, mse_db - 10 * Math.log10(mse_ratio))) trace.draw();
});

on('applied', (changed) => {
  const names = changed.filter((name) => name !== 'lambda');
  const spec = parameter(names[0]);
  if (names.includes('filter')) trace.mark('filter', String(get('filter')));
  else if (names.length > 1) trace.mark('', `${names.length} settings`);
  else if (names[0] === 'memory_ms')
    trace.mark('λ', `Memory ${memoryTime(Number(get('memory_ms')))}`);
  else if (spec) trace.mark(spec.name, `${spec.label} ${valueText(spec, get(spec.name))}`);
});

function showFilter() {
  showList(filter, description.filters, ({ name }) => new Option(name));
  filter.value = String(get('filter'));
  setText(byId('filter-summary'), description.filters[filter.selectedIndex]?.summary ?? '');
}

filter.onchange = () => set('filter', filter.value).catch(complain);
on('describe', showFilter);
on('values', showFilter);
