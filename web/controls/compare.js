// Bypass for as long as a button is held.

import { setPressed, setText } from '../dom.js';
import { on } from '../events.js';
import { complain, toast } from '../messages.js';
import { get, set } from '../settings.js';

const TOUCH_DELAY_MS = 120; // long enough for a scroll to show itself

/** @param {HTMLButtonElement} button */
export function createCompare(button) {
  let held = false;
  let owed = false; // a release that the daemon has not heard of
  let timer = 0;

  function press() {
    held = true;
    set('bypass', true).catch(complain);
  }

  function release() {
    clearTimeout(timer);
    if (!held && !owed) return;
    held = owed = false;
    set('bypass', false).catch(() => (owed = true));
  }

  button.onpointerdown = (event) => {
    if (event.button !== 0) return;
    button.setPointerCapture(event.pointerId);
    if (event.pointerType === 'mouse') press();
    else timer = setTimeout(press, TOUCH_DELAY_MS);
  };
  button.onpointerup = () => {
    // A tap ends a bypass that was switched on elsewhere.
    if (get('bypass')) held = true;
    if (!held) toast('Keep holding to hear the sound without the canceller.');
    release();
  };
  button.onkeydown = button.onkeyup = (event) => {
    if (event.key !== ' ' && event.key !== 'Enter') return;
    event.preventDefault();
    if (event.type === 'keyup') release();
    else if (!held) press();
  };
  // A screen reader can only click, so there it latches.
  button.onclick = ({ detail }) => detail === 0 && set('bypass', !get('bypass')).catch(complain);
  button.oncontextmenu = (event) => event.preventDefault();
  button.onpointercancel = button.onblur = release;
  document.addEventListener('visibilitychange', release);
  on('link', release);

  on('values', () => {
    setPressed(button, get('bypass') === true);
    setText(button, get('bypass') ? 'Bypassed' : 'Hold to compare');
  });
}
