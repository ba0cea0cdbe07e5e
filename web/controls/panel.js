// Controls made from the daemon's description of its parameters.

import { html, iconButton, showList } from '../dom.js';
import { on } from '../events.js';
import { refuse } from '../messages.js';
import { description, enter, get, parameter, set } from '../settings.js';
import { fader } from './fader.js';

/**
 * @typedef {object} Actions neither rejects: a refusal shows under the control
 * @property {(value: Value, name?: string) => Promise<void>} change
 * @property {(text: string) => Promise<void>} type
 * @typedef {{nodes: Node[], show: (wished: string | void) => void}} Parts
 * @typedef {(spec: Parameter, label: HTMLLabelElement, actions: Actions) => Parts} Widget
 */

/** @type {Widget} */
function toggle({ name }, label, { change }) {
  const box = html('input', { type: 'checkbox', role: 'switch', id: label.htmlFor });
  box.onchange = () => change(box.checked);
  return { nodes: [label, box], show: () => (box.checked = get(name) === true) };
}

/** @type {Widget} */
function menu({ name, choices }, label, { change }) {
  const options = choices.map((choice) => new Option(choice || 'none', choice));
  const select = html('select', { id: label.htmlFor }, ...options);
  select.onchange = () => change(select.value);
  const nodes = [label, html('span', { class: 'select' }, select)];
  return { nodes, show: () => (select.value = String(get(name))) };
}

const WIDGETS = { number: fader, integer: fader, boolean: toggle, choice: menu, text: menu };

/** @type {WeakMap<Element, Parts['show']>} */
const refreshers = new WeakMap();

/** @type {(spec: Parameter, id: string) => HTMLElement} */
function control(spec, id) {
  const error = html('p', { class: 'refusal', role: 'alert' });
  const { filter } = description;
  /** @type {Value | undefined} the refusal holds for as long as this value does */
  let refusedAt;
  /** @param {Promise<void>} outcome */
  const report = (outcome) => {
    error.replaceChildren();
    return outcome.catch((refusal) => {
      refusedAt = get(spec.name);
      refuse(error, refusal);
    });
  };
  /** @type {Actions} */
  const actions = {
    change: (value, name = spec.name) => report(set(name, value, filter)),
    type: (text) => report(enter(spec.name, text, filter)),
  };
  const label = html('label', { for: id, class: 'grow' }, spec.label);
  const { nodes, show } = WIDGETS[spec.type](spec, label, actions);
  const reset = iconButton('reset', `Reset ${spec.label}`, () => actions.change(spec.default));
  const row = html('div', { class: 'row' }, ...nodes, reset);
  const help = html('p', { class: 'note', id: `${id}-help` }, spec.help);
  const node = html('div', { class: 'control', 'data-name': spec.name }, row, error, help);
  node.querySelector(`#${id}`)?.setAttribute('aria-describedby', help.id);
  refreshers.set(node, (wished) => {
    const value = get(spec.name);
    if (value === undefined) return;
    if (value !== refusedAt && error.firstChild) error.replaceChildren();
    show(wished);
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
  /** @type {Parts['show']} */
  const refresh = (wished) => [...parent.children].forEach((node) => refreshers.get(node)?.(wished));
  on('values', refresh);
  on('link', (state) => {
    if (state === 'online') parent.querySelectorAll('.refusal').forEach((p) => p.replaceChildren());
  });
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
