// A menu of ports that shows the one really connected, with its whole name.

import { html, setText, showList } from '../dom.js';

/**
 * A remembered port stays on offer while its device is away.
 * @type {(present: string[], wished: string[]) => {port: string, text: string}[]}
 */
export function offer(present, wished) {
  const absent = wished.filter((port) => port && !present.includes(port));
  return [
    ...present.map((port) => ({ port, text: port })),
    ...absent.map((port) => ({ port, text: `${port} (absent)` })),
  ];
}

/**
 * @param {HTMLElement} parent
 * @param {string} label
 * @param {() => void} onPick
 */
export function createPicker(parent, label, onPick) {
  const select = html('select', { 'aria-label': label });
  // A closed menu cuts its text short, and ports differ at their ends. So this lies under it.
  const face = html('span', { 'aria-hidden': true });
  const note = html('p', { class: 'note' });
  const menu = html('span', { class: 'select picker grow' }, face, select);
  parent.append(html('div', { class: 'row' }, html('span', {}, label), menu), note);
  let [wish, shown] = ['', ''];
  /** @type {string | undefined} It outlasts a status from before the daemon has connected it. */
  let picked;
  select.onchange = () => {
    picked = select.value;
    onPick();
  };

  return {
    /** What to ask the daemon for: a picker that was left alone gives up no wish. */
    port: () => picked ?? (shown || wish),

    /** The daemon has had its time, or has refused. */
    settle: () => (picked = undefined),

    /** @type {(sources: string[], wished: string, connected: string[]) => void} */
    show(sources, wished, connected) {
      const present = [...new Set([...sources, ...connected])];
      const cut = connected.length === 0 && present.includes(wished);
      wish = wished;
      shown = connected.includes(wished) ? wished : (connected[0] ?? (cut ? '' : wished));
      if (shown === picked) picked = undefined;
      const choices = [{ port: '', text: 'not connected' }, ...offer(present, [wished])];
      showList(select, choices, ({ port, text }) => new Option(text, port));
      if (select.value !== shown) select.value = shown;
      setText(face, select.selectedOptions[0]?.text ?? '');
      const others = connected.filter((port) => port !== shown).join(', ');
      if (cut) setText(note, `${wished} was disconnected. Pick it to connect it again.`);
      else setText(note, others && `Also fed by ${others}.`);
    },
  };
}
