// state-0.1.0 is a state folder as release 0.1.0 wrote it, less the token. It must open whole.
import assert from 'node:assert/strict';
import { chmodSync, cpSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { Daemon } from '../support/daemon.js';
import { Jackd } from '../support/jack.js';
import { built, run, temporaryFolder } from '../support/processes.js';
import { check, playLoop, readWav, saved } from './rig.js';

const released = fileURLToPath(new URL('state-0.1.0', import.meta.url));
const [recording] = readdirSync(join(released, 'recordings'));

/** @param {string} part */
const stored = (part) => JSON.parse(readFileSync(join(released, `${part}.json`), 'utf8'))[part];

/** @param {Record<string, unknown>} actual @param {Record<string, unknown>} expected */
function assertHolds(actual, expected) {
  for (const [name, value] of Object.entries(expected)) assert.deepEqual(actual[name], value, name);
}

test('all that release 0.1.0 stored opens whole', async (t) => {
  const server = await Jackd.create(t);
  const daemon = new Daemon(t, { server });
  cpSync(released, daemon.stateDir, { recursive: true });
  for (const folder of ['.', 'weights', 'recordings'])
    chmodSync(join(daemon.stateDir, folder), 0o700);
  const config = join(daemon.stateDir, 'box.conf');
  writeFileSync(config, 'output = system:playback_1\n');
  const client = await (await daemon.start(['--config', config])).connect();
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
  assert.deepEqual(
    readdirSync(daemon.stateDir).filter((name) => /damaged|newer/.test(name)),
    [],
  );
});
