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
