// The saved state, through kills, damage and disks that refuse it.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { chownSync, statSync, watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Daemon, startDaemon } from '../support/daemon.js';
import { startJackd } from '../support/jack.js';
import { built, defer, run, sleep, temporaryFolder, until } from '../support/processes.js';
import { FaultyDaemon, check, long, noiseSource, playLoop, probeInputs, saved } from './rig.js';
import { fillDisk, noMounts, reversedPair, smallDisk, twoMicrophones, writeWav } from './rig.js';

const parts = ['settings', 'wiring', 'presets', 'calibration'];

test('tuning and presets outlive a kill; --preset and then --set go on top', async (t) => {
  const daemon = await startDaemon(t);
  let client = await daemon.connect();
  await client.call('set', { postfilter_db: 3, steer_deg: 10, 'fir.taps': 24 });
  await client.call('presets.save', { name: '../Küche <b>' });
  const last = await client.call('set', { postfilter_db: 7, lambda: 0.99987, gain_db: -2 });
  await until(() => saved(daemon, 'settings')?.gain_db === -2, 'the save');

  client = await (await daemon.restart('SIGKILL')).connect();
  assert.deepEqual(await client.call('get'), last);
  await daemon.stop();
  await daemon.start(['--set', 'steer_deg=20', '--preset', '../küche <b>']);
  client = await daemon.connect();
  const { postfilter_db, steer_deg, gain_db, taps } = await client.call('set', { filter: 'fir' });
  assert.deepEqual([postfilter_db, steer_deg, gain_db, taps], [3, 20, -2, 24]);
  for (const name of ['token', 'settings.json', 'presets.json'])
    assert.equal(statSync(join(daemon.stateDir, name)).mode & 0o777, 0o600);
  assert(!daemon.child.log.includes(daemon.token));
});

test('a flood of changes takes few writes, and no change takes none', async (t) => {
  const daemon = await startDaemon(t);
  const client = await daemon.connect();
  let writes = 0;
  const watcher = watch(daemon.stateDir, (_, name) => (writes += name === 'settings.json'));
  defer(t, () => watcher.close());
  const startMs = Date.now();
  for (let i = 1; i <= 500; i++) await client.call('set', { gain_db: -i / 100 });
  await until(() => saved(daemon, 'settings')?.gain_db === -5 && writes > 0, 'the save');
  assert(writes <= 1 + (Date.now() - startMs) / 1000, `${writes} writes`);

  const inode = () => statSync(join(daemon.stateDir, 'settings.json')).ino;
  const before = inode();
  await client.call('set', { gain_db: -5 });
  await daemon.restart();
  await daemon.stop();
  assert.equal(inode(), before);
});

test('kills during saves leave the old state or the new one', { concurrency: 4 }, async (t) => {
  let midSave = 0;
  const lane = async (
    /** @type {import('node:test').TestContext} */ t,
    /** @type {number} */ seed,
  ) => {
    const random = noiseSource(seed);
    const daemon = new FaultyDaemon(t);
    daemon.fault('slow-disk', true);
    let allowed = { gain: [0], outputs: [undefined] };
    for (let kills = 0; ; kills++) {
      const client = await (await daemon.start()).connect();
      const [values, status] = [await client.call('get'), await client.call('status')];
      assert(!check(status, 'state_set_aside'), daemon.child.log);
      assert(
        allowed.gain.includes(values.gain_db) && values.steer_deg === Math.abs(values.gain_db),
      );
      assert(allowed.outputs.includes(status.wiring.outputs[0]));
      if (kills === (long ? 50 : 3)) return;

      const next = (kills + 1) / 4;
      const drafts = parts.map((part) => join(daemon.stateDir, `${part}.json.new`));
      drafts.forEach((draft) => rmSync(draft, { force: true }));
      await client.call('set', { gain_db: -next, steer_deg: next });
      await client.call('wire', { outputs: [`sink:${next}`] });
      const watcher = watch(daemon.stateDir);
      await once(watcher, 'change');
      watcher.close();
      client.call('presets.save', { name: 'mine' }).catch(() => {});
      await sleep(Math.abs(40 * random()));
      await daemon.stop('SIGKILL');
      midSave += drafts.some(existsSync);
      allowed = {
        gain: [values.gain_db, -next],
        outputs: [status.wiring.outputs[0], `sink:${next}`],
      };
    }
  };
  await Promise.all([1, 2, 3, 4].map((seed) => t.test(`lane ${seed}`, (t) => lane(t, seed))));
  t.diagnostic(`${midSave} of ${long ? 200 : 12} kills found a file half written`);
});

test('damaged and newer files are set aside and reported, never overwritten', async (t) => {
  const daemon = new Daemon(t);
  const path = (/** @type {string} */ name) => join(daemon.stateDir, name);
  const files = {
    'settings.json.damaged-2': '{"version": 1, "settings": {"gain_db": -3, "mu"',
    'wiring.json.newer-1': '{"version": 3, "cables": []}',
    'presets.json.damaged-1': '{"version": 1, "presets": {"mine": {"steer_deg": 500}}}',
    'calibration.json.damaged-1': '',
    'token.damaged-1': 'short',
  };
  for (const [name, text] of Object.entries(files))
    writeFileSync(path(name.replace(/\.\w+-\d$/, '')), text);
  writeFileSync(path('settings.json.damaged-1'), (files['settings.json.damaged-1'] = 'earlier'));

  const client = await (await daemon.start()).connect();
  const { text } = check(await client.call('status'), 'state_set_aside');
  for (const part of parts)
    assert.match(text, new RegExp(`${part}.json is (damaged|from a newer)`));
  await client.call('set', { gain_db: -1 });
  await client.call('presets.save', { name: 'new' });
  await daemon.stop();
  for (const [name, text] of Object.entries(files))
    assert.equal(readFileSync(path(name), 'utf8'), text);
  assert.equal(saved(daemon, 'settings').gain_db, -1);
});

test(
  'what root writes into the folder belongs to its owner',
  { skip: process.getuid() !== 0 },
  async (t) => {
    const daemon = await startDaemon(t);
    await daemon.stop();
    chownSync(daemon.stateDir, 1234, 1234);
    assert.equal((await daemon.gjbeam('pair', '--revoke')).code, 0);
    assert.equal(statSync(join(daemon.stateDir, 'token')).uid, 1234);
  },
);

test('two daemons cannot share a state folder', async (t) => {
  const first = await startDaemon(t);
  await assert.rejects(startDaemon(t, { stateDir: first.stateDir }), /another gjbeamd is using/);
  assert.equal((await first.gjbeam('status')).code, 0);
});

test('the calibration is saved as it is learned, and the demo leaves all alone', async (t) => {
  const server = await startJackd(t);
  const daemon = await startDaemon(t, { server, args: [...probeInputs, '--set', 'gain_db=-4'] });
  const player = playLoop(t, server, reversedPair());
  await until(() => saved(daemon, 'calibration')?.reversed, 'the reversal to be saved');
  await player.stop();
  await daemon.stop('SIGKILL');
  const before = parts.map((part) => saved(daemon, part));

  const demo = await (await daemon.start(['--demo', '--output', 'system:playback_1'])).connect();
  assert.equal((await demo.call('get')).gain_db, 0);
  await demo.call('set', { gain_db: -9 });
  await demo.call('reset');
  await daemon.stop();
  assert.deepEqual(
    parts.map((part) => saved(daemon, part)),
    before,
  );

  const client = await (await daemon.start(['--input', 'auto'])).connect();
  await client.statusWhen((status) => check(status, 'reversed'));
});

test('an established talker is kept for its inputs, and forgotten on others', async (t) => {
  const server = await startJackd(t);
  const daemon = new Daemon(t, { server, args: ['--input', 'system:capture_1,system:capture_2'] });
  const established = () => saved(daemon, 'calibration').talker_established;
  const startEstablished = async () => {
    const leak = new Array(64).fill(0);
    const inputs = ['system:capture_1', 'system:capture_2'];
    const calibration = { reversed: true, spacing_cm: 10, leak_re: leak, leak_im: leak, inputs };
    writeFileSync(
      join(daemon.stateDir, 'calibration.json'),
      JSON.stringify({ version: 1, calibration: { ...calibration, talker_established: true } }),
    );
    const client = await (await daemon.start()).connect();
    await client.call('subscribe', { topics: ['meters'] });
    await client.notified('meters');
    return client;
  };
  await startEstablished();
  await daemon.stop();
  assert(established());

  for (const [method, params] of [
    ['reset'],
    ['wire', { inputs: ['system:capture_2', 'system:capture_1'] }],
  ]) {
    await (await startEstablished()).call(`${method}`, params);
    await until(() => !established(), `${method} to be saved`);
    await daemon.stop();
    assert(!established());
    if (method === 'wire') assert(saved(daemon, 'calibration').reversed);
  }
});

test('a trained set is found by name; once it is gone the default filter stands in', async (t) => {
  const daemon = await startDaemon(t);
  let client = await daemon.connect();
  const scene = writeWav(join(temporaryFolder(t), 'scene.wav'), twoMicrophones(48000));
  const file = join(daemon.stateDir, 'weights', 'room.json');
  const trained = await run(built('gjbeam'), [
    'train',
    scene,
    file,
    '--set',
    'filter=fir',
    '--set',
    'taps=11',
  ]);
  assert.equal(trained.code, 0, trained.stderr);
  await client.call('set', { filter: 'fir' });
  await until(async () => {
    const { parameters } = await client.call('describe');
    return parameters.find(({ name }) => name === 'weights').choices.includes('room');
  }, 'the set to be offered');
  await assert.rejects(client.call('set', { weights: '../settings' }));
  await assert.rejects(client.call('set', { weights: 'hall' }), /no trained set called 'hall'/);
  await client.call('set', { weights: 'room' });
  assert.equal((await client.call('get')).taps, 11);

  rmSync(file);
  client = await (await daemon.restart()).connect();
  assert.match(check(await client.call('status'), 'filter_replaced').text, /'room'/);
  assert.equal((await client.call('set', { mute: true })).weights, 'room');
  await client.call('set', { weights: '' });
  assert(!check(await client.call('status'), 'filter_replaced'));
});

test('a disk that hangs delays no call', async (t) => {
  const daemon = await new FaultyDaemon(t).start();
  const client = await daemon.connect();
  daemon.fault('hang-in-disk', true);
  const saving = client.call('presets.save', { name: 'slow' });
  await until(() => existsSync(join(daemon.stateDir, 'presets.json.new')), 'the write');
  assert.equal((await (await daemon.connect()).call('set', { filter: 'fir' })).filter, 'fir');
  await saving;
  await client.call('presets.save', { name: 'later' });
  daemon.fault('hang-in-disk', false);
  await until(() => saved(daemon, 'presets')?.later, 'the late save');
});

test('a full or read-only disk costs no audio and no state', { skip: noMounts }, async (t) => {
  const { folder: stateDir, remount } = await smallDisk(t);
  const server = await startJackd(t);
  playLoop(t, server);
  const daemon = await startDaemon(t, { server, stateDir, args: probeInputs });

  let gain_db = 0;
  for (const [cause, spoil, mend] of [
    [/No space/, () => fillDisk(stateDir), () => rmSync(join(stateDir, 'filler'))],
    [/Read-only/, () => remount('ro'), () => remount('rw')],
  ]) {
    await (await daemon.connect()).call('set', { gain_db: --gain_db });
    await daemon.stop();
    await spoil();
    const client = await (await daemon.start()).connect();
    assert.equal((await client.call('get')).gain_db, gain_db);
    await client.call('set', { gain_db: gain_db - 1 });
    await client.statusWhen((status) => cause.test(check(status, 'not_saved')?.text));
    await assert.rejects(client.call('presets.save', { name: 'lost' }), cause);
    await assert.rejects(client.call('revoke'), cause);
    await assert.rejects(client.call('recordings.start'), { code: -32002 });
    assert((await client.call('presets.list')).presets.every(({ builtin }) => builtin));
    await client.call('subscribe');
    await client.notified('meters', (meters) => meters.output_db > -50);
    assert.equal(saved(daemon, 'settings').gain_db, gain_db--);

    await mend();
    await until(() => saved(daemon, 'settings').gain_db === gain_db, 'the late save');
    await client.statusWhen((status) => !check(status, 'not_saved'));
    assert.deepEqual(readdirSync(join(stateDir, 'recordings')), []);
  }
});
