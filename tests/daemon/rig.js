// What the daemon's tests share: test signals, the probe, and the daemon with faults.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Daemon } from '../support/daemon.js';
import { Child, built, defer, run, temporaryFolder } from '../support/processes.js';

/** @typedef {import('../support/processes.js').Scope} Scope */

/** `make check-long` sets this, for the full counts. */
export const long = Boolean(process.env.GJBEAM_LONG);

export const probe = built('tests/daemon/probe');
/** The test signals are noise, which by default is removed from every direction. */
export const anySound = ['--set', 'wanted=any'];
export const probeInputs = ['--input', 'probe:capture_1,probe:capture_2', ...anySound];
export const probeWiring = [...probeInputs, '--output', 'probe-sink:in'];

/**
 * Seeded, from -1 to 1.
 * @param {number} seed
 */
export function noiseSource(seed) {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) | 0) / 2 ** 31;
}

/**
 * Bursts from straight ahead, and a steady noise that reaches the second microphone late.
 * @param {number} nFrames
 */
export function twoMicrophones(nFrames) {
  const random = noiseSource(1);
  const noise = Float32Array.from({ length: nFrames + 9 }, () => 0.1 * random());
  const talker = Float32Array.from({ length: nFrames }, (_, i) => (i & 8192 ? 0.2 * random() : 0));
  return [9, 0].map((lead) => talker.map((sample, i) => sample + noise[i + lead]));
}

/**
 * A second and a half of a talker and a rival, at two microphones unless told otherwise.
 * @param {Scope} scope
 * @param {string[]} options For `gjbeam simulate`.
 */
export async function speech(scope, ...options) {
  const path = join(temporaryFolder(scope), 'speech.wav');
  const length = ['--rate', '48000', '--seconds', '1.5'];
  const made = await run(built('gjbeam'), ['simulate', path, ...length, ...options]);
  assert.equal(made.code, 0, made.stderr);
  return readWav(path);
}

/** Bursts from straight ahead, turned over in the second microphone, and noise in each. */
export function reversedPair() {
  const random = noiseSource(2);
  const talker = Float32Array.from({ length: 65536 }, (_, i) => (i & 8192 ? 0.2 * random() : 0));
  return [1, -1].map((sign) => talker.map((sample) => sign * sample + 0.04 * random()));
}

/**
 * @param {string} path
 * @param {Float32Array[]} channels
 */
export function writeWav(path, channels, rate = 48000) {
  const width = channels.length;
  const frames = Float32Array.from(
    { length: width * channels[0].length },
    (_, i) => channels[i % width][Math.floor(i / width)],
  );
  const header = Buffer.from('RIFF....WAVEfmt ....................data....');
  header.writeUInt32LE(36 + frames.byteLength, 4);
  [16, 3 | (width << 16), rate, 4 * width * rate, (4 * width) | (32 << 16)].forEach((word, i) =>
    header.writeUInt32LE(word, 16 + 4 * i),
  );
  header.writeUInt32LE(frames.byteLength, 40);
  writeFileSync(path, Buffer.concat([header, Buffer.from(frames.buffer)]));
  return path;
}

/**
 * The channels of a WAV file of floats. It fails if the header claims more than is there.
 * @param {string} path
 */
export function readWav(path) {
  const bytes = readFileSync(path);
  const width = bytes.readUInt16LE(bytes.indexOf('fmt ') + 10);
  const start = bytes.indexOf('data') + 8;
  const length = bytes.readUInt32LE(start - 4) / 4 / width;
  return Array.from({ length: width }, (_, c) =>
    Float32Array.from({ length }, (_, i) => bytes.readFloatLE(start + 4 * (i * width + c))),
  );
}

/** @param {Float32Array} samples */
export const peak = (samples) => samples.reduce((most, x) => Math.max(most, Math.abs(x)), 0);

/**
 * Plays the microphones in a loop from NAME:capture_1 and NAME:capture_2.
 * @param {Scope} scope
 * @param {import('../support/jack.js').Jackd} server
 */
export function playLoop(scope, server, channels = twoMicrophones(65536), name = 'probe') {
  return server.client(
    scope,
    probe,
    name,
    writeWav(join(temporaryFolder(scope), 'in.wav'), channels),
  );
}

/**
 * Plays the microphones once into a daemon that has `probeWiring`, and gives what came out.
 * @param {import('../support/jack.js').Jackd} server
 * @param {string} folder
 * @param {Float32Array[]} channels
 */
export async function playThrough(server, folder, channels) {
  const out = join(folder, 'live.wav');
  const played = await server.run(probe, 'probe', writeWav(join(folder, 'in.wav'), channels), out);
  assert.equal(played.code, 0, played.stderr);
  return readWav(out)[0];
}

/**
 * @param {{checks: Array<{id: string, text: string, advice: string}>}} status
 * @param {string} id
 */
export const check = (status, id) => status.checks.find((entry) => entry.id === id);

/**
 * @param {Daemon} daemon
 * @param {string} part
 */
export function saved(daemon, part) {
  const path = join(daemon.stateDir, `${part}.json`);
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8'))[part] : undefined;
}

/** @param {Daemon} daemon */
export function resources({ child: { pid } }) {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  const field = (/** @type {string} */ name) => Number(status.match(`${name}:\\s+(\\d+)`)[1]);
  return {
    ownKb: field('RssAnon'),
    threads: field('Threads'),
    descriptors: readdirSync(`/proc/${pid}/fd`).length,
    sharedMaps: readFileSync(`/proc/${pid}/maps`, 'utf8').match(/ rw-s /g)?.length ?? 0,
    sanitized: field('VmSize') > 2 ** 30, // a sanitizer's shadow memory, which holds on to pages
  };
}

/** A reason to skip what needs `smallDisk`, or false. */
export const noMounts =
  (await run('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'none', '/mnt'])).code !== 0 &&
  'cannot mount';

/**
 * A small disk, mounted where only its holder sees it, and reached through /proc.
 * @param {Scope} scope
 */
export async function smallDisk(scope) {
  const mountPoint = temporaryFolder(scope);
  const script =
    'mount -t tmpfs -o size=256k,nr_inodes=64 none "$0" && echo mounted && exec sleep 600';
  const holder = new Child(['unshare', '-rm', 'sh', '-c', script, mountPoint]);
  defer(scope, () => holder.stop());
  await holder.logged(/mounted/);
  const remount = async (/** @type {string} */ mode) => {
    const inside = ['-t', `${holder.pid}`, '-U', '-m', '--preserve-credentials'];
    const result = await run('nsenter', [...inside, 'mount', '-o', `remount,${mode}`, mountPoint]);
    assert.equal(result.code, 0, result.stderr);
  };
  return { folder: `/proc/${holder.pid}/root${mountPoint}`, remount };
}

/** @param {string} folder Of a small disk, which gets the file `filler`. */
export function fillDisk(folder) {
  assert.throws(() => writeFileSync(join(folder, 'filler'), Buffer.alloc(1 << 20)), /ENOSPC/);
}

/** The daemon with the faults of faults.c. */
export class FaultyDaemon extends Daemon {
  program = built('tests/daemon/gjbeamd-faulty');

  /** @param {ConstructorParameters<typeof Daemon>} parameters */
  constructor(...parameters) {
    const faults = temporaryFolder(parameters[0]);
    super(...parameters);
    this.env.GJBEAM_FAULTS = faults;
  }

  /**
   * @param {string} name
   * @param {boolean} inForce
   */
  fault(name, inForce) {
    const path = join(this.env.GJBEAM_FAULTS, name);
    if (inForce) writeFileSync(path, '');
    else rmSync(path);
  }
}
