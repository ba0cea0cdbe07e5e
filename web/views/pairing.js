// Pairing: by a link, by a field, or by the token that this browser has kept.

import { connect } from '../connection.js';
import { byId, setText } from '../dom.js';
import { on } from '../events.js';
import { ask } from '../messages.js';
import { expireCookie, forgetToken, keepToken, localToken } from '../tokens.js';

/** @type {HTMLInputElement} */
const field = byId('token');
let token = '';
/** Whether localStorage has had the token. A tab stores it once, so it undoes no unpairing. */
let kept = false;
let confirmed = false;

/** @param {string} text */
const tokenIn = (text) => /[#&]token=([^&\s]+)/.exec(text)?.[1];

/** @param {string} candidate */
function pair(candidate) {
  token = candidate;
  kept = token === localToken();
  confirmed = false;
  connect(token);
}

export function start() {
  expireCookie();
  if (!pairFromAddress()) pair(localToken() ?? '');
}

function pairFromAddress() {
  const found = tokenIn(location.hash);
  if (!found) return false;
  history.replaceState(null, '', location.pathname); // out of the address bar and bookmarks
  pair(found);
  return true;
}

/** Follows another tab that has paired or unpaired, and returns whether one has. */
function followOtherTabs() {
  const local = localToken();
  const differs = kept ? local !== token : !token && Boolean(local);
  if (differs) pair(local ?? '');
  return differs;
}

// Only a token that works is kept, so an old link cannot spoil a good pairing.
function confirm() {
  if (!confirmed) keepToken(token);
  confirmed = true;
  kept = token === localToken();
}

function tryStoredToken() {
  const stored = localToken();
  if (stored && stored !== token) return pair(stored);
  token = '';
  kept = false;
  forgetToken();
  showPairing(true, 'That pairing is wrong or was revoked. Pair again.');
}

/** @type {(shown: boolean, refusal?: string) => void} */
function showPairing(shown, refusal = '') {
  setText(byId('pairing-error'), refusal);
  byId('pairing').hidden = !shown;
  byId('views').hidden = byId('tabs').hidden = shown;
}

on('link', (state) => {
  if (state === 'rejected') queueMicrotask(tryStoredToken);
  else if (state === 'unpaired') showPairing(true);
  else if (state === 'online') {
    // A tab that was asleep has missed the storage event. Others must hear "online" first.
    queueMicrotask(() => followOtherTabs() || confirm());
    showPairing(false);
  }
});

addEventListener('hashchange', pairFromAddress);
addEventListener('storage', followOtherTabs);

byId('pair').onsubmit = (event) => {
  event.preventDefault();
  pair(tokenIn(field.value) ?? field.value.trim());
  field.value = '';
};

byId('unpair').onclick = async () => {
  const warning = 'It will need a new link, in every tab. Other devices stay paired.';
  if (!(await ask('Unpair this browser?', warning, 'Unpair'))) return;
  forgetToken();
  pair('');
};

// Safari clears localStorage after a week without a visit. A bookmark takes what is in the address
// bar, so the token stands there for as long as this dialog is open.
byId('bookmark').onclick = async () => {
  const { hash } = location;
  history.replaceState(null, '', `#token=${token}`);
  await ask(
    'Bookmark this page now',
    'Or add it to the home screen. That link pairs again if the browser forgets, as Safari does ' +
      'after a week without a visit. Whoever has the link can listen, so keep it to yourself.',
    'Done',
  );
  history.replaceState(null, '', location.pathname + hash);
};
