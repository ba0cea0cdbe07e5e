// The loudspeakers' feed: its wiring, and their echo, live under jackd.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { startDaemon } from '../support/daemon.js';
import { startJackd } from '../support/jack.js';
import { until } from '../support/processes.js';
import { anySound, check, noiseSource, peak, playLoop, readWav, speech } from './rig.js';

const LENGTH = 1 << 17;

/** @param {number} seed Bursts of noise. */
function farEnd(seed) {
  const random = noiseSource(seed);
  let low = 0;
  return Float32Array.from(
    { length: LENGTH },
    (_, i) => (low = 0.7 * low + 0.1 * random()) * (i % 16384 < 13000 ? 1 : 0.1),
  );
}

/**
 * A loudspeaker straight ahead, 30 ms late, with one reflection for each microphone.
 * @param {Float32Array} played
 */
function room(played) {
  const hiss = noiseSource(9);
  return [310, 520].map((lag) =>
    played.map(
      (_, i) => 0.5 * played.at(i - 1440) + 0.1 * played.at(i - 1440 - lag) + 2e-4 * hiss(),
    ),
  );
}

/** @param {Float32Array} samples */
const levelDb = (samples) =>
  10 * Math.log10(samples.reduce((sum, x) => sum + x * x, 0) / samples.length);

/**
 * @param {import('node:test').TestContext} t
 * @param {string} name Clients of one name wait for each other, even across servers.
 * @param {Float32Array[]} channels Two microphones and the feed.
 */
async function setUp(t, name, channels) {
  const server = await startJackd(t, { sync: true });
  const args = ['--name', `for-${name}`, ...anySound, '--speakers', `${name}:capture_3`];
  args.push('--input', `${name}:capture_1,${name}:capture_2`);
  const daemon = await startDaemon(t, { server, args });
  playLoop(t, server, channels, name);
  const client = await daemon.connect();
  await client.call('subscribe', { topics: ['meters'] });
  return { daemon, client };
}

describe('the loudspeakers', { concurrency: 4 }, () => {
  test('their echo is cancelled, metered and recorded', async (t) => {
    const feed = farEnd(1);
    const microphones = room(feed);
    const { daemon, client } = await setUp(t, 'heard', [...microphones, feed]);
    const record = async () => {
      const { name } = await client.call('recordings.start', { seconds: 1 });
      const list = async () => (await client.call('recordings.list')).recordings;
      const entry = await until(
        async () => (await list()).find((it) => it.name === name && !it.active),
        'the end',
      );
      return { entry, path: join(daemon.stateDir, 'recordings', name) };
    };
    await client.notified('meters', (meters) => meters.echo_removed_db > 25);
    const { entry, path } = await record();
    const [first, , out, speaker1, speaker2] = readWav(path);
    t.diagnostic(`echo removed: ${(levelDb(first) - levelDb(out)).toFixed(1)} dB`);
    assert(levelDb(first) - levelDb(out) > 25);

    const start = microphones[0].findIndex((x, i) => x === first[0] && feed[i] === speaker1[0]);
    assert.equal(peak(speaker1.map((x, i) => x - feed[(start + i) % LENGTH])), 0);
    assert.equal(peak(speaker2), 0);
    assert(entry.speakers && readFileSync(path).includes('gjbeam recording, version 2'));
    assert(!check(await client.call('status'), 'no_echo'));

    // Without the feed, it is a talker in front.
    await client.call('wire', { speakers: [''] });
    await client.statusWhen(({ wiring }) => wiring.connected.speaker_1.length === 0);
    const plain = readWav((await record()).path);
    assert.equal(plain.length, 3);
    assert(levelDb(plain[0]) - levelDb(plain[2]) < 6);
  });

  test('a feed that is not heard is reported', async (t) => {
    const { client } = await setUp(t, 'unheard', [...room(farEnd(1)), farEnd(2)]);
    await client.statusWhen((status) => check(status, 'no_echo'));
    client.notifications.length = 0;
    await client.notified('meters', (meters) => meters.echo_removed_db === null);
  });

  test('a feed that stays silent, or has only the output, is reported', async (t) => {
    const server = await startJackd(t);
    const args = ['--speakers', 'system:capture_1', '--output', 'system:playback_1'];
    const client = await (await startDaemon(t, { server, args })).connect();
    await client.statusWhen((status) => check(status, 'speakers_silent'));
    await client.call('wire', { speakers: ['system:playback_1'] });
    const status = await client.statusWhen((status) => check(status, 'speakers_play_output'));
    assert.match(check(status, 'speakers_play_output').advice, /feedback=on/);
    assert(!check(status, 'speakers_silent'));
  });

  test('under feedback=on, OSC subscribers are told of a howl', async (t) => {
    const server = await startJackd(t, { sync: true });
    const args = ['--name', 'for-stage', '--input', 'stage:capture_1', '--set', 'feedback=on'];
    const daemon = await startDaemon(t, { server, args: [...args, '--set', 'gain_db=20'] });
    playLoop(t, server, await speech(t), 'stage');
    await server.wired({ in_1: ['stage:capture_1'] }, 'for-stage');
    const osc = await daemon.osc();
    osc.send('/gjbeam/subscribe');
    assert(!(await osc.received('/gjbeam/checks')).includes('howl'));
    await server.run('jack_connect', 'for-stage:out', 'for-stage:in_1');
    await until(async () => (await osc.received('/gjbeam/checks')).includes('howl'), 'the check');
  });

  test("a loudspeaker's own port stands for what feeds it, and is remembered", async (t) => {
    const server = await startJackd(t);
    const args = ['--speakers', 'system:playback_1,absent:out', '--output', 'system:playback_1'];
    const daemon = await startDaemon(t, { server, args });
    await daemon.stop();
    const client = await (await daemon.start([])).connect();
    const status = await client.statusWhen((status) => check(status, 'speakers_unconnected'));
    assert.deepEqual(status.wiring.speakers, ['system:playback_1', 'absent:out']);

    playLoop(t, server);
    await until(
      async () =>
        (await server.run('jack_connect', 'probe:capture_2', 'system:playback_1')).code === 0,
      'the player',
    );
    await server.wired({ speaker_1: ['probe:capture_2'], speaker_2: [] });
    await server.run('jack_disconnect', 'probe:capture_2', 'system:playback_1');
    await server.wired({ speaker_1: [] });
  });
});
