// Recordings: what they hold, their caps, and what a crash leaves.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startDaemon } from '../support/daemon.js';
import { startJackd } from '../support/jack.js';
import { built, run, sleep, temporaryFolder, until } from '../support/processes.js';
import { check, peak, playLoop, probeInputs, readWav, twoMicrophones } from './rig.js';

const microphones = twoMicrophones(65536);

/** @param {import('node:test').TestContext} t */
async function setUp(t, sync = false) {
  const server = await startJackd(t, { sync });
  const daemon = await startDaemon(t, { server, args: probeInputs });
  playLoop(t, server, microphones);
  const client = await daemon.connect();
  await client.call('subscribe', { topics: ['meters'] });
  await client.notified('meters', (meters) => meters.input_db.every((level) => level > -40));
  const path = (/** @type {string} */ name) => join(daemon.stateDir, 'recordings', name);
  return { server, daemon, client, path };
}

test('a recording holds both inputs without a gap, and the output', async (t) => {
  const { client, path } = await setUp(t, true);
  const { name } = await client.call('recordings.start', { seconds: 1.25 });
  await assert.rejects(client.call('recordings.start'), /running already/);
  await assert.rejects(client.call('recordings.delete', { name }), /still running/);
  const list = async () => (await client.call('recordings.list')).recordings;
  await until(async () => !(await list())[0].active, 'the end');
  const bytes = statSync(path(name)).size;
  assert.deepEqual(await list(), [{ name, seconds: 1.25, bytes, active: false }]);

  const [first, second, out] = readWav(path(name));
  const start = microphones[0].findIndex(
    (x, i) => x === first[0] && microphones[1][i] === second[0],
  );
  for (const [c, channel] of [first, second].entries())
    assert.equal(peak(channel.map((x, i) => x - microphones[c][(start + i) % 65536])), 0);
  assert(peak(out) > 0.05);
  assert(readFileSync(path(name)).includes('gjbeam recording, version 1'));

  await assert.rejects(client.call('recordings.delete', { name: '../token' }));
  await client.call('recordings.delete', { name });
  assert(!existsSync(path(name)));
});

test('a recording cut off by a kill still opens', async (t) => {
  const { daemon, client, path } = await setUp(t);
  const { name } = await client.call('recordings.start');
  await until(() => statSync(path(name)).size > 48000 * 12, 'a second on disk');
  await daemon.restart('SIGKILL');

  const [entry] = (await (await daemon.connect()).call('recordings.list')).recordings;
  assert(entry.seconds >= 0.5 && !entry.active);
  assert.match(entry.cut_short, /^It ended early: the daemon was killed.*\.$/);
  const out = join(temporaryFolder(t), 'out.wav');
  const tool = await run(built('gjbeam'), ['process', '--channels', '1,2', path(name), out]);
  assert.equal(tool.code, 0, tool.stderr);
  // The tool also takes what was written after the header last was.
  assert(readWav(out)[0].length >= readWav(path(name))[0].length);
});

test('a stall of the daemon is owned up to, and so is a restart', async (t) => {
  const { daemon, client } = await setUp(t);
  const recorded = (/** @type {number} */ seconds) =>
    client.statusWhen(({ recording }) => recording.seconds > seconds);
  const stalled = await client.call('recordings.start');
  await recorded(0);
  daemon.child.process.kill('SIGSTOP');
  await sleep(2000);
  daemon.child.process.kill('SIGCONT');
  await recorded((await client.call('status')).recording.seconds + 0.1);
  const { cut_short } = await client.call('recordings.stop');
  assert(Number(/lacks ([\d.]+) s of audio/.exec(cut_short)[1]) > 1.9, cut_short);
  assert(check(await client.call('status'), 'recording_ended').text.includes(cut_short));

  const stopped = await client.call('recordings.start');
  const { recordings } = await (await (await daemon.restart()).connect()).call('recordings.list');
  assert.deepEqual(
    recordings.map(({ name }) => name),
    [stopped.name, stalled.name],
  );
  assert.match(recordings[0].cut_short, /the daemon was stopped/);
  assert((await daemon.gjbeam('record')).stdout.includes(cut_short));
});

test('recordings end at the cap on disk use, and with the server', async (t) => {
  const { server, client, path } = await setUp(t);
  const list = () => client.call('recordings.list');
  const { max_bytes, max_seconds } = await list();
  await assert.rejects(client.call('recordings.start', { seconds: max_seconds + 1 }), /600/);
  writeFileSync(path('sparse.wav'), '');
  truncateSync(path('sparse.wav'), max_bytes - 600_000);
  await until(async () => (await list()).used_bytes > 0, 'the file to be noticed');
  await client.call('recordings.start');
  await until(async () => (await list()).recordings.every(({ active }) => !active), 'the cap');
  const { used_bytes, recordings } = await list();
  assert.match(recordings.at(-1).cut_short, /cap of 1000 MB/);
  assert(used_bytes <= max_bytes && used_bytes > max_bytes - 1000);
  await assert.rejects(client.call('recordings.start'), /delete some/);

  await client.call('recordings.delete', { name: 'sparse.wav' });
  await client.call('recordings.start');
  await server.stop();
  const status = await client.statusWhen((status) => check(status, 'recording_ended'));
  assert.equal(status.recording, null);
  assert.match((await list()).recordings[0].cut_short, /JACK server went away/);
});
