// Picking the ports that the daemon keeps connected.

import { call } from '../connection.js';
import { byId, html, showList } from '../dom.js';
import { on } from '../events.js';
import { ask, complain } from '../messages.js';

const WARNING =
  'If it feeds a loudspeaker near the microphones, it will howl. Turn the volume down first.';

/** @type {HTMLSelectElement[]} */
const inputs = [byId('input-1'), byId('input-2')];
/** @type {HTMLInputElement} */
const automatic = byId('automatic');
/** @type {Status} */
let status;

/**
 * A remembered port stays on offer while its device is away.
 * @type {(present: string[], chosen: string[]) => {port: string, text: string}[]}
 */
function offer(present, chosen) {
  const absent = chosen.filter((port) => port && !present.includes(port));
  return [
    ...present.map((port) => ({ port, text: port })),
    ...absent.map((port) => ({ port, text: `${port} (absent)` })),
  ];
}

function show() {
  const { wiring, ports, demo } = status;
  byId('inputs').hidden = demo;
  byId('demo-inputs').hidden = !demo;
  automatic.checked = wiring.automatic;
  inputs.forEach((select, i) => {
    const choices = [
      { port: '', text: 'not connected' },
      ...offer(ports.sources, [wiring.inputs[i]]),
    ];
    showList(select, choices, ({ port, text }) => new Option(text, port));
    if (select.value !== wiring.inputs[i]) select.value = wiring.inputs[i] ?? '';
  });
  showList(byId('outputs'), offer(ports.sinks, wiring.outputs), outputRow);
  for (const box of byId('outputs').querySelectorAll('input'))
    box.checked = wiring.outputs.includes(box.value);
  byId('no-outputs').hidden = byId('outputs').children.length > 0;
}

/** @param {{port: string, text: string}} choice */
function outputRow({ port, text }) {
  const box = html('input', { type: 'checkbox', role: 'switch', value: port });
  box.onchange = async () => {
    const adding = box.checked;
    if (adding && !status.demo && !(await ask(`Connect ${port}?`, WARNING, 'Connect')))
      return show();
    const others = status.wiring.outputs.filter((other) => other !== port);
    wire({ outputs: adding ? [...others, port] : others });
  };
  return html(
    'li',
    {},
    html('label', { class: 'row grow' }, html('span', { class: 'grow' }, text), box),
  );
}

/** @param {{inputs?: string[], outputs?: string[]}} change */
function wire(change) {
  call('wire', change).catch((error) => {
    complain(error);
    show();
  });
}

const chosenInputs = () => inputs.map(({ value }) => value);
for (const select of inputs) select.onchange = () => wire({ inputs: chosenInputs() });
automatic.onchange = () => wire({ inputs: automatic.checked ? [] : chosenInputs() });

on('status', (news) => {
  const layout = (/** @type {Status} */ of) => JSON.stringify([of?.wiring, of?.ports, of?.demo]);
  const differs = layout(news) !== layout(status);
  status = news;
  if (differs) show();
});
