// Each state-RELEASE is a state folder as that release wrote it, less the token. It must open whole.
import assert from 'node:assert/strict';
import { chmodSync, cpSync, existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { Daemon } from '../support/daemon.js';
import { Jackd } from '../support/jack.js';
import { built, run, temporaryFolder, until } from '../support/processes.js';
import { check, playLoop, readWav, saved } from './rig.js';

/**
 * A daemon, not yet started, on a copy of a release's folder, with the configuration that it had.
 * @param {import('node:test').TestContext} t
 * @param {string} release
 */
async function upgradeFrom(t, release) {
  const released = fileURLToPath(new URL(`state-${release}`, import.meta.url));
  const server = await Jackd.create(t);
  const daemon = new Daemon(t, { server });
  cpSync(released, daemon.stateDir, { recursive: true });
  for (const folder of ['.', 'weights', 'recordings'])
    chmodSync(join(daemon.stateDir, folder), 0o700);
  const config = join(daemon.stateDir, 'box.conf');
  writeFileSync(config, 'output = system:playback_1\n');
  daemon.args = ['--config', config];
  const stored = (/** @type {string} */ part) =>
    JSON.parse(readFileSync(join(released, `${part}.json`), 'utf8'))[part];
  const [recording] = readdirSync(join(released, 'recordings'));
  return { server, daemon, released, stored, recording };
}

/** @param {Daemon} daemon */
const setAside = (daemon) =>
  readdirSync(daemon.stateDir).filter((name) => /damaged|newer/.test(name));

/** @param {Record<string, unknown>} actual @param {Record<string, unknown>} expected */
function assertHolds(actual, expected) {
  for (const [name, value] of Object.entries(expected)) assert.deepEqual(actual[name], value, name);
}

test('all that release 0.1.0 stored opens whole', async (t) => {
  const { server, daemon, released, stored, recording } = await upgradeFrom(t, '0.1.0');
  const client = await (await daemon.start()).connect();
  const status = await client.call('status');
  assert.deepEqual(
    status.checks.map(({ id }) => id),
    ['no_jack'],
  );

  // The settings, with the trained set that they name.
  const names = Object.keys(stored('settings'));
  assert.deepEqual(await client.call('get', { names }), stored('settings'));
  assertHolds(await client.call('get'), { weights: 'room', taps: 11, mute: false });

  // The pick on the page came after the configuration's, and still holds.
  const { inputs, outputs } = stored('wiring');
  assertHolds(status.wiring, { inputs, outputs, speakers: [], automatic: false });

  const { recordings } = await client.call('recordings.list');
  assert.deepEqual(recordings, [{ name: recording, seconds: 0.01, bytes: 5882, active: false }]);
  const out = join(temporaryFolder(t), 'out.wav');
  const tool = await run(built('gjbeam'), [
    'process',
    '--channels',
    '1,2',
    join(released, 'recordings', recording),
    out,
  ]);
  assert.equal(tool.code, 0, tool.stderr);
  assert.equal(readWav(out)[0].length, 480);

  // The calibration has been through the engine, which has heard nothing that could change it.
  await server.start();
  const silence = new Float32Array(1024);
  playLoop(t, server, [silence, silence]);
  await server.wired({ in_1: [inputs[0]], in_2: [inputs[1]], out: outputs });
  await client.call('subscribe', { topics: ['meters'] });
  await client.notified('meters');
  assert(!check(await client.call('status'), 'filter_replaced'));
  await daemon.stop();

  const [before, after] = [stored('calibration'), saved(daemon, 'calibration')];
  assertHolds(after, { reversed: true, spacing_cm: before.spacing_cm });
  // The engine keeps the leak at fewer frequencies, up to 7 kHz. 0.03 is 0.5 dB of mismatch.
  for (const part of ['leak_re', 'leak_im']) {
    const errors = before[part].slice(0, 56).map((value, i) => after[part][i] - value);
    const error = Math.hypot(...errors) / Math.sqrt(errors.length);
    t.diagnostic(`${part} has moved by ${error.toFixed(3)}`);
    assert(error < 0.03, `${before[part]} became ${after[part]}`);
  }

  const preset = stored('presets')['Küche'];
  const again = await (await daemon.start()).connect();
  await again.call('presets.load', { name: 'Küche' });
  assert.deepEqual(await again.call('get', { names: Object.keys(preset) }), preset);
  assert.deepEqual(setAside(daemon), []);
});

test('all that release 0.2.0 stored opens whole, also once it is saved anew', async (t) => {
  const { server, daemon, stored, recording } = await upgradeFrom(t, '0.2.0');
  const { chosen, outputs, speakers } = stored('wiring');
  const silence = new Float32Array(1024);
  await server.start();
  // Of two equal devices it is the second, so only the stored choice leads to it.
  for (const name of ['USB other', 'USB card']) {
    playLoop(t, server, [silence, silence], name);
    await until(async () => (await server.run('jack_lsp')).stdout.includes(`${name}:capture_2`), name);
  }
  for (let start = 0; start < 2; start++) {
    const client = await (await daemon.start()).connect();
    const names = Object.keys(stored('settings'));
    assert.deepEqual(await client.call('get', { names }), stored('settings'));
    await server.wired({ in_1: [chosen[0]], in_2: [chosen[1]], out: outputs, speaker_1: speakers });
    assert((await client.call('status')).microphone.on);
    const { recordings } = await client.call('recordings.list');
    assertHolds(recordings[0], { name: recording, seconds: 0.01, speakers: true });
    await client.call('subscribe', { topics: ['meters'] });
    await client.notified('meters');

    // The user's `podcast` is older than the built-in one.
    for (const [name, preset] of start ? Object.entries(stored('presets')) : []) {
      await client.call('presets.load', { name });
      assert.deepEqual(await client.call('get', { names: Object.keys(preset) }), preset, name);
    }
    await daemon.stop();
    const { reversed, talker_established, spacing_cm, inputs } = stored('calibration');
    assertHolds(saved(daemon, 'calibration'), { reversed, talker_established, spacing_cm, inputs });
    assert(existsSync(join(daemon.stateDir, 'muted')));
    assert.deepEqual(setAside(daemon), []);
  }
});
