// --meters, and the pipes of docs/assistants.md with stand-ins for the programs at their ends.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { test } from 'node:test';
import { defer, until } from '../support/processes.js';
import { FFMPEG } from './media.js';
import { assertNear, levelDb, Workbench } from './tool.js';

const page = readFileSync(new URL('../../docs/assistants.md', import.meta.url), 'utf8');
const pipes = Array.from(page.matchAll(/^```sh\n([^]*?)^```/gm), (match) => match[1]);

/** In room.wav a talker at 20° starts after a second of faint noise. */
function benchWithRoom(scope) {
  const bench = new Workbench(scope);
  bench.succeeds(
    'gjbeam simulate room.wav --talker book,angle=20,start=1 --jammer gaussian --tjr 25 ' +
      '--seconds 5 --t60 0.2 --format pcm16',
  );
  return bench;
}

const linesOf = (text) =>
  text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

test("the manual's pipes give what the satellite and whisper.cpp read", (t) => {
  const bench = benchWithRoom(t);
  const programs = {
    // Without a duration, arecord's header gives no length.
    arecord: `case "$*" in *-d*) cat room.wav ;; *) ${FFMPEG} -i room.wav -f wav - ;; esac`,
    'whisper-cli': 'cat >heard.wav',
  };
  for (const [name, script] of Object.entries(programs))
    writeFileSync(bench.path(name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  bench.env.PATH = `${bench.folder}:${dirname(bench.env.G)}:${bench.env.PATH}`;
  const voiceDb = levelDb(bench.read('room.wav').channels[0]);
  const assertHeard = () => {
    const { rate, bits, channels } = bench.read('heard.wav');
    assert.deepEqual([rate, bits, channels.length], [16000, 16, 1]);
    assertNear(channels[0].length, 80000, 400);
    assert.ok(levelDb(channels[0]) > voiceDb - 3, 'the voice is kept');
    assert.ok(levelDb(channels[0].slice(0, 14000)) < levelDb(channels[0]) - 20, 'the pause is quiet');
  };
  assert.equal(pipes.length, 4);
  const [satellite, video, microphones, sentences] = pipes;

  writeFileSync(bench.path('gjbeam-mic'), satellite, { mode: 0o755 });
  bench.succeeds(`gjbeam-mic | ${FFMPEG} -f s16le -ar 16000 -i - heard.wav`);
  assertHeard();
  bench.succeeds(`${FFMPEG} -i room.wav talk.mp4`);
  for (const pipe of [video, microphones]) {
    bench.succeeds(`rm heard.wav; ${pipe}`);
    assertHeard();
  }
  const [before, start] = linesOf(bench.succeeds(sentences));
  assert.deepEqual([before[1], start[1]], [false, true]);
  assertNear(start[0], 1.4, 0.4, "the sentence's start");
});

test('sound and meters come out of a pipe while it is still open', async (t) => {
  const bench = benchWithRoom(t);
  const options = '--meters meters.jsonl --set spacing_cm=10 --set delay_ms=5 --rate 16000 --raw-out - -';
  const child = spawn(bench.env.G, ['process', ...options.split(' ')], { cwd: bench.folder });
  defer(t, () => child.kill('SIGKILL'));
  let bytes = 0;
  child.stdout.on('data', (data) => (bytes += data.length));
  await new Promise((taken) => child.stdin.write(bench.bytes('room.wav').subarray(0, 768000), taken));

  await until(() => bytes > 2 * 16000 * 3.95, 'all but 50 ms of four seconds');
  const lines = linesOf(bench.bytes('meters.jsonl').toString());
  assertNear(lines.length, 120, 10);
  const last = lines.at(-1);
  assertNear(last.time, 3.96, 0.05);
  assertNear(last.meters.talker_deg, 20, 5);
  assert.ok(lines.every(({ time, meters }) => time > 1 || !meters.talking));
  assert.ok(lines.filter(({ meters }) => meters.talking).length > 50);
  assertNear(lines[20].meters.input_db[0], -55, 2, "the noise's level");
});

test('--meters changes no sound, and never replaces any', (t) => {
  const bench = benchWithRoom(t);
  const lines = linesOf(bench.succeeds('gjbeam process room.wav a.wav --channels 1 --meters -'));
  assertNear(lines.at(-1).time, 5, 0.04);
  const levelled = linesOf(
    bench.succeeds('gjbeam process room.wav b.wav --channels 1 --meters - --set level_lufs=-18'),
  );
  const [plain, loud] = [lines, levelled].map((all) => all.at(-30).meters);
  assert.ok(loud.output_db > plain.output_db + 3);
  assert.equal(loud.mse_db, plain.mse_db, 'what was removed does not follow the leveller');
  bench.succeeds('gjbeam process room.wav b.wav --channels 1; ln -s room.wav link; mkdir out');
  assert.ok(bench.bytes('a.wav').equals(bench.bytes('b.wav')));
  for (const [operands, message] of [
    ['a.wav room.wav x.wav', /is named like sound/],
    ['link room.wav x.wav', /same file as the input/],
    ['/dev/stdout room.wav -', /cannot both go to/],
    ['m.jsonl a.wav b.wav out', /follows one input/],
  ])
    bench.fails(`gjbeam process --meters ${operands}`, 2, message);
  bench.fails('gjbeam process --meters /dev/full room.wav x.wav', 1, /meters.*No space left/);
});
