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
 * @param {string} [none] What to call no port.
 */
export function createPicker(parent, label, onPick, none = 'not connected') {
  const select = html('select', { 'aria-label': label });
  // A closed menu cuts its text short, and ports differ at their ends. So this lies under it.
  const face = html('span', { 'aria-hidden': true });
  const note = html('p', { class: 'note' });
  const menu = html('span', { class: 'select picker grow' }, face, select);
  const row = html('div', { class: 'row' }, html('span', {}, label), menu);
  parent.append(row, note);
  let [wish, shown] = ['', ''];
  /** @type {string | undefined} It outlasts a status from before the daemon has connected it. */
  let picked;
  select.onchange = () => {
    picked = select.value;
    onPick();
  };

  return {
    /** The port that it stands on. */
    port: () => picked ?? (shown || wish),

    /** What to ask the daemon for: null leaves a port as it is. */
    change: () => picked ?? null,

    remove: () => [row, note].forEach((node) => node.remove()),

    /** The daemon has had its time, or has refused. */
    settle: () => (picked = undefined),

    /**
     * @param {string[]} sources
     * @param {string} wished
     * @param {string[]} connected
     * @param {string[]} sinks Each stands for all that feeds it.
     */
    show(sources, wished, connected, sinks = []) {
      const present = [...new Set([...sinks, ...sources, ...connected])];
      const holds = connected.includes(wished) || sinks.includes(wished);
      const cut = !holds && connected.length === 0 && present.includes(wished);
      wish = wished;
      shown = holds ? wished : (connected[0] ?? (cut ? '' : wished));
      if (shown === picked) picked = undefined;
      const choices = [{ port: '', text: none }, ...offer(present, [wished])];
      showList(select, choices, ({ port, text }) => new Option(text, port));
      if (select.value !== shown) select.value = shown;
      setText(face, select.selectedOptions[0]?.text ?? '');
      const others = connected.filter((port) => port !== shown).join(', ');
      if (cut) setText(note, `${wished} was disconnected. Pick it to connect it again.`);
      else setText(note, others && `${sinks.includes(shown) ? 'Fed' : 'Also fed'} by ${others}.`);
    },
  };
}
