// Controls made from the daemon's description of its parameters.

import { html, iconButton, showList } from '../dom.js';
import { on } from '../events.js';
import { sentence } from '../format.js';
import { description, get, parameter, set } from '../settings.js';
import { fader } from './fader.js';

/**
 * @typedef {(value: Value, name?: string) => void} Change
 * @typedef {{nodes: Node[], show: () => void}} Parts
 * @typedef {(spec: Parameter, label: HTMLLabelElement, change: Change) => Parts} Widget
 */

/** @type {Widget} */
function toggle({ name }, label, change) {
  const box = html('input', { type: 'checkbox', role: 'switch', id: label.htmlFor });
  box.onchange = () => change(box.checked);
  return { nodes: [label, box], show: () => (box.checked = get(name) === true) };
}

/** @type {Widget} */
function menu({ name, choices }, label, change) {
  const options = choices.map((choice) => new Option(choice || 'none', choice));
  const select = html('select', { id: label.htmlFor }, ...options);
  select.onchange = () => change(select.value);
  const nodes = [label, html('span', { class: 'select' }, select)];
  return { nodes, show: () => (select.value = String(get(name))) };
}

const WIDGETS = { number: fader, integer: fader, boolean: toggle, choice: menu, text: menu };

/** @type {WeakMap<Element, () => void>} */
const refreshers = new WeakMap();

/** @type {(spec: Parameter, id: string) => HTMLElement} */
function control(spec, id) {
  const error = html('p', { class: 'refusal', role: 'alert' });
  /** @type {Change} */
  const change = (value, name = spec.name) => {
    error.replaceChildren();
    set(name, value).catch(({ message }) => error.replaceChildren(sentence(message)));
  };
  const label = html('label', { for: id, class: 'grow' }, spec.label);
  const { nodes, show } = WIDGETS[spec.type](spec, label, change);
  const reset = iconButton('reset', `Reset ${spec.label}`, () => change(spec.default));
  const row = html('div', { class: 'row' }, ...nodes, reset);
  const help = html('p', { class: 'note', id: `${id}-help` }, spec.help);
  const node = html('div', { class: 'control', 'data-name': spec.name }, row, error, help);
  node.querySelector(`#${id}`)?.setAttribute('aria-describedby', help.id);
  refreshers.set(node, () => {
    const value = get(spec.name);
    if (value === undefined) return;
    show();
    node.classList.toggle('unused', !parameter(spec.name)?.active);
    // Not `disabled`, which would take the focus from a button that was just pressed.
    reset.setAttribute(
      'aria-disabled',
      String(value === spec.default || Math.abs(+value - +spec.default) < 1e-12),
    );
  });
  return node;
}

/**
 * The papers' two letters, and lambda by its friendlier name.
 * @param {Parameter} spec
 */
function wording({ name, label }) {
  const memory = parameter('memory_ms');
  if (name === 'lambda' && memory) return { label: `${memory.label} λ`, help: memory.help };
  return { label: name === 'mu' ? `${label} μ` : label };
}

/** @type {(parent: HTMLElement, belongs: (spec: Parameter) => boolean) => void} */
export function createPanel(parent, belongs) {
  const refresh = () => [...parent.children].forEach((node) => refreshers.get(node)?.());
  on('values', refresh);
  on('describe', () => {
    // What another rule would use stays, dimmed; what this filter can never use goes.
    const hasRules = parameter('rule')?.applies;
    const specs = description.parameters
      .filter((spec) => spec.applies && (spec.active || hasRules) && spec.name !== 'memory_ms')
      .filter((spec) => belongs(spec) && !(spec.type === 'text' && spec.choices.length < 2))
      .map((spec) => ({
        ...spec,
        ...wording(spec),
        active: true,
        owner: spec.scope === 'filter' && description.filter,
      }));
    showList(parent, specs, (spec) => control(spec, `${parent.id}-${spec.name}`));
    refresh();
  });
}
