// The microphone for calls, under WirePlumber and the Pulse layer.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { startDaemon } from '../support/daemon.js';
import { noDesktop, startDesktop } from '../support/desktop.js';
import { PipeWire, startJackd } from '../support/jack.js';
import { temporaryFolder, until } from '../support/processes.js';
import { anySound, check, peak, playLoop, probeInputs, saved, writeWav } from './rig.js';
import { speech, twoMicrophones } from './rig.js';

/** @typedef {import('../support/desktop.js').Desktop} Desktop */
/** @typedef {import('node:test').TestContext} TestContext */

/**
 * Records as a calling program does. `hears` waits for a tenth of a second whose peak fits.
 * @param {TestContext} t
 * @param {Desktop} desktop
 * @param {string} source
 */
function call(t, desktop, source) {
  const file = join(temporaryFolder(t), 'call.raw');
  const format = ['--format=float32le', '--channels=1', '--rate=48000', '--latency-msec=50'];
  const child = desktop.client(t, 'parec', '-d', source, '--raw', ...format, file);
  const size = () => (existsSync(file) ? statSync(file).size & ~3 : 0);
  const peakSince = (/** @type {number} */ start, end = size()) =>
    peak(new Float32Array(Uint8Array.from(readFileSync(file).subarray(start, end)).buffer));
  const hears = (/** @type {(peak: number) => boolean} */ fits) => {
    const start = size();
    return until(() => {
      const end = size();
      return end >= start + 19200 && fits(peakSince(end - 19200, end));
    }, `${fits}`);
  };
  return { hears, hangUp: () => child.stop(), mark: size, peakSince };
}

/**
 * @param {TestContext} t
 * @param {Desktop} desktop
 * @param {string} source
 */
async function assertDesktopMutes(t, desktop, source) {
  const { hears } = call(t, desktop, source);
  await hears((level) => level > 0.05);
  await desktop.pactl('set-source-mute', source, '1');
  await hears((level) => level === 0);
  await desktop.pactl('set-source-mute', source, '0');
  await hears((level) => level > 0.05);
}

/** @param {Desktop} desktop */
const hasVoice = async (desktop) =>
  /\tgjbeam-voice\t/.test(await desktop.pactl('list', 'short', 'sources'));

describe('on a desktop', { skip: noDesktop, concurrency: 3 }, () => {
  test('one option gives a microphone that the desktop can mute', async (t) => {
    const desktop = await startDesktop(t);
    playLoop(t, desktop);
    // With no pw-jack in front, as on a system whose JACK library is jackd's.
    const server = { env: { ...desktop.env, JACK_DEFAULT_SERVER: 'absent' }, prefix: [] };
    const daemon = await startDaemon(t, { server, args: ['--microphone', ...anySound] });
    await until(() => hasVoice(desktop), 'the source');
    await assertDesktopMutes(t, desktop, 'gjbeam-voice');

    const client = await daemon.connect();
    const status = await client.statusWhen(({ microphone }) => microphone.in_use);
    assert(!check(status, 'output_unconnected'));
    assert(!JSON.stringify([status.ports, status.wiring]).includes('gjbeam-voice'));
    const loop = { inputs: ['gjbeam-voice:capture_MONO', ''] };
    await assert.rejects(client.call('wire', loop), /own ports/);

    // Ports that are replaced at once make PipeWire 0.3.65 report the server's death.
    const serial = (await desktop.node('gjbeam-voice')).props['object.serial'];
    const fleeting = `{ factory.name = support.null-audio-sink media.class = Audio/Sink
      object.linger = true adapter.auto-port-config = { mode = dsp position = preserve } }`;
    for (let i = 0; i < 5; i++) await desktop.run('pw-cli', 'create-node', 'adapter', fleeting);
    await client.statusWhen(({ ports }) => ports.sinks.length >= 10);
    assert.equal((await desktop.node('gjbeam-voice')).props['object.serial'], serial);
  });

  test('one mono microphone is heard under the defaults, with no error', async (t) => {
    const desktop = await startDesktop(t);
    await desktop.source(t, { 'node.name': 'mono', 'device.bus': 'usb' }, 'MONO');
    playLoop(t, desktop, await speech(t));
    await until(async () => {
      const link = await desktop.run('pw-link', 'probe:capture_1', 'mono-room:input_MONO');
      return link.code === 0;
    }, 'sound in the room');
    const daemon = await startDaemon(t, { server: desktop, args: ['--microphone'] });
    await desktop.wired({ in_1: ['mono:capture_MONO'], out: ['gjbeam-voice:input_MONO'] });
    await until(() => hasVoice(desktop), 'the source');
    const { hears } = call(t, desktop, 'gjbeam-voice');
    // For longer than it takes to call an input silent.
    for (let tenth = 0; tenth < 35; tenth++) await hears(() => true);
    await hears((level) => level > 0.05);
    const { code, stdout } = await daemon.gjbeam('status', '--check');
    assert.equal(code, 0, stdout);
    assert.match(stdout, /^Inputs +mono:capture_MONO \(automatic\)$/m);
  });

  test('it is switched while the daemon runs, and is remembered', async (t) => {
    const desktop = await startDesktop(t);
    playLoop(t, desktop);
    const daemon = await startDaemon(t, { server: desktop, args: anySound });
    assert(!(await hasVoice(desktop)));
    assert.equal((await daemon.gjbeam('wire', '--microphone', 'on')).code, 0);
    await until(() => hasVoice(desktop), 'the source');
    const { hears, hangUp } = call(t, desktop, 'gjbeam-voice');
    await hears((level) => level > 0.05);
    await hangUp();

    await daemon.restart();
    await desktop.wired({ out: ['gjbeam-voice:input_MONO'] });
    await (await daemon.connect()).call('wire', { microphone: false });
    await until(async () => !(await hasVoice(desktop)), 'the source to go');
    await desktop.wired({ in_1: ['probe:capture_1'], out: [] });

    await daemon.gjbeam('wire', '--microphone', 'on');
    await until(() => hasVoice(desktop), 'the source to come back');
    await daemon.stop();
    await daemon.start(['--microphone=no']);
    await until(async () => !(await hasVoice(desktop)), 'the option to take it away');
  });

  test('a muted call stays on it, and silent, whatever becomes of the daemon', async (t) => {
    const desktop = await startDesktop(t);
    await desktop.source(t, { 'node.name': 'real' });
    playLoop(t, desktop);
    await until(async () => {
      const link = await desktop.run('pw-link', 'probe:capture_1', 'real-room:input_FL');
      return link.code === 0;
    }, 'sound in the room');
    const args = ['--microphone', ...probeInputs];
    const daemon = await startDaemon(t, { server: desktop, args });
    await until(() => hasVoice(desktop), 'the source');
    const { hears, mark, peakSince } = call(t, desktop, 'gjbeam-voice');
    const mutes = {
      SIGKILL: (on) => desktop.pactl('set-source-mute', 'gjbeam-voice', on),
      SIGTERM: (on) => daemon.gjbeam('set', `mute=${on}`),
    };
    for (const [signal, mute] of Object.entries(mutes)) {
      await hears((level) => level > 0.05);
      await mute('1');
      await hears((level) => level === 0);
      const start = mark();
      await daemon.stop(/** @type {NodeJS.Signals} */ (signal));
      for (let i = 0; i < 3; i++) await hears(() => true);
      await daemon.start();
      await desktop.wired({ out: ['gjbeam-voice:input_MONO'] });
      await hears(() => true);
      assert.equal(peakSince(start), 0, signal);
      await mute('0');
    }
    await hears((level) => level > 0.05);
    await daemon.stop();
    await hears((level) => level === 0);
  });

  test('each daemon has its own remembered mute', async (t) => {
    const desktop = await startDesktop(t);
    const start = (/** @type {string} */ name) =>
      startDaemon(t, { server: desktop, args: ['--microphone', '--name', name] });
    const muted = async (/** @type {string} */ name) =>
      (await desktop.run('pactl', 'get-source-mute', `${name}-voice`)).stdout.match(/yes|no/)?.[0];
    const [first] = await Promise.all([start('gjbeam'), start('other')]);
    await until(async () => (await muted('gjbeam')) && muted('other'), 'both sources');
    await desktop.pactl('set-source-mute', 'gjbeam-voice', '1');
    for (const on of ['1', '0']) await desktop.pactl('set-source-mute', 'other-voice', on);
    await first.gjbeam('wire', '--microphone', 'off');
    await until(async () => !(await hasVoice(desktop)), 'the source to go');
    await first.gjbeam('wire', '--microphone', 'on');
    await until(async () => (await muted('gjbeam')) === 'yes', 'the mute to come back');
    assert.equal(await muted('other'), 'no');
  });

  test('the real microphones run only while somebody listens', async (t) => {
    const desktop = await startDesktop(t);
    await desktop.source(t, { 'node.name': 'real' });
    await desktop.sink('desk');
    await desktop.sink('hall');
    await desktop.pactl('set-default-sink', 'desk');
    const daemon = await startDaemon(t, { server: desktop, args: ['--microphone'] });
    const client = await daemon.connect();
    const feed = (/** @type {string} */ sink) => ({
      speaker_1: [`${sink}:monitor_FL`],
      speaker_2: [`${sink}:monitor_FR`],
    });
    const runs = (/** @type {boolean} */ expected) =>
      until(
        async () => ((await desktop.node('real')).state === 'running') === expected,
        `the microphones to ${expected ? 'run' : 'rest'}`,
      );
    await desktop.wired({ in_1: ['real:capture_FL'], ...feed('desk') });
    await until(async () => (await desktop.node('real')).state === 'suspended', 'suspension');

    await client.call('subscribe', { topics: ['meters'] });
    await client.notified('meters');
    await runs(true);
    // It asks for a short quantum, and stands in nobody's way.
    await client.statusWhen(({ jack }) => jack.period === 256);
    assert.equal(`${(await desktop.node('gjbeam')).props['node.lock-quantum']}`, 'false');
    await client.call('subscribe', { topics: [] });
    await runs(false);
    await until(async () => (await desktop.node('real')).state === 'suspended', 'suspension');
    const status = await client.call('status');
    assert(status.jack.resting);
    assert.deepEqual(status.checks, []);

    await client.call('recordings.start', { seconds: 0.2 });
    await until(async () => !(await client.call('status')).recording, 'the recording to end');
    await client.call('wire', { outputs: ['hall:playback_FL'] });
    await client.statusWhen(({ jack }) => !jack.resting);
    await runs(true);
    await client.call('wire', { outputs: [] });
    await runs(false);

    // Music is no listener, though it reaches the daemon through the feed.
    const music = writeWav(join(temporaryFolder(t), 'music.wav'), twoMicrophones(48000 * 20));
    desktop.client(t, 'paplay', music);
    await desktop.wired({ speaker_1: [] });
    await runs(false);
    call(t, desktop, 'gjbeam-voice');
    await runs(true);
    await desktop.wired(feed('desk'));
    await desktop.pactl('set-default-sink', 'hall');
    await desktop.wired(feed('hall'));
    assert.doesNotMatch(daemon.child.log, /No JACK server|no audio/);
  });

  test('it needs no session manager, and comes back when it is destroyed', async (t) => {
    const server = await (await PipeWire.create(t)).start();
    await startDaemon(t, { server, args: ['--microphone'] });
    for (let round = 0; round < 2; round++) {
      await server.wired({ out: ['gjbeam-voice:input_MONO'] });
      assert.match((await server.run('pw-link', '-o')).stdout, /gjbeam-voice:capture_MONO/);
      assert.equal((await server.run('pw-cli', 'destroy', 'gjbeam-voice')).code, 0);
    }
  });

  test("the desktop's mute also silences a virtual source that was made without it", async (t) => {
    const recipe = `context.objects = [ { factory = adapter args = {
      factory.name = support.null-audio-sink node.name = gjbeam-mic node.description = gjbeam-mic
      media.class = Audio/Source/Virtual audio.position = [ MONO ]
      adapter.auto-port-config = { mode = dsp monitor = true position = preserve } } } ]`;
    const desktop = await startDesktop(t, (it) => it.configure('pipewire', 'mic', recipe));
    playLoop(t, desktop);
    const args = [...probeInputs, '--output', 'gjbeam-mic:input_MONO'];
    await startDaemon(t, { server: desktop, args });
    await assertDesktopMutes(t, desktop, 'gjbeam-mic');
  });
});

test('under jackd the daemon says why there is no microphone', async (t) => {
  const daemon = await startDaemon(t, { server: await startJackd(t), args: ['--microphone'] });
  await daemon.child.logged(/no microphone for calls: only PipeWire/);
  assert.equal((await daemon.gjbeam('status', '--check')).code, 1);
  assert.equal((await daemon.gjbeam('wire', '--microphone', 'off')).code, 0);
  const { code, stderr } = await daemon.gjbeam('wire', '--microphone', 'on');
  assert.deepEqual([code, /only PipeWire/.test(stderr)], [1, true]);
  await daemon.stop();
  assert.equal(saved(daemon, 'wiring').microphone, false);
});
