// Starts the views, and shows the one that the address names.

import { byId } from './dom.js';
import { on } from './events.js';
import { rescueRefusal } from './messages.js';
import './settings.js';
import './views/aim.js';
import './views/beam.js';
import './views/header.js';
import './views/listen.js';
import './views/live.js';
import { start } from './views/pairing.js';
import './views/presets.js';
import './views/recordings.js';
import './views/scene.js';
import './views/setup.js';
import './views/tune.js';
import './views/wiring.js';

const twoColumns = matchMedia('(min-width: 960px)');
const tabs = [...byId('tabs').querySelectorAll('a')];

function showView() {
  const choices = tabs.slice(twoColumns.matches ? 1 : 0);
  const current = choices.find(({ hash }) => hash === location.hash) ?? choices[0];
  for (const tab of tabs) {
    byId(tab.hash.slice(1)).hidden = tab !== current && choices.includes(tab);
    if (tab === current) tab.setAttribute('aria-current', 'page');
    else tab.removeAttribute('aria-current');
  }
  document.body.dataset.view = current.hash.slice(1);
  scrollTo(0, 0);
  rescueRefusal();
}

on('link', (state) => (byId('views').inert = state !== 'online'));
addEventListener('hashchange', showView);
twoColumns.onchange = showView;
byId('unstarted').remove();
start();
showView();
