// JSON-RPC over a WebSocket that comes back by itself. Notifications become events.

import { emit } from './events.js';

const TOPICS = ['changed', 'describe', 'status', 'presets', 'recordings', 'heartbeat'];
const BAD_TOKEN = 4401;
const TOO_MANY_CLIENTS = 1013;
const MAX_MESSAGE_BYTES = 65536;
// The daemon speaks every second. After a screen lock a dead socket can still look open.
const SILENCE_MS = 4000;
const LONGEST_PAUSE_MS = 2000;
const OFFLINE = 'Not connected to gjbeam.';
const FULL = 'gjbeam has as many clients as it takes. Close some of its tabs.';
const BLOCKED =
  'gjbeam serves this page, but its WebSocket does not get through. A proxy in between must pass ' +
  'on the headers Host, Upgrade and Connection. The log of gjbeamd may say more.';

/** @type {WebSocket | null} */
let socket = null;
/** @type {Map<number, {resolve: (result: any) => void, reject: (error: Error) => void}>} */
const calls = new Map();
let token = '';
let online = false;
let everOpened = false;
let servedAt = 0; // when the daemon last answered by plain HTTP, after a failure
let lastId = 0;
let heardAt = 0;
let pauseMs = 0;
let timer = 0;

/** @param {string} newToken empty to stay away */
export function connect(newToken) {
  token = newToken;
  if (token) open();
  else drop('unpaired');
}

/** @type {(method: string, params?: object) => Promise<any>} */
export function call(method, params) {
  return online ? request(method, params) : Promise.reject(new Error(OFFLINE));
}

/** @type {typeof call} */
function request(method, params) {
  return new Promise((resolve, reject) => {
    const message = JSON.stringify({ jsonrpc: '2.0', id: ++lastId, method, params });
    // The daemon would hang up.
    if (new Blob([message]).size > MAX_MESSAGE_BYTES) throw new Error('That is too long.');
    calls.set(lastId, { resolve, reject });
    socket?.send(message);
  });
}

function open() {
  drop('offline');
  socket = new WebSocket(new URL('ws', location.href.replace('http', 'ws')));
  socket.binaryType = 'arraybuffer';
  let opened = false;
  const wasServed = Date.now() - servedAt < 2 * LONGEST_PAUSE_MS;
  socket.onopen = () => {
    opened = everOpened = true;
    greet().catch(() => {}); // a close or the silence follows
  };
  socket.onmessage = ({ data }) => receive(data);
  socket.onclose = ({ code }) => {
    if (code === BAD_TOKEN) return giveUp();
    retry();
    if (opened) emit('obstacle', code === TOO_MANY_CLIENTS ? FULL : '');
    else if (!everOpened) diagnose(wasServed);
  };
  expectMore();
}

/**
 * Browsers do not say why a WebSocket fails. If plain HTTP works before and after, it is no outage.
 * @param {boolean} wasServed
 */
async function diagnose(wasServed) {
  servedAt = await fetch('icon.svg').then(
    ({ ok }) => (ok ? Date.now() : 0),
    () => 0,
  );
  if (!online) emit('obstacle', wasServed && servedAt ? BLOCKED : '');
}

async function greet() {
  await request('auth', { token });
  await subscribe();
  pauseMs = 0;
  online = true;
  emit('obstacle', '');
  emit('link', 'online');
}

async function subscribe() {
  const topics = document.hidden ? TOPICS : [...TOPICS, 'meters'];
  emit('changed', await request('subscribe', { topics }));
}

/** @param {string | ArrayBuffer} data */
function receive(data) {
  expectMore();
  if (typeof data !== 'string') return emit('audio', data);
  const { id, method, params, result, error } = JSON.parse(data);
  if (method) return emit(method, params);
  // A message that the daemon cannot read is refused at once, and with no id.
  const answered = id ?? lastId;
  if (error) calls.get(answered)?.reject(new Error(error.message, { cause: error.data }));
  else calls.get(answered)?.resolve(result);
  calls.delete(answered);
}

function expectMore() {
  heardAt = Date.now();
  clearTimeout(timer);
  timer = setTimeout(retry, SILENCE_MS);
}

function retry() {
  drop('offline');
  pauseMs = Math.min(pauseMs + 250, LONGEST_PAUSE_MS);
  timer = setTimeout(open, pauseMs);
}

function giveUp() {
  token = '';
  drop('rejected');
}

/** @param {Events['link']} state */
function drop(state) {
  clearTimeout(timer);
  if (socket) socket.onopen = socket.onmessage = socket.onclose = null;
  socket?.close();
  socket = null;
  online = false;
  for (const { reject } of calls.values()) reject(new Error(OFFLINE));
  calls.clear();
  emit('link', state);
}

document.addEventListener('visibilitychange', () => {
  if (online && Date.now() - heardAt < SILENCE_MS / 2) subscribe().catch(() => {});
  else if (token && !document.hidden) open();
});
