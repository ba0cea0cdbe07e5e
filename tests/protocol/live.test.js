// Clients of both protocols, watching the running demo.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startDaemon } from '../support/daemon.js';
import { startJackd } from '../support/jack.js';
import { until } from '../support/processes.js';

/** @param {import('../support/processes.js').Scope} scope */
const startDemo = async (scope) =>
  startDaemon(scope, { server: await startJackd(scope), args: ['--demo'] });

test('OSC and WebSocket clients stay in step', async (t) => {
  const daemon = await startDemo(t);
  const [phone, osc] = [await daemon.connect(), await daemon.osc()];
  await phone.call('subscribe');
  osc.send('/gjbeam/subscribe');
  assert.deepEqual(await osc.received('/gjbeam/filter'), ['spectral']);

  await phone.call('set', { filter: 'fir' });
  assert.deepEqual(await osc.received('/gjbeam/filter'), ['fir']);
  await phone.notified('describe', ({ filter }) => filter === 'fir');

  for (let step = 1; step <= 200; step++) osc.send('/gjbeam/gain_db', 'f', -step / 10);
  await phone.notified('changed', (values) => values.gain_db === -20);
  await until(async () => (await osc.received('/gjbeam/gain_db'))[0] === -20, 'the last value');

  assert.equal((await osc.received('/gjbeam/meters/bands')).length, 18);
  const [mse] = await osc.received('/gjbeam/meters/mse');
  await until(async () => (await osc.received('/gjbeam/meters/mse'))[0] !== mse, 'a moving meter');
  await phone.notified('status', ({ clients }) => clients.osc === 1);
});

test('OSC can read a meter without subscribing', async (t) => {
  const osc = await (await startDemo(t)).osc();
  const answered = () => {
    osc.send('/gjbeam/meters/input_db');
    return osc.messages.some(({ values }) => values.length === 2 && values[0] > -80);
  };
  await until(answered, 'the input levels');
});

test('each source can be heard, as an unbroken stream', async (t) => {
  const daemon = await startDemo(t);
  for (const [index, source] of ['input', 'output', 'noise'].entries()) {
    const client = await daemon.connect();
    await client.call('set', { filter: 'fir' });
    await client.call('listen', { source });
    const frames = client.binaryFrames;
    const isAudible = (/** @type {Buffer} */ frame) => frame.subarray(12).some((byte) => byte);
    await until(() => frames.length >= 5 && frames.some(isAudible), `audio of the ${source}`);
    const channels = source === 'input' ? 2 : 1;
    let position = frames[0].readUInt32LE(4);
    for (const frame of frames.slice(0, 5)) {
      const header = [0, 4].map((at) => frame.readUInt32LE(at));
      header.push(frame.readUInt16LE(8), frame.readUInt16LE(10));
      assert.deepEqual(header, [48000, position, channels, index]);
      position += (frame.length - 12) / 2 / channels;
    }
    await client.close();
  }
});

test('a show gets sentences, fades and checks under a prefix of its own', async (t) => {
  const args = ['--demo', '--osc-prefix', '/stage/left', '--preset', 'Speech'];
  const daemon = await startDaemon(t, { server: await startJackd(t), args });
  const osc = await daemon.osc();
  osc.send('/stage/left/subscribe', 's', '');
  assert.deepEqual(await osc.received('/stage/left/preset'), ['speech']);
  const sentTo = (/** @type {string} */ name) =>
    osc.messages.filter(({ address }) => address === `/stage/left/${name}`).map((m) => m.values);

  osc.send('/stage/left/fade/gain_db', 'ff', -20, 1);
  await until(() => sentTo('gain_db').at(-1)[0] === -20, 'the end of the fade');
  const gains = sentTo('gain_db').flat();
  assert(gains.length > 2 && gains.every((db, i) => i === 0 || db <= gains[i - 1]), `${gains}`);

  await until(() => sentTo('talking').length >= 3, 'a sentence to start and end');
  const events = sentTo('talking').flat();
  assert(events.every((now, i) => now !== events[i - 1]), `${events}`);

  const { checks } = await (await daemon.connect()).call('status');
  await until(
    () => checks.every(({ id }) => sentTo('checks').some((ids) => ids.includes(id))),
    'the checks',
  );
});

test('a hold ends with its client, and does not survive a crash', async (t) => {
  const daemon = await startDaemon(t);
  const [phone, other] = [await daemon.connect(), await daemon.connect()];
  const bypassIs = (/** @type {boolean} */ wanted) =>
    until(async () => (await other.call('get')).bypass === wanted, `bypass to be ${wanted}`);
  await phone.call('hold', { bypass: true });
  await bypassIs(true);
  await phone.close();
  await bypassIs(false);

  await other.call('hold', { bypass: true });
  await other.call('set', { mute: true }); // which is answered once it is on disk
  await daemon.restart('SIGKILL');
  const { mute, bypass } = await (await daemon.connect()).call('get');
  assert.deepEqual({ mute, bypass }, { mute: true, bypass: false });
});

test('the preset that was loaded is remembered, and no other is taken for it', async (t) => {
  const daemon = await startDaemon(t);
  const loaded = async () => (await (await daemon.connect()).call('presets.list')).loaded;
  assert.equal(await loaded(), null);
  const client = await daemon.connect();
  await client.call('presets.save', { name: 'Twin of speech' });
  await client.call('presets.load', { name: 'speech' });
  await daemon.restart();
  assert.equal(await loaded(), 'speech');
});
