// The token: taken from a link or a field, and kept in this browser.

import { connect } from '../connection.js';
import { byId, setText } from '../dom.js';
import { on } from '../events.js';
import { ask } from '../messages.js';

const KEY = 'gjbeam-token';

/** @type {HTMLInputElement} */
const field = byId('token');
let token = '';

/** @type {<T>(use: (storage: Storage) => T) => T | null} */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null; // storage is blocked: the pairing lasts until the page is closed
  }
}

const stored = () => withStorage((storage) => storage.getItem(KEY)) ?? '';

/** @param {string} text */
const tokenIn = (text) => /[#&]token=([^&\s]+)/.exec(text)?.[1];

/** @param {string} candidate */
function pair(candidate) {
  token = candidate;
  connect(token);
}

export function start() {
  if (!pairFromAddress()) pair(stored());
}

function pairFromAddress() {
  const found = tokenIn(location.hash);
  if (!found) return false;
  history.replaceState(null, '', location.pathname); // out of the address bar and bookmarks
  pair(found);
  return true;
}

on('link', (state) => {
  // Only a token that works is kept, so an old link cannot spoil a good pairing.
  if (state === 'online') withStorage((storage) => storage.setItem(KEY, token));
  if (state === 'rejected' && stored() && stored() !== token) return pair(stored());
  if (state === 'rejected') withStorage((storage) => storage.removeItem(KEY));
  if (state === 'offline') return;
  setText(
    byId('pairing-error'),
    state === 'rejected' ? 'That pairing is wrong or was revoked. Pair again.' : '',
  );
  byId('pairing').hidden = state === 'online';
  byId('views').hidden = byId('tabs').hidden = state !== 'online';
});

addEventListener('hashchange', pairFromAddress);

byId('pair').onsubmit = (event) => {
  event.preventDefault();
  pair(tokenIn(field.value) ?? field.value.trim());
  field.value = '';
};

byId('unpair').onclick = async () => {
  if (
    !(await ask(
      'Unpair this browser?',
      'It will need a new link. Other devices stay paired.',
      'Unpair',
    ))
  )
    return;
  withStorage((storage) => storage.removeItem(KEY));
  pair('');
};
