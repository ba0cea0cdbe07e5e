// Who gets in, and what a misbehaving client can cost the others.
import assert from 'node:assert/strict';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { test } from 'node:test';
import { startDaemon } from '../support/daemon.js';
import { encodeOsc } from '../support/osc.js';
import { defer, until } from '../support/processes.js';
import { RpcClient } from '../support/rpc.js';
import { bearer, get, idleSocket } from './web.js';

/**
 * @template T
 * @param {number} count
 * @param {(index: number) => Promise<T>} make
 */
async function inTurn(count, make) {
  const made = [];
  for (let i = 0; i < count; i++) made.push(await make(i));
  return made;
}

test('a wrong token closes the connection, and the right one is never logged', async (t) => {
  const daemon = await startDaemon(t);
  const client = await daemon.connect({ auth: false });
  await assert.rejects(client.call('set', { mute: true }), { code: -32001 });
  await assert.rejects(client.call('auth', { token: '0'.repeat(32) }), { code: -32001 });
  assert.equal(await client.closed, 4401);
  assert.equal((await (await daemon.connect()).call('get')).mute, false);
  assert(!daemon.child.log.includes(daemon.token));
});

test('Host and Origin are checked on the page and on the WebSocket', async (t) => {
  const daemon = await startDaemon(t, { args: ['--host', 'box.test'] });
  const host = `box.test:${daemon.httpPort}`;
  assert.equal((await get(daemon.url, { headers: { host } })).status, 200);
  await daemon.connect({ headers: { host }, origin: `http://${host}` });

  const refused = [
    { host: 'other.test', origin: 'http://other.test' },
    { host, origin: 'http://other.test' },
    { host, origin: 'null' },
    { host, origin: `http://${host}${'0'.repeat(300)}` },
  ];
  for (const headers of refused) {
    assert.equal((await get(daemon.url, { headers })).status, 403);
    await assert.rejects(daemon.connect({ headers }), /403/);
  }
  await assert.rejects(RpcClient.open(`ws://127.0.0.1:${daemon.httpPort}/other`), /404/);
  await assert.rejects(RpcClient.open(`ws://127.0.0.1:${daemon.oscPort}/ws`), /404/);
  const headers = { 'sec-websocket-protocol': 'loop' };
  await assert.rejects(daemon.connect({ headers }));
});

test('messages that are too long or binary close the connection', async (t) => {
  const daemon = await startDaemon(t);
  const [stranger, paired, binary] = await inTurn(3, (i) => daemon.connect({ auth: i > 0 }));
  stranger.socket.send(' '.repeat(1025));
  assert.equal(await stranger.closed, 1009);

  const ping = '{"id": "long", "method": "ping"}';
  paired.socket.send(ping.slice(0, 9), { fin: false });
  paired.socket.send(ping.slice(9).padEnd(65536 - 9));
  await until(() => paired.notifications.some(({ result }) => result), 'the longest message');
  paired.socket.send(ping.padEnd(65537));
  assert.equal(await paired.closed, 1009);

  binary.socket.send(Buffer.from(ping));
  assert.equal(await binary.closed, 1003);
});

test('a crowd without the token times out and keeps no one out', async (t) => {
  const daemon = await startDaemon(t);
  const phone = await daemon.connect();
  const crowd = await inTurn(400, async (i) =>
    i % 2 ? idleSocket(t, daemon.httpPort) : (await daemon.connect({ auth: false })).socket,
  );
  const stillOpen = () => crowd.filter(({ readyState }) => [1, 'open'].includes(readyState));
  const late = await daemon.connect();
  assert.equal((await get(daemon.url)).status, 200);
  await until(() => stillOpen().length === 0, 'the crowd to be closed');
  for (const client of [phone, late]) assert.equal(await client.call('ping'), true);
});

test('paired clients are limited, and a place is free again when one leaves', async (t) => {
  const daemon = await startDaemon(t);
  const clients = await inTurn(64, () => daemon.connect());
  await assert.rejects(daemon.connect(), { code: -32003 });
  await clients[0].close();
  await clients[1].statusWhen((status) => status.clients.websocket === 63);
  await daemon.connect();
});

test('`gjbeam pair --revoke` works when every place is taken', async (t) => {
  const daemon = await startDaemon(t);
  const clients = await inTurn(64, () => daemon.connect());
  const { code, stderr } = await daemon.gjbeam('pair', '--revoke');
  assert.equal(code, 0, stderr);
  for (const client of clients) assert.equal(await client.closed, 4401);
});

test('a client that does not read is held back, delays no one and loses no answer', async (t) => {
  const daemon = await startDaemon(t);
  const [slow, other] = await inTurn(2, () => daemon.connect());
  await slow.call('subscribe', { topics: ['changed'] });
  slow.socket.pause();
  const answers = Array.from({ length: 3000 }, () => slow.call('describe'));
  const last = slow.call('set', { mute: true });
  for (let gain = -60; gain <= 0; gain += 0.25) await other.call('set', { gain_db: gain });
  assert.equal((await other.call('get')).mute, false);

  slow.socket.resume();
  await Promise.all([...answers, last]);
  await slow.notified('changed', (values) => values.gain_db === 0);
  assert(slow.notifications.length < 100);
});

test('OSC and OSCQuery answer only the allowed subnets', async (t) => {
  const daemon = await startDaemon(t, { args: ['--osc-allow', '127.0.0.2/32'] });
  const client = await daemon.connect();
  const sendFrom = async (/** @type {string} */ address, /** @type {string} */ name) => {
    const socket = createSocket('udp4');
    defer(t, () => socket.close());
    await once(socket.bind(0, address), 'listening');
    const packet = encodeOsc(`/gjbeam/${name}`, 'T');
    await new Promise((sent) => socket.send(packet, daemon.oscPort, '127.0.0.1', sent));
  };
  await sendFrom('127.0.0.3', 'mute');
  await sendFrom('127.0.0.2', 'bypass');
  await until(async () => (await client.call('get')).bypass, 'the allowed sender');
  assert.equal((await client.call('get')).mute, false);
  await daemon.child.logged(/ignoring OSC from 127\.0\.0\.3/);

  const tree = `http://127.0.0.1:${daemon.oscPort}`;
  const { text } = await get(`${tree}/gjbeam/bypass?VALUE`, { localAddress: '127.0.0.2' });
  assert.deepEqual(JSON.parse(text), { VALUE: [true] });
  await assert.rejects(get(tree, { localAddress: '127.0.0.3' }));
  assert.equal((await get(tree, { headers: { host: 'other.test' } })).status, 403);
  assert.equal((await get(`${tree}/metrics`, bearer(daemon))).status, 404);
});

test('subscribing the daemon to itself starts no loop', async (t) => {
  const daemon = await startDaemon(t);
  const osc = await daemon.osc();
  osc.send('/gjbeam/subscribe', 'i', daemon.oscPort);
  for (let i = 0; i < 3; i++) {
    osc.send('/gjbeam/mute');
    await osc.received('/gjbeam/mute');
  }
  const { text } = await get(`${daemon.url}/metrics`, bearer(daemon));
  assert.match(text, /^gjbeam_osc_messages_total 4$/m);
});
