// Making, downloading and deleting recordings.

import { call } from '../connection.js';
import { byId, download, html, iconButton, setText, showList } from '../dom.js';
import { on } from '../events.js';
import { clock, size } from '../format.js';
import { ask, complain } from '../messages.js';

const button = byId('record');
let recording = false;

/** @param {Recording} entry */
function row({ name, seconds, bytes }) {
  const save = () =>
    call('recordings.ticket', { name }).then(({ path }) => download(path, name), complain);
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
  return html(
    'li',
    {},
    text,
    iconButton('delete', `Delete ${name}`, remove),
    iconButton('download', `Download ${name}`, save),
  );
}

on('recordings', ({ recordings, used_bytes, max_bytes, max_seconds }) => {
  showList(
    byId('recordings'),
    recordings.filter(({ active }) => !active),
    row,
  );
  const room = `${size(used_bytes)} of ${size(max_bytes)} used`;
  setText(
    byId('record-note'),
    `Both inputs and the output in one file, up to ${clock(max_seconds)} long. ${room}.`,
  );
});

on('status', (status) => {
  recording = status.recording !== null;
  setText(button, status.recording ? `Stop ${clock(status.recording.seconds)}` : 'Record');
  button.classList.toggle('danger', recording);
  byId('to-listen').classList.toggle('flagged', recording);
});

button.onclick = () => call(recording ? 'recordings.stop' : 'recordings.start').catch(complain);
