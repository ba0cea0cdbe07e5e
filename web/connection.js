// JSON-RPC over a WebSocket that comes back by itself. Notifications become events.

import { emit } from './events.js';

const TOPICS = ['changed', 'describe', 'status', 'presets', 'recordings', 'heartbeat'];
const BAD_TOKEN = 4401;
// The daemon speaks every second. After a screen lock a dead socket can still look open.
const SILENCE_MS = 4000;
const LONGEST_PAUSE_MS = 2000;
const OFFLINE = 'Not connected to gjbeam.';

/** @type {WebSocket | null} */
let socket = null;
/** @type {Map<number, {resolve: (result: any) => void, reject: (error: Error) => void}>} */
const calls = new Map();
let token = '';
let online = false;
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
    calls.set(++lastId, { resolve, reject });
    socket?.send(JSON.stringify({ jsonrpc: '2.0', id: lastId, method, params }));
  });
}

function open() {
  drop('offline');
  socket = new WebSocket(new URL('ws', location.href.replace('http', 'ws')));
  socket.binaryType = 'arraybuffer';
  socket.onopen = () => greet().catch(() => {}); // a close or the silence follows
  socket.onmessage = ({ data }) => receive(data);
  socket.onclose = ({ code }) => (code === BAD_TOKEN ? giveUp() : retry());
  expectMore();
}

async function greet() {
  await request('auth', { token });
  await subscribe();
  pauseMs = 0;
  online = true;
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
  if (method) emit(method, params);
  else if (error) calls.get(id)?.reject(new Error(error.message));
  else calls.get(id)?.resolve(result);
  calls.delete(id);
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
