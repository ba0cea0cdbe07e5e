// Telling and asking the user.

import { byId } from './dom.js';
import { sentence } from './format.js';

const TOAST_MS = 5000;
let timer = 0;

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

/** @param {Error} error */
export const complain = (error) => toast(sentence(error.message));
