// Making, downloading and deleting recordings.

import { call } from '../connection.js';
import { byId, download, html, iconButton, setText, showList } from '../dom.js';
import { on } from '../events.js';
import { clock, sentence, size } from '../format.js';
import { ask, complain, toast } from '../messages.js';

const DOUBLE_TAP_MS = 600;

const button = byId('record');
let recording = false;
let busy = false;
let awaited = ''; // the recording that was running when last heard of

/** @param {Recording} entry */
function row({ name, seconds, bytes, cut_short }) {
  // The path is taken from the page's own folder, where a proxy may have put it.
  const save = () =>
    call('recordings.ticket', { name }).then(({ path }) => download(`.${path}`, name), complain);
  const remove = async () => {
    if (await ask(`Delete ${name}?`, 'This cannot be undone.', 'Delete'))
      call('recordings.delete', { name }).catch(complain);
  };
  const text = html(
    'span',
    { class: 'grow' },
    name,
    html('small', {}, `${clock(seconds)} · ${size(bytes)}`),
  );
  if (cut_short) text.append(html('small', { class: 'cut' }, sentence(cut_short)));
  return html(
    'li',
    {},
    text,
    iconButton('delete', `Delete ${name}`, remove),
    iconButton('download', `Download ${name}`, save),
  );
}

on('recordings', ({ recordings, used_bytes, max_bytes, max_seconds }) => {
  const finished = recordings.filter(({ active }) => !active);
  showList(byId('recordings'), finished.sort((a, b) => (a.name < b.name ? 1 : -1)), row);
  const cause = finished.find(({ name }) => name === awaited)?.cut_short;
  if (cause) toast(sentence(cause));
  awaited = recordings.find(({ active }) => active)?.name ?? '';
  const room = `${size(used_bytes)} of ${size(max_bytes)} used`;
  setText(
    byId('record-note'),
    'The microphones and the output in one file, with the loudspeakers’ feed if there is one. ' +
      `Up to ${clock(max_seconds)} long. ${room}.`,
  );
});

on('status', (status) => {
  recording = status.recording !== null;
  setText(button, status.recording ? `Stop ${clock(status.recording.seconds)}` : 'Record');
  button.classList.toggle('danger', recording);
  byId('to-listen').classList.toggle('flagged', recording);
});

// A second tap would be refused, or would stop what the first has begun.
button.onclick = async () => {
  if (busy) return;
  busy = true;
  const settled = new Promise((resolve) => setTimeout(resolve, DOUBLE_TAP_MS));
  await call(recording ? 'recordings.stop' : 'recordings.start').catch(complain);
  await settled;
  busy = false;
};
