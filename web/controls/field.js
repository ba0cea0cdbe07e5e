// A field that shows a value until the user types over it. The daemon reads what was typed.

import { html } from '../dom.js';

/**
 * @param {Attributes} attributes
 * @param {(text: string) => Promise<unknown>} enter never rejects
 */
export function createField(attributes, enter) {
  const node = html('input', {
    type: 'text',
    autocomplete: 'off',
    autocapitalize: 'off',
    enterkeyhint: 'done',
    ...attributes,
  });
  let shown = '';
  /** @type {'showing' | 'typing' | 'overtaken' | 'sent'} overtaken: the value changed meanwhile */
  let state = 'showing';

  function restore() {
    state = 'showing';
    if (node.value === shown) return;
    node.value = shown;
    node.classList.toggle('long', shown.length > 8);
    // Or the next key would add to the new value.
    if (document.activeElement === node) node.select();
  }

  async function send() {
    const text = node.value.trim();
    state = 'sent';
    if (text) await enter(text);
    if (state === 'sent') restore();
  }

  let hadFocus = false;
  node.onfocus = () => node.select();
  // WebKit places the caret after the focus has come, which undoes that selection.
  node.onpointerdown = () => (hadFocus = document.activeElement === node);
  node.onclick = () => hadFocus || node.select();
  node.oninput = () => (state = 'typing');
  node.onkeydown = ({ key }) => {
    if (key === 'Escape') restore();
    else if (key === 'Enter' && (state === 'typing' || state === 'overtaken')) send();
  };
  // A field also loses the focus as it is removed, with its number half typed.
  node.onblur = () =>
    queueMicrotask(() => {
      if (state === 'typing' && node.isConnected) send();
      else if (state !== 'sent') restore();
    });

  /** @type {(text: string, byThisUser: boolean) => void} */
  function show(text, byThisUser) {
    if (state === 'typing' && text !== shown) state = 'overtaken';
    shown = text;
    if (state === 'showing' || byThisUser) restore();
  }

  return { node, show };
}
