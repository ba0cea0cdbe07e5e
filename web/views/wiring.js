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

/** @typedef {ReturnType<typeof createPicker>} Picker */

/**
 * Leaving the automatic choice keeps the ports that it had taken.
 * @type {(pickers: Picker[], wasAutomatic: boolean) => Array<string | null>}
 */
const portsOf = (pickers, wasAutomatic) =>
  pickers.map(({ port, change }) => (wasAutomatic ? port() : change()));

/** @type {(before: Element, label: string, onFlip: (on: boolean) => void) => HTMLInputElement} */
function addSwitch(before, label, onFlip) {
  const box = html('input', { type: 'checkbox', role: 'switch' });
  box.onchange = () => onFlip(box.checked);
  before.after(html('label', { class: 'row' }, html('span', { class: 'grow' }, label), box));
  return box;
}

/** @type {(box: HTMLInputElement, on: boolean, offered: boolean) => void} */
function showSwitch(box, on, offered) {
  box.checked = on;
  box.parentElement?.toggleAttribute('hidden', !offered);
}

const pickInputs = () => wire({ inputs: portsOf(inputs, status.wiring.automatic) });
/** @type {Picker[]} */
const inputs = [];

const devices = html('datalist', { id: 'array-devices' });
const array = html('input', {
  type: 'text',
  class: 'grow',
  list: devices.id,
  'aria-label': 'Array',
  autocapitalize: 'off',
  spellcheck: 'false',
});
array.onchange = () => wire({ array: array.value });
byId('input-pickers').after(
  html('label', { class: 'row' }, html('span', {}, 'Array'), array, devices),
  html(
    'p',
    { class: 'note' },
    'For more than two: a device, or line:4:3 or ring:6:9.3, with the pitch or diameter in cm.',
  ),
);
const fallback = addSwitch(
  /** @type {Element} */ (automatic.parentElement),
  'Use another while it is unplugged',
  (fallback) => wire({ fallback }),
);

function pickSpeakers() {
  // With none picked, they are ready to follow the desktop once the microphone for calls is on.
  const free = !status.microphone.on && !speakers.some(({ port }) => port());
  const follows = status.microphone.on && status.wiring.speakers.length === 0;
  wire({ speakers: free ? [] : portsOf(speakers, follows) });
}

const speakers = ['Left', 'Right'].map((label) =>
  createPicker(byId('speaker-pickers'), label, pickSpeakers),
);
const allAloud = addSwitch(byId('speaker-pickers'), 'All that the desktop plays', (on) =>
  wire({ speakers: on ? [] : portsOf(speakers, true) }),
);
const feedNote = byId('speaker-pickers').appendChild(html('p', { class: 'note' }));

const autostart = addSwitch(byId('microphone-note'), 'Start when I log in', (on) =>
  request('autostart', { on }),
);

/** The daemon may know a port by another of its names. @param {string[]} wished */
const asListed = (wished) => wished.map((port) => status.wiring.aliases[port] ?? port);

/** @param {Status} of */
const feedCheck = (of) => of?.checks.find(({ id }) => /^speakers_|^no_echo$/.test(id));

function showInputs({ wiring, ports } = status) {
  const count = Object.keys(wiring.connected).filter((port) => port.startsWith('in_')).length;
  while (inputs.length > count) inputs.pop()?.remove();
  for (let i = inputs.length; i < count; i++) {
    const none = i === 1 ? 'none: one microphone' : undefined;
    inputs.push(createPicker(byId('input-pickers'), `In ${i + 1}`, pickInputs, none));
  }
  inputs.forEach((picker, i) =>
    picker.show(ports.sources, asListed(wiring.inputs)[i] ?? '', wiring.connected[`in_${i + 1}`]),
  );
  showList(devices, status.array.devices, ({ name, summary }) => new Option(summary, name));
  array.placeholder = status.array.running ?? 'none';
  if (document.activeElement !== array) array.value = status.array.given;
}

function showOutputs({ wiring, ports } = status) {
  const wished = asListed(wiring.outputs);
  const awaited = wished.filter((port) => !ports.sinks.includes(port));
  showList(byId('outputs'), offer(ports.sinks, wished), outputRow);
  for (const box of byId('outputs').querySelectorAll('input'))
    box.checked = [...wiring.connected.out, ...awaited].includes(box.value);
  byId('no-outputs').hidden = byId('outputs').children.length > 0;
}

function show() {
  const { wiring, ports, demo } = status;
  for (const id of ['inputs', 'speaker-pickers']) byId(id).hidden = demo;
  byId('demo-inputs').hidden = !demo;
  automatic.checked = wiring.automatic;
  showSwitch(fallback, wiring.fallback, !wiring.automatic);
  showSwitch(allAloud, wiring.speakers.length === 0, status.microphone.on && !demo);
  showSwitch(autostart, status.autostart === true, status.autostart !== null);
  showInputs();
  speakers.forEach((picker, i) => {
    const wished = asListed(wiring.speakers)[i] ?? '';
    picker.show(ports.sources, wished, wiring.connected[`speaker_${i + 1}`], ports.sinks);
  });
  const check = feedCheck(status);
  setText(feedNote, check ? `${check.text} ${check.advice}` : '');
  showOutputs();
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
    wire(adding ? { add_output: port } : { remove_output: port });
  };
  return html(
    'li',
    {},
    html('label', { class: 'row grow' }, html('span', { class: 'grow' }, text), box),
  );
}

/** @type {(method: string, params: Record<string, unknown>) => void} */
function request(method, params) {
  clearTimeout(settling);
  // A wish that JACK does not grant changes no status, so the controls are put back in any case.
  call(method, params).then(() => (settling = setTimeout(settle, SETTLE_MS)), (error) => {
    complain(error);
    settle();
  });
}

/** @param {Record<string, unknown>} change */
function wire(change) {
  request('wire', change);
}

function settle() {
  for (const picker of [...inputs, ...speakers]) picker.settle();
  show();
}

automatic.onchange = () => wire({ inputs: automatic.checked ? [] : portsOf(inputs, true) });
microphone.onchange = () => wire({ microphone: microphone.checked });

/** @param {Status} of */
const layout = (of) =>
  JSON.stringify([
    [of?.wiring, of?.array, of?.ports, of?.demo],
    [of?.microphone, of?.autostart, feedCheck(of)],
  ]);

on('status', (news) => {
  const differs = layout(news) !== layout(status);
  status = news;
  if (differs) show();
});
