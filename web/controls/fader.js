// A number: a bar to drag, and a field to type into.

import { html, setText } from '../dom.js';
import { clamp, memoryTime, valueText } from '../format.js';
import { get, parameter } from '../settings.js';
import { onDrag } from './drag.js';
import { createField } from './field.js';
import { scaleOf } from './scale.js';

/** @type {import('./panel.js').Widget} */
export function fader(spec, label, { change, type }) {
  // Lambda is dragged as a time, and typed as either.
  const isLambda = spec.name === 'lambda';
  const dragged = (isLambda && parameter('memory_ms')) || spec;
  const scale = scaleOf(dragged);
  const current = () => Number(get(dragged.name));
  const aside = html('small', { 'aria-hidden': true });
  const range = html('input', { type: 'range', id: label.htmlFor, max: scale.steps });
  const bar = html('div', { class: 'fader' }, label, aside, range);
  // Keypads lack signs and letters.
  const inputmode = spec.min < 0 || isLambda ? 'text' : 'decimal';
  const field = createField({ 'aria-label': `${spec.label}, typed`, inputmode }, type);
  // A range that is even about zero fills from its middle.
  bar.style.setProperty('--zero', spec.min === -spec.max ? '50%' : '0%');

  // Browsers move a touch onto the nearest thing that takes clicks, which at the top is the field.
  bar.onclick = () => {};

  // The value moves by as much as the pointer does, so a touch never makes it jump.
  onDrag(bar, (first) => {
    const from = scale.position(current());
    return ({ clientX }) => {
      if (clientX === first.clientX) return;
      const value = scale.value(clamp(from + (clientX - first.clientX) / bar.offsetWidth, 0, 1));
      if (value !== current()) change(value, dragged.name);
    };
  });

  // A key goes on to the next value that rounding does not take back.
  range.oninput = () => {
    let step = range.valueAsNumber;
    const direction = step > scale.position(current()) * scale.steps ? 1 : -1;
    while (step > 0 && step < scale.steps && scale.value(step / scale.steps) === current())
      step += direction;
    change(scale.value(step / scale.steps), dragged.name);
  };

  /** @param {string | void} wished */
  function show(wished) {
    const at = scale.position(current());
    const text = valueText(spec, get(spec.name));
    const time = isLambda ? memoryTime(current()) : '';
    bar.style.setProperty('--at', `${100 * at}%`);
    range.valueAsNumber = Math.round(at * scale.steps) || 0;
    range.setAttribute('aria-valuetext', time ? `${time}, ${text}` : text);
    setText(aside, parameter(spec.name)?.active ? time : 'unused');
    field.show(text, wished === spec.name || wished === dragged.name);
  }

  return { nodes: [bar, field.node], show };
}
