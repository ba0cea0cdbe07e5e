// The daemon under a real jackd: its sound, its latency, and control while it runs.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { startDaemon } from '../support/daemon.js';
import { startJackd } from '../support/jack.js';
import { built, run, temporaryFolder, until } from '../support/processes.js';
import { check, peak, playLoop, playThrough, probeInputs, probeWiring } from './rig.js';
import { anySound, readWav, resources, reversedPair, speech, writeWav } from './rig.js';
import { long, twoMicrophones } from './rig.js';

/** @param {Float32Array} a @param {Float32Array} b */
const distance = (a, b) => peak(a.map((sample, i) => sample - b[i]));

const ring = ['--array', 'ring:4:6'];

for (const [period, sound, settings] of [
  ...(long ? [[4096, (t) => speech(t, ...ring), ['--set', 'wanted=voice', ...ring]]] : []),
  [2048, speech, ['--set', 'wanted=voice']],
  // Not `fir`, whose rounding depends on the block size: this way they must match to the bit.
  [1000, () => twoMicrophones(72000), ['--set', 'filter=pwl', '--set', 'rate=16000']],
]) {
  test(`live output equals the file tool's, period ${period} ${settings.join(' ')}`, async (t) => {
    const folder = temporaryFolder(t);
    const server = await startJackd(t, { period, sync: true });
    const microphones = await sound(t);
    const inputs = microphones.map((_, i) => `probe:capture_${i + 1}`);
    await startDaemon(t, { server, args: [...probeWiring, '--input', `${inputs}`, ...settings] });
    const live = await playThrough(server, folder, microphones);

    // The daemon heard some whole periods of silence first, so the file must start with as many.
    const [input, output] = ['padded.wav', 'file.wav'].map((name) => join(folder, name));
    let closest = Infinity;
    for (let silence = 0; silence < 400 * period && closest > 0; silence += period) {
      const padding = new Array(silence).fill(0);
      writeWav(
        input,
        microphones.map((channel) => Float32Array.from([...padding, ...channel])),
      );
      const tool = await run(built('gjbeam'), [
        'process',
        '--keep-delay',
        input,
        output,
        ...anySound,
        ...settings,
      ]);
      assert.equal(tool.code, 0, tool.stderr);
      closest = Math.min(closest, distance(live, readWav(output)[0].subarray(silence)));
    }
    assert.equal(closest, 0);
    assert(peak(live) > 0.05);
  });
}

test('the latency that JACK is told is the real one, and follows delay_ms', async (t) => {
  const server = await startJackd(t, { sync: true });
  const daemon = await startDaemon(t, { server, args: [...probeWiring, '--set', 'bypass=on'] });
  const client = await daemon.connect();
  const click = Float32Array.from({ length: 12288 }, (_, i) => (i === 10000 ? 0.5 : 0));
  for (const [delay_ms, frames] of [
    [4, 192],
    [10, 480],
  ]) {
    await client.call('set', { delay_ms });
    const latency = (port) => server.run('jack_lsp', '-l', port).then(({ stdout }) => stdout);
    const range = `latency = [ ${frames} ${frames} ]`;
    await until(async () => (await latency('gjbeam:out')).includes(`capture ${range}`), range);
    await until(async () => (await latency('gjbeam:in_2')).includes(`playback ${range}`), range);
    const heard = await playThrough(server, temporaryFolder(t), [click, click]);
    assert.equal(heard.indexOf(peak(heard)), 10000 + frames);
  }
});

test('oscsend tunes the demo while a WebSocket sees the changes and moving meters', async (t) => {
  const daemon = await startDaemon(t, { server: await startJackd(t), args: ['--demo'] });
  const client = await daemon.connect();
  await client.call('subscribe');
  for (const [name, type, value] of [
    ['lambda', 'f', 0.9999],
    ['mu', 'f', 0.25],
    ['filter', 's', 'hebbian'],
  ]) {
    const message = [`/gjbeam/${name}`, type, `${value}`];
    assert.equal((await run('oscsend', ['127.0.0.1', `${daemon.oscPort}`, ...message])).code, 0);
    await client.notified('changed', (changed) => changed[name] === value);
  }
  client.notifications.length = 0;
  const first = await client.notified('meters');
  assert.equal(first.gain_exact, true);
  await client.notified('meters', (meters) => Math.abs(meters.mse_db - first.mse_db) > 1);
  await client.notified('meters', (meters) => meters.band_gain_db.some((gain) => gain > 1));

  const { ownKb, sanitized } = resources(daemon);
  t.diagnostic(`own memory: ${ownKb} kB`);
  assert(sanitized || ownKb < 30_000);
});

test('after a flood of changes from both protocols, the last one is what sounds', async (t) => {
  const server = await startJackd(t, { period: 256 });
  const daemon = await startDaemon(t, { server, args: probeInputs });
  playLoop(t, server);
  const [client, osc] = [await daemon.connect(), await daemon.osc()];
  await client.call('subscribe');
  await client.call('listen', { source: 'output' });
  await client.notified('meters', (meters) => meters.output_db > -40);
  for (let round = 0; round < 60; round++) {
    for (let i = 0; i < 20; i++) osc.send('/gjbeam/steer_deg', 'f', i);
    const filter = ['fir', 'sum', 'spectral'][round % 3];
    await client.call('set', { filter, delay_ms: 3 + (round % 4), gain_db: -round / 10 });
    if (round % 20 === 0) await client.call('reset');
  }
  await client.call('set', { mute: true });
  await client.notified('meters', (meters) => meters.output_peak_db <= -120);
});

test('settings too heavy to run live are refused with their load', async (t) => {
  const daemon = await startDaemon(t, { server: await startJackd(t) });
  const client = await daemon.connect();
  const before = await client.call('get');
  const heavy = { filter: 'volterra', rule: 'rls', order: 3, taps: 25, rate: 'native' };
  await assert.rejects(client.call('set', heavy), { code: -32002, message: /\d ?%/ });
  assert.deepEqual(await client.call('get'), before);
});

test('the set-up check names each fault of the microphones', { concurrency: 6 }, async (t) => {
  const server = await startJackd(t, { period: 2048 });
  const [first, second] = twoMicrophones(65536);
  const faults = {
    input_2_silent: [first, second.map(() => 0)],
    input_1_clipping: [first.map((sample) => Math.max(-1, Math.min(1, 8 * sample))), second],
    same_signal: [first, first],
    reversed: reversedPair(),
    gains_apart: [first, second.map((sample) => 0.3 * sample)],
  };
  const cases = Object.entries(faults).map(([id, channels]) =>
    t.test(id, async (t) => {
      const args = ['--name', `for-${id}`, '--input', `${id}:capture_1,${id}:capture_2`];
      const client = await (await startDaemon(t, { server, args })).connect();
      playLoop(t, server, channels, id);
      const status = await client.statusWhen((status) => check(status, id));
      assert(check(status, id).advice);
      assert(check(status, 'output_unconnected'));
    }),
  );
  await Promise.all(cases);
});

test('aiming turns the beam to the voice', async (t) => {
  const server = await startJackd(t);
  const args = [...probeInputs, '--set', 'spacing_cm=10'];
  const client = await (await startDaemon(t, { server, args })).connect();
  // Seven samples at 48 kHz are 5 cm of sound's travel: 30 degrees toward in_2.
  const voice = twoMicrophones(65536)[0].map((sample, i) => (i & 8192 ? sample : 0.001 * sample));
  playLoop(t, server, [voice.map((_, i) => voice.at(i - 7)), voice]);
  await client.statusWhen(({ wiring }) => wiring.connected.in_2.length > 0);
  const [aimed] = await Promise.all([
    client.call('aim'),
    assert.rejects(client.call('aim'), /being aimed already/),
  ]);
  assert(Math.abs(aimed.steer_deg - 30) < 3, `${aimed.steer_deg}`);
});

test('the demo has scenes, and its gain is nil while it is bypassed', async (t) => {
  const daemon = await startDaemon(t, {
    server: await startJackd(t),
    args: ['--scene', 'loudspeaker'],
  });
  const client = await daemon.connect();
  const { scene } = await client.call('status');
  assert.deepEqual([scene.name, scene.choices.length], ['loudspeaker', 6]);
  await client.call('subscribe', { topics: ['meters'] });
  await client.notified(
    'meters',
    (meters) => meters.echo_removed_db > 10 && meters.weighted_gain_db > 6,
  );

  // Readings come thirty to a second of audio, or fewer on a busy machine.
  const gainAfter = async (/** @type {boolean} */ bypass) => {
    await client.call('set', { bypass });
    client.notifications.length = 0;
    await until(() => client.notifications.length >= 15, 'half a second');
    return client.notifications[14].params.weighted_gain_db;
  };
  assert.equal(await gainAfter(true), 0);
  assert((await gainAfter(false)) > 4);

  await client.call('scene', { name: 'cafe' });
  assert.equal((await client.call('status')).scene.name, 'cafe');
});

test("the demo's rival keeps quiet while the beam is aimed", async (t) => {
  const daemon = await startDaemon(t, { server: await startJackd(t), args: ['--demo'] });
  const client = await daemon.connect();
  const { steer_deg } = await client.call('aim');
  assert(Math.abs(steer_deg) < 10, `${steer_deg}`);
});
