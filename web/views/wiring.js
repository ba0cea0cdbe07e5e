// Picking the ports that the daemon keeps connected, and the desktop's microphone.

import { call } from '../connection.js';
import { createPicker, offer } from '../controls/picker.js';
import { byId, html, setText, showList } from '../dom.js';
import { on } from '../events.js';
import { sentence } from '../format.js';
import { ask, complain } from '../messages.js';

const SETTLE_MS = 1500;
const WARNING =
  'If it feeds a loudspeaker near the microphones, it will howl. Turn the volume down first.';

/** @type {HTMLInputElement} */
const automatic = byId('automatic');
/** @type {HTMLInputElement} */
const microphone = byId('microphone');
/** @type {Status} */
let status;
let settling = 0;

/** @param {ReturnType<typeof createPicker>[]} pickers */
const portsOf = (pickers) => pickers.map(({ port }) => port());

const inputs = ['In 1', 'In 2'].map((label) =>
  createPicker(byId('input-pickers'), label, () => wire({ inputs: portsOf(inputs) })),
);
const speakers = ['Left', 'Right'].map((label) =>
  createPicker(byId('speaker-pickers'), label, () => {
    const ports = portsOf(speakers);
    wire({ speakers: ports.some(Boolean) ? ports : [] });
  }),
);

/** The outputs that are connected, and those that will be when their devices come back. */
const outputsInUse = ({ wiring, ports } = status) => [
  ...wiring.connected.out,
  ...wiring.outputs.filter((port) => !ports.sinks.includes(port)),
];

function show() {
  const { wiring, ports, demo } = status;
  for (const id of ['inputs', 'speaker-pickers']) byId(id).hidden = demo;
  byId('demo-inputs').hidden = !demo;
  automatic.checked = wiring.automatic;
  for (const i of [0, 1]) {
    const { connected } = wiring;
    inputs[i].show(ports.sources, wiring.inputs[i] ?? '', connected[`in_${i + 1}`]);
    speakers[i].show(ports.sources, wiring.speakers[i] ?? '', connected[`speaker_${i + 1}`]);
  }
  showList(byId('outputs'), offer(ports.sinks, wiring.outputs), outputRow);
  for (const box of byId('outputs').querySelectorAll('input'))
    box.checked = outputsInUse().includes(box.value);
  byId('no-outputs').hidden = byId('outputs').children.length > 0;
  showMicrophone(status.microphone);
}

/** @param {Status['microphone']} source */
function showMicrophone({ on, name, available, reason }) {
  microphone.checked = on;
  microphone.disabled = !available && !on;
  setText(
    byId('microphone-note'),
    available
      ? `${on ? 'Pick' : 'Adds'} “${name}” as a microphone in calls and recorders.`
      : sentence(reason),
  );
}

/** @param {{port: string, text: string}} choice */
function outputRow({ port, text }) {
  const box = html('input', { type: 'checkbox', role: 'switch', value: port });
  box.onchange = async () => {
    const adding = box.checked;
    if (adding && !status.demo && !(await ask(`Connect ${port}?`, WARNING, 'Connect')))
      return show();
    // A port that was disconnected on purpose must not come back with another.
    const inUse = outputsInUse();
    const others = status.wiring.outputs.filter((other) => other !== port && inUse.includes(other));
    wire({ outputs: adding ? [...others, port] : others });
  };
  return html(
    'li',
    {},
    html('label', { class: 'row grow' }, html('span', { class: 'grow' }, text), box),
  );
}

/** @param {{inputs?: string[], outputs?: string[], speakers?: string[], microphone?: boolean}} change */
function wire(change) {
  clearTimeout(settling);
  // A wish that JACK does not grant changes no status, so the controls are put back in any case.
  call('wire', change).then(() => (settling = setTimeout(settle, SETTLE_MS)), (error) => {
    complain(error);
    settle();
  });
}

function settle() {
  for (const picker of [...inputs, ...speakers]) picker.settle();
  show();
}

automatic.onchange = () => wire({ inputs: automatic.checked ? [] : portsOf(inputs) });
microphone.onchange = () => wire({ microphone: microphone.checked });

/** @param {Status} of */
const layout = (of) => JSON.stringify([of?.wiring, of?.ports, of?.demo, of?.microphone]);

on('status', (news) => {
  const differs = layout(news) !== layout(status);
  status = news;
  if (differs) show();
});
