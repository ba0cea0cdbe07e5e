// Needs 4.3 GB of temporary space, and so is part of `make check-long`.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { encodeWav, Workbench } from './tool.js';

test('a piped input of 4.3 GB is read to its end in little memory, and becomes RF64', (t) => {
  const bench = new Workbench(t);
  const header = encodeWav({ rate: 48000, bits: 16, channels: [[], []] });
  writeFileSync(bench.path('header'), header.fill(0xff, 4, 8).fill(0xff, 40, 44));
  const frames = 2 ** 30 + 1000;
  bench.succeeds(
    `{ cat header; head -c ${4 * frames} /dev/zero; } | (ulimit -v 200000; ` +
      'gjbeam process - out.wav --format float --preset textbook --set filter=sum)',
  );
  bench.succeeds('head -c 200 out.wav >start');
  const start = bench.bytes('start');
  assert.equal(start.toString('latin1', 0, 4), 'RF64');
  assert.equal(start.readBigUInt64LE(start.indexOf('ds64') + 16), BigInt(4 * frames));
});

test('a WAV that outgrew its 32-bit header is read to its end', (t) => {
  const bench = new Workbench(t);
  bench.write('in.wav', [new Float32Array(1000), new Float32Array(1000)]);
  bench.succeeds('truncate -s +4G in.wav');
  const line = 'gjbeam process in.wav - --raw-out --preset textbook --set filter=sum | wc -c';
  assert.equal(Number(bench.succeeds(line)), 2 ** 31 + 4000);
});
