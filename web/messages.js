// Telling and asking the user.

import { byId, setText } from './dom.js';
import { on } from './events.js';
import { sentence, unitText } from './format.js';
import { description } from './settings.js';

const TOAST_MS = 5000;
const UNREAD_MS = 2000;
let timer = 0;
/** @type {{node: HTMLElement, at: number} | undefined} */
let lastRefusal;

/** @param {string} text */
export function toast(text) {
  byId('toast').textContent = text;
  clearTimeout(timer);
  timer = setTimeout(() => byId('toast').replaceChildren(), TOAST_MS);
}

/** @type {(title: string, text: string, action: string) => Promise<boolean>} */
export function ask(title, text, action) {
  /** @type {HTMLDialogElement} */
  const dialog = byId('ask');
  byId('ask-title').textContent = title;
  byId('ask-text').textContent = text;
  byId('ask-yes').textContent = action;
  byId('ask-yes').onclick = () => dialog.close('yes');
  byId('ask-no').onclick = () => dialog.close();
  dialog.returnValue = '';
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === 'yes');
  });
}

/**
 * A refusal with the page's labels in place of the daemon's names. What the user typed is in
 * quotes, and stays; a name that is also a plain word counts only at the start.
 * @param {Error} error
 */
export function explain({ message }) {
  /** @param {string} word */
  const relabel = (word) => description.parameters.find(({ name }) => name === word)?.label ?? word;
  // Names hold their unit, and labels do not.
  const unit = description.parameters.find(({ name }) => message.startsWith(`${name} `))?.unit;
  const ranged = message.replace(/^[^']*? from \S+ to [^\s,]+/, `$&${unitText(unit)}`);
  return sentence(ranged.replace(/'[^']*'|\b[a-z]+_\w+|^[a-z]+/g, relabel));
}

/** @param {Error} error */
export const complain = (error) => toast(explain(error));

/**
 * Shows a refusal in its place, and as a toast if that is out of sight before it can be read.
 * @type {(node: HTMLElement, error: Error) => void}
 */
export function refuse(node, error) {
  setText(node, explain(error));
  lastRefusal = { node, at: Date.now() };
  rescueRefusal();
}

export function rescueRefusal() {
  if (!lastRefusal || lastRefusal.node.offsetParent) return;
  if (Date.now() - lastRefusal.at < UNREAD_MS) toast(lastRefusal.node.textContent ?? '');
  lastRefusal = undefined;
}

on('link', (state) => {
  if (state === 'online') toast('');
  else if (state !== 'offline') /** @type {HTMLDialogElement} */ (byId('ask')).close();
});
on('obstacle', (text) => setText(byId('obstacle'), text));
