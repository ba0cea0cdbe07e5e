// Bypass for as long as a button is held. The daemon ends a hold that is not renewed.

import { call } from '../connection.js';
import { setPressed, setText } from '../dom.js';
import { on } from '../events.js';
import { complain, toast } from '../messages.js';
import { get, set } from '../settings.js';

const TOUCH_DELAY_MS = 120; // long enough for a scroll to show itself
const RENEW_MS = 1000;

/** @param {HTMLButtonElement} button */
export function createCompare(button) {
  let held = false;
  let wasBypassed = false;
  let timer = 0;

  function hold() {
    held = true;
    call('hold', { bypass: true }).catch(complain);
    timer = setTimeout(hold, RENEW_MS);
  }

  function cancel() {
    clearTimeout(timer);
    if (held) call('hold', { bypass: false }).catch(() => {}); // it has ended with the socket
    held = false;
  }

  /** @param {number} delayMs */
  function press(delayMs) {
    cancel();
    wasBypassed = get('bypass') === true;
    if (delayMs > 0) timer = setTimeout(hold, delayMs);
    else hold();
  }

  // The button also ends a bypass that was switched on elsewhere.
  function release() {
    if (wasBypassed) set('bypass', false).catch(complain);
    else if (!held) toast('Keep holding to hear it without the canceller.');
    wasBypassed = false;
    cancel();
  }

  button.onpointerdown = (event) => {
    if (event.button !== 0) return;
    button.setPointerCapture(event.pointerId);
    press(event.pointerType === 'mouse' ? 0 : TOUCH_DELAY_MS);
  };
  button.onpointerup = (event) => event.button === 0 && release();
  button.onkeydown = button.onkeyup = (event) => {
    if (event.key !== ' ' && event.key !== 'Enter') return;
    event.preventDefault();
    if (event.type === 'keyup') release();
    else if (!event.repeat) press(0);
  };
  // A screen reader can only click, so there it latches.
  button.onclick = ({ detail }) => detail === 0 && set('bypass', !get('bypass')).catch(complain);
  button.oncontextmenu = (event) => event.preventDefault();
  button.onpointercancel = button.onblur = cancel;
  document.addEventListener('visibilitychange', cancel);
  on('link', cancel);

  on('values', () => {
    setPressed(button, get('bypass') === true);
    setText(button, get('bypass') ? 'Bypassed' : 'Hold to compare');
  });
}
