// Runs the gjbeam program in a folder of its own, and reads and writes plain WAV files for it.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { built, temporaryFolder } from '../support/processes.js';

/** @typedef {{rate: number, bits: number, channels: ArrayLike<number>[]}} Sound 32 is float. */

/** @param {Sound} sound */
export function encodeWav({ rate, bits, channels }) {
  const frameBytes = (channels.length * bits) / 8;
  const bytes = Buffer.alloc(44 + channels[0].length * frameBytes);
  bytes.write('RIFF....WAVEfmt ');
  bytes.writeUInt32LE(bytes.length - 8, 4);
  bytes.writeUInt32LE(16, 16);
  bytes.writeUInt16LE(bits === 32 ? 3 : 1, 20);
  bytes.writeUInt16LE(channels.length, 22);
  bytes.writeUInt32LE(rate, 24);
  bytes.writeUInt32LE(rate * frameBytes, 28);
  bytes.writeUInt16LE(frameBytes, 32);
  bytes.writeUInt16LE(bits, 34);
  bytes.write('data', 36);
  let at = bytes.writeUInt32LE(bytes.length - 44, 40);
  for (let i = 0; i < channels[0].length; i++)
    for (const samples of channels)
      at =
        bits === 32
          ? bytes.writeFloatLE(samples[i], at)
          : bytes.writeIntLE(Math.round(samples[i] * 2 ** (bits - 1)), at, bits / 8);
  return bytes;
}

/**
 * @param {Buffer} bytes
 * @returns {Sound}
 */
export function decodeWav(bytes) {
  const format = bytes.subarray(bytes.indexOf('fmt ') + 8);
  const [count, bits] = [format.readUInt16LE(2), format.readUInt16LE(14)];
  let start = 20;
  while (bytes.toString('latin1', start - 8, start - 4) !== 'data')
    start += 8 + 2 * Math.ceil(bytes.readUInt32LE(start - 4) / 2);
  const data = bytes.subarray(start, start + bytes.readUInt32LE(start - 4));
  const sample = (at) =>
    bits === 32 ? data.readFloatLE(at) : data.readIntLE(at, bits / 8) / 2 ** (bits - 1);
  const length = data.length / ((count * bits) / 8);
  const channels = Array.from({ length: count }, (_, channel) =>
    Float32Array.from({ length }, (_, i) => sample(((i * count + channel) * bits) / 8)),
  );
  return { rate: format.readUInt32LE(4), bits, channels };
}

/** Seeded white noise, on the steps of 16-bit samples. */
export function noise(length, seed = 1, peak = 0.25) {
  return Float32Array.from({ length }, () => {
    seed = (seed * 48271) % 2147483647;
    return Math.round(((2 * seed) / 2147483647 - 1) * peak * 32768) / 32768 + 0;
  });
}

/** @param {ArrayLike<number>} samples */
export const levelDb = (samples) =>
  10 * Math.log10(Array.from(samples).reduce((sum, x) => sum + x * x, 0) / samples.length);

export function assertNear(value, expected, tolerance, what = 'the value') {
  assert.ok(
    typeof value === 'number' && Math.abs(value - expected) <= tolerance,
    `${what} is ${value}, not within ${tolerance} of ${expected}`,
  );
}

export function assertSamples(actual, expected, tolerance = 0) {
  assert.equal(actual.length, expected.length);
  const at = actual.findIndex((x, i) => !(Math.abs(x - expected[i]) <= tolerance));
  assert.equal(at, -1, `sample ${at} is ${actual[at]}, not ${expected[at]}`);
}

const CHECK = /^gjbeam process: .*: (?:warning|note): .* \[(\w+)\]\n/gm;

export class Workbench {
  constructor(scope) {
    this.folder = temporaryFolder(scope);
    this.env = { ...process.env, XDG_STATE_HOME: this.folder, G: built('gjbeam') };
  }

  /** @param {string} name */
  path(name) {
    return join(this.folder, name);
  }

  files(folder = '.') {
    return readdirSync(this.path(folder)).sort();
  }

  bytes(name) {
    return readFileSync(this.path(name));
  }

  read(name) {
    return decodeWav(this.bytes(name));
  }

  write(name, channels, { rate = 16000, bits = 32 } = {}) {
    writeFileSync(this.path(name), encodeWav({ rate, bits, channels }));
  }

  /** @param {string} line For bash, in which `gjbeam` is the program under test. */
  run(line) {
    const script = `set -o pipefail; gjbeam() { "$G" "$@"; }; ${line}`;
    return spawnSync('bash', ['-c', script], { cwd: this.folder, env: this.env, encoding: 'utf8' });
  }

  /** Returns the standard output of a line that must succeed, and say nothing but checks. */
  succeeds(line) {
    const { status, stdout, stderr } = this.run(line);
    const said = stderr.replace(CHECK, '');
    assert.deepEqual({ line, status, said }, { line, status: 0, said: '' });
    return stdout;
  }

  /** Returns the ids of the checks that a line prints, which must succeed. */
  checks(line) {
    const { status, stderr } = this.run(line);
    assert.equal(status, 0, `${line} said: ${stderr}`);
    return Array.from(stderr.matchAll(CHECK), (match) => match[1]).sort();
  }

  json(line) {
    return JSON.parse(this.succeeds(`${line} --json`));
  }

  /** The line must fail with this code and message, and leave no new file. */
  fails(line, code, message) {
    const before = this.files();
    const { status, stderr } = this.run(line);
    assert.match(stderr, message, `${line} said: ${stderr}`);
    assert.equal(status, code, `${line} said: ${stderr}`);
    assert.deepEqual(this.files(), before);
  }
}
