// The parameters' values: the daemon's, and over them what the user has just asked for.

import { call } from './connection.js';
import { emit, on } from './events.js';

/** @type {Values} */
const values = {};
/** @type {Map<string, Value>} */
const wishes = new Map();
/** @type {Map<string, Promise<void>>} */
const underWay = new Map();
/** @type {Description} */
export let description = { filter: '', filter_rate: 0, filters: [], parameters: [] };

/** @param {string} name */
export const parameter = (name) => description.parameters.find((each) => each.name === name);

/** Whether the microphones tell front from back. */
export const isRound = () => (parameter('steer_deg')?.max ?? 90) > 90;

/**
 * Naming the filter keeps a change from spilling into one that someone else switches to.
 * @type {(name: string, filter?: string) => string}
 */
const address = (name, filter = description.filter) =>
  parameter(name)?.scope === 'filter' ? `${filter}.${name}` : name;

/** @param {string} name */
export const get = (name) => wishes.get(address(name)) ?? values[name];

/**
 * Shows the value at once. Each parameter has one call under way, and only its newest value waits,
 * so a drag builds no backlog. Rejects if the daemon refuses the last value.
 * @type {(name: string, value: Value, filter?: string) => Promise<void>}
 */
export function set(name, value, filter) {
  const key = address(name, filter);
  wishes.set(key, value);
  emit('values', name);
  const outcome = underWay.get(key) ?? send(key);
  underWay.set(key, outcome);
  return outcome;
}

/** @type {(change: Values) => Promise<void>} wholly or not at all */
export const setAll = (change) => call('set', change).then(accept);

/** @type {(name: string, text: string, filter?: string) => Promise<void>} as it was typed */
export const enter = (name, text, filter) => setAll({ [address(name, filter)]: text });

/** @param {string} key */
async function send(key) {
  let sent, refusal;
  while (sent !== wishes.get(key)) {
    sent = wishes.get(key);
    refusal = await call('set', { [key]: sent }).then(accept, (error) => error);
  }
  wishes.delete(key);
  underWay.delete(key);
  emit('values');
  if (refusal) throw refusal;
}

/** @param {Values} news */
function accept(news) {
  const differs = (/** @type {string} */ name) => name in values && values[name] !== news[name];
  const names = Object.keys(news).filter(differs);
  Object.assign(values, news);
  emit('values');
  if (names.length > 0) emit('applied', names);
}

on('changed', accept);
on('describe', (news) => (description = news));
