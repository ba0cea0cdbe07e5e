// A number: a bar to drag, and a field to type into.

import { html, setText } from '../dom.js';
import { clamp, memoryTime, valueText } from '../format.js';
import { get, parameter } from '../settings.js';
import { onDrag } from './drag.js';
import { scaleOf } from './scale.js';

/** @type {import('./panel.js').Widget} */
export function fader(spec, label, change) {
  // Lambda is dragged as a time, and typed as either.
  const isLambda = spec.name === 'lambda';
  const dragged = (isLambda && parameter('memory_ms')) || spec;
  const scale = scaleOf(dragged);
  const current = () => Number(get(dragged.name));
  const aside = html('small', { 'aria-hidden': true });
  const range = html('input', { type: 'range', id: label.htmlFor, max: scale.steps });
  const bar = html('div', { class: 'fader' }, label, aside, range);
  const field = html('input', {
    type: 'text',
    'aria-label': `${spec.label}, typed`,
    autocomplete: 'off',
    enterkeyhint: 'done',
    inputmode: spec.min < 0 || isLambda ? 'text' : 'decimal', // keypads lack signs and letters
  });
  let edited = false;
  // A range that is even about zero fills from its middle.
  bar.style.setProperty('--zero', spec.min === -spec.max ? '50%' : '0%');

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

  field.onfocus = () => field.select();
  field.oninput = () => (edited = true);
  field.onblur = field.onkeydown = (/** @type {Event} */ event) => {
    const key = event instanceof KeyboardEvent ? event.key : 'Enter';
    if (key !== 'Enter' && key !== 'Escape') return;
    const wanted = edited && key === 'Enter' && field.value.trim();
    edited = false;
    if (wanted) change(...parse(spec, wanted));
    show();
  };

  function show() {
    const at = scale.position(current());
    const text = valueText(spec, get(spec.name));
    const time = isLambda ? memoryTime(current()) : '';
    bar.style.setProperty('--at', `${100 * at}%`);
    range.valueAsNumber = Math.round(at * scale.steps) || 0;
    range.setAttribute('aria-valuetext', time ? `${time}, ${text}` : text);
    setText(aside, parameter(spec.name)?.active ? time : 'unused');
    field.classList.toggle('long', text.length > 8);
    if (!edited && field.value !== text) field.value = text;
  }

  return { nodes: [bar, field], show };
}

/**
 * What is no number goes to the daemon as it is, which says what it would take.
 * @type {(spec: Parameter, text: string) => [Value, string]} the value and its parameter
 */
function parse({ name, unit }, text) {
  const [, digits, suffix] =
    /^([-+.\de]*\d\.?|)\s*(.*)/.exec(text.toLowerCase().replace('−', '-').replace(',', '.')) ?? [];
  const number = digits ? Number(digits) : NaN;
  if (name === 'lambda' && /^(endless|inf|∞)/.test(suffix)) return [1, name];
  if (!Number.isFinite(number)) return [text, name];
  if (name === 'lambda' && /^m?s$/.test(suffix))
    return [number * (suffix === 's' ? 1000 : 1), 'memory_ms'];
  return [['', '°', unit.toLowerCase()].includes(suffix) ? number : text, name];
}
