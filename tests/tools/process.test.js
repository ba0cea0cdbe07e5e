import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { lstatSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { defer } from '../support/processes.js';
import { assertNear, assertSamples, encodeWav, levelDb, noise, Workbench } from './tool.js';

const PLAIN_SUM = '--preset textbook --set filter=sum --set delay_ms=5';
const [left, right] = [noise(20000, 1), noise(20000, 2)];
const sum = left.map((x, i) => (x + right[i]) / 2);

function benchWithInput(scope, format) {
  const bench = new Workbench(scope);
  bench.write('in.wav', [left, right], format);
  return bench;
}

/** The bytes of in.wav as a program that streams it would write them. */
function withoutLength(bytes, placeholder = 0xffffffff) {
  bytes.writeUInt32LE(placeholder, 4);
  bytes.writeUInt32LE(placeholder, 40);
  return bytes;
}

test('the output is as long as the input and in step with it', (t) => {
  const bench = benchWithInput(t);
  bench.succeeds(`gjbeam process in.wav out.wav ${PLAIN_SUM}`);
  const { rate, channels } = bench.read('out.wav');
  assert.deepEqual([rate, channels.length], [16000, 1]);
  assertSamples(channels[0], sum, 1e-6);

  bench.succeeds(`gjbeam process in.wav late.wav ${PLAIN_SUM} --keep-delay`);
  const late = Float32Array.of(...new Float32Array(80), ...sum.subarray(0, -80));
  assertSamples(bench.read('late.wav').channels[0], late, 1e-6);
});

test('an input shorter than the delay comes through', (t) => {
  const bench = new Workbench(t);
  bench.write('in.wav', [[0.5], [0.25]]);
  bench.succeeds(`gjbeam process in.wav out.wav ${PLAIN_SUM}`);
  assertSamples(bench.read('out.wav').channels[0], [0.375], 1e-6);
});

test('the defaults remove a jammer, at any rate', (t) => {
  const bench = new Workbench(t);
  for (const rate of [8000, 44100, 192000]) {
    bench.succeeds(`gjbeam simulate in.wav --jammer gaussian --seconds 4 --rate ${rate}`);
    bench.succeeds('gjbeam process in.wav out.wav');
    bench.succeeds('gjbeam process in.wav sum.wav --set bypass=on');
    const [out, dry] = ['out.wav', 'sum.wav'].map((name) => bench.read(name).channels[0]);
    assert.equal(out.length, 4 * rate);
    const change = levelDb(out.subarray(-rate)) - levelDb(dry.subarray(-rate));
    assert.ok(change < -3, `${change} dB at ${rate} Hz`);
  }
});

test('--channels picks the microphones from a wider file', (t) => {
  const bench = new Workbench(t);
  bench.write('in.wav', [noise(20000, 3), right, noise(20000, 4), noise(20000, 5), left]);
  bench.succeeds(`gjbeam process in.wav out.wav --channels 5,2 ${PLAIN_SUM}`);
  assertSamples(bench.read('out.wav').channels[0], sum, 1e-6);
  bench.fails('gjbeam process in.wav x.wav --channels 1,6', 1, /5 channels.*no channel 6/);
  for (const one of ['2', '2,2']) {
    bench.succeeds(`gjbeam process in.wav out.wav --channels ${one} ${PLAIN_SUM}`);
    assertSamples(bench.read('out.wav').channels[0], right, 1e-6);
  }
  for (const pair of ['', '0,1', '1,2,3,4,5,6,7,8,9', '1.5,2'])
    bench.fails(`gjbeam process in.wav x.wav --channels=${pair}`, 2, /1 to 8 channels/);
});

test('the samples keep their format unless --format says otherwise', (t) => {
  const bench = new Workbench(t);
  for (const bits of [16, 24, 32]) {
    bench.write('in.wav', [left, left], { bits });
    bench.succeeds(`gjbeam process in.wav out.wav ${PLAIN_SUM}`);
    assert.equal(bench.read('out.wav').bits, bits);
    assertSamples(bench.read('out.wav').channels[0], left, 1e-6);
  }
  bench.succeeds('gjbeam process in.wav out.wav --format PCM16');
  assert.equal(bench.read('out.wav').bits, 16);
  bench.fails('gjbeam process in.wav x.flac --format float', 1, /no float samples/);
  bench.fails('gjbeam process in.wav x.txt', 1, /must end in one of \.wav, \.flac/);
});

test('integer and live output is limited and never wraps; float output is left alone', (t) => {
  const bench = new Workbench(t);
  const tone = Float32Array.from({ length: 8000 }, (_, i) => 4 * Math.sin(i / 5));
  bench.write('in.wav', [tone, tone]);
  bench.succeeds(`gjbeam process in.wav float.wav ${PLAIN_SUM}`);
  assertSamples(bench.read('float.wav').channels[0], tone, 1e-5);
  for (const format of ['pcm16', 'pcm24', 'float --keep-delay --set delay_ms=0']) {
    bench.succeeds(`gjbeam process in.wav out.wav ${PLAIN_SUM} --format ${format}`);
    const out = bench.read('out.wav').channels[0];
    assert.ok(out.every((x, i) => x * tone[i] >= 0));
    assertNear(levelDb(out.subarray(2000)), -3.5, 1, 'the level of a sine, not of a square wave');
  }
});

test('samples that are not finite do not reach the output', (t) => {
  const bench = new Workbench(t);
  bench.write('in.wav', [left.slice().fill(NaN, 100, 110).fill(Infinity, 9000, 9001), right]);
  bench.succeeds('gjbeam process in.wav out.wav');
  assert.ok(bench.read('out.wav').channels[0].every((x) => Math.abs(x) < 1));
});

test('pipes give the same samples as files', (t) => {
  const bench = benchWithInput(t, { bits: 24 });
  bench.succeeds('gjbeam process in.wav file.wav');
  writeFileSync(bench.path('ffmpeg.wav'), withoutLength(bench.bytes('in.wav')));
  writeFileSync(bench.path('arecord.wav'), withoutLength(bench.bytes('in.wav'), 0x80000000));
  // A pipe of unknown length may be live, and gets the live sound at the longest delay, less that.
  bench.succeeds('gjbeam process in.wav live.wav --keep-delay --set delay_ms=20');
  const expected = {
    file: bench.read('file.wav').channels[0],
    live: bench.read('live.wav').channels[0].subarray(320),
  };
  for (const [kind, line] of [
    ['file', 'gjbeam process - - <in.wav >out.wav'],
    ['file', 'cat in.wav | gjbeam process - - | cat >out.wav'],
    ['file', 'gjbeam process ffmpeg.wav out.wav'],
    ['file', 'gjbeam process <(cat in.wav) /dev/stdout | cat >out.wav'],
    ['live', 'cat ffmpeg.wav | gjbeam process - - | cat >out.wav'],
    ['live', 'cat arecord.wav | gjbeam process - out.wav'],
  ]) {
    bench.succeeds(`rm -f out.wav; ${line}`);
    assert.equal(bench.bytes('out.wav').toString('latin1', 0, 4), 'RIFF', line);
    const samples = bench.read('out.wav').channels[0];
    assert.equal(samples.length, left.length);
    assertSamples(samples.subarray(0, expected[kind].length), expected[kind], 1e-5);
  }
  bench.fails('head -c 50000 in.wav | gjbeam process - x.wav', 1, /truncated: it ends after 0\.52/);
  bench.fails('true | gjbeam process - x.wav', 1, /cannot read standard input as audio/);
});

test('a file that cannot be used gets its cause, and an older output stays', (t) => {
  const bench = benchWithInput(t);
  bench.write('no-samples.wav', [[], []]);
  bench.write('slow.wav', [left, right], { rate: 4000 });
  bench.succeeds('touch empty.wav; seq 100 >text.wav; echo old >out.wav');
  bench.succeeds('head -c 30 in.wav >header.wav; head -c 99999 in.wav >cut.wav');
  for (const [name, message] of [
    ['empty.wav', /empty\.wav is empty/],
    ['no-samples.wav', /is empty: it holds no samples/],
    ['cut.wav', /cut\.wav is truncated/],
    ['header.wav', /cannot read header\.wav as audio/],
    ['text.wav', /cannot read text\.wav as audio: it is damaged, or of no kind/],
    ['missing.wav', /cannot read missing\.wav: No such file/],
    ['slow.wav', /4000 Hz; it must be from 8000 to 192000/],
  ])
    bench.fails(`gjbeam process ${name} out.wav`, 1, message);
  assert.equal(bench.bytes('out.wav').toString(), 'old\n');
});

test('the input is never the output', (t) => {
  const bench = benchWithInput(t);
  const before = bench.bytes('in.wav');
  bench.succeeds('ln -s in.wav soft.wav; ln in.wav hard.wav');
  for (const operands of ['./in.wav', 'soft.wav', 'hard.wav', '.', '- >>in.wav'])
    bench.fails(`gjbeam process in.wav ${operands}`, 2, /is the same file as the input/);
  bench.fails('gjbeam process - in.wav <in.wav', 2, /is the same file as the input/);
  bench.succeeds('mkdir out; cp in.wav other.wav; ln -s ../in.wav out/other.wav');
  bench.fails('gjbeam process in.wav other.wav out', 2, /same file as the input in\.wav/);
  assert.deepEqual(bench.bytes('in.wav'), before);
});

test('an output that cannot be finished does not appear', (t) => {
  const bench = benchWithInput(t);
  bench.fails('gjbeam process in.wav no/out.wav', 1, /cannot write no\/out\.wav: No such/);
  bench.fails('gjbeam process in.wav /dev/full', 1, /No space left/);
  for (const ending of ['wav', 'flac', 'ogg']) {
    bench.succeeds(`gjbeam process in.wav whole.${ending}`);
    // The last bytes of a compressed file are written as it is closed.
    for (const bytes of [4000, bench.bytes(`whole.${ending}`).length - 10]) {
      const line = `trap '' XFSZ; prlimit --fsize=${bytes} "$G" process in.wav out.${ending}`;
      bench.fails(line, 1, /cannot write out/);
    }
  }
});

test('a run that is killed leaves nothing', async (t) => {
  const bench = new Workbench(t);
  const child = spawn(bench.env.G, ['process', '-', 'out.wav'], { cwd: bench.folder });
  defer(t, () => child.kill('SIGKILL'));
  // This is far more than a pipe holds, so once it is taken the output is under way.
  const long = noise(1 << 18);
  const bytes = withoutLength(encodeWav({ rate: 16000, bits: 32, channels: [long, long] }));
  await new Promise((taken) => child.stdin.write(bytes, taken));
  child.kill('SIGKILL');
  assert.deepEqual(await once(child, 'exit'), [null, 'SIGKILL']);
  assert.deepEqual(bench.files(), []);
});

test('an older output keeps its mode and its link', (t) => {
  const bench = benchWithInput(t);
  bench.succeeds('echo old >real.wav; chmod 640 real.wav; ln -s real.wav link.wav');
  bench.succeeds('gjbeam process in.wav link.wav');
  assert.ok(lstatSync(bench.path('link.wav')).isSymbolicLink());
  assert.equal(statSync(bench.path('real.wav')).mode & 0o777, 0o640);
  assert.equal(bench.read('real.wav').channels[0].length, left.length);
});

test('several files go into a folder, and a bad one does not stop the rest', (t) => {
  const bench = benchWithInput(t);
  const names = ['a.wav', 'b.wav', 'c.wav', 'd.wav'];
  names.forEach((name, i) => bench.write(name, [noise(9000, i + 1)]));
  bench.write('b2.wav', [[]]);
  bench.succeeds('mkdir out other; cp a.wav other');
  bench.fails('gjbeam process [a-d]*.wav out --jobs 3', 1, /^[^\n]*b2\.wav is empty[^\n]*\n$/);
  assert.deepEqual(bench.files('out'), names);
  for (const name of names) {
    bench.succeeds(`gjbeam process ${name} alone.wav`);
    assert.deepEqual(bench.bytes(`out/${name}`), bench.bytes('alone.wav'));
  }
  bench.fails('gjbeam process a.wav b.wav c.wav', 2, /no folder c\.wav/);
  bench.fails('gjbeam process a.wav other/a.wav out', 2, /would both become out\/a\.wav/);
  bench.fails('gjbeam process a.wav b.wav out --set mu=-1', 2, /^[^\n]*mu[^\n]*\n$/);
});

test('a folder stands for the recordings under it', (t) => {
  const bench = benchWithInput(t);
  bench.succeeds(
    'mkdir -p "takes/day 2" empty; cp in.wav takes/A.WAV; cp in.wav "takes/day 2/b.wav"; ' +
      'seq 9 >takes/._A.WAV; seq 9 >takes/notes.txt; ln -s . takes/loop',
  );
  // The second time, the first results lie among the inputs.
  for (const folder of ['takes/', 'takes']) {
    const checks = bench.checks(`gjbeam process ${folder} takes/clean ${PLAIN_SUM}`);
    assert.deepEqual(checks, ['passed_over']);
    assert.deepEqual(bench.files('takes/clean'), ['A.WAV', 'day 2']);
    assertSamples(bench.read('takes/clean/day 2/b.wav').channels[0], sum, 1e-6);
  }
  bench.fails('gjbeam process takes x.wav', 2, /takes is a folder, so x\.wav must be one too/);
  bench.fails('gjbeam process takes takes', 2, /is the same file as the input/);
  bench.fails('gjbeam process empty out', 2, /no recording of a known kind/);
});

test('presets are built in, saved or in a file, and --set comes after them', (t) => {
  const bench = benchWithInput(t);
  const change = { filter: 'fir', 'fir.taps': 12, postfilter_db: 0 };
  mkdirSync(bench.path('gjbeam'));
  const saved = JSON.stringify({ version: 1, presets: { Mine: change } });
  writeFileSync(bench.path('gjbeam/presets.json'), saved);
  const exported = { format: 'gjbeam-preset', version: 1, name: 'x', values: change };
  writeFileSync(bench.path('mine.json'), `\ufeff${JSON.stringify(exported)}\r\n`);
  const output = (options) => {
    bench.succeeds(`gjbeam process in.wav out.wav ${options}`);
    return bench.bytes('out.wav');
  };
  const expected = output('--set taps=12 --set filter=fir --set postfilter_db=0');
  assert.deepEqual(output('--preset mine'), expected);
  assert.deepEqual(output('--preset mine --state-dir gjbeam'), expected);
  assert.deepEqual(output('--preset mine.json'), expected);
  assert.notDeepEqual(output('--set taps=13 --preset mine'), expected);
  bench.fails('gjbeam process in.wav x.wav --preset mien', 2, /did you mean 'Mine'/);
  bench.fails('gjbeam process in.wav x.wav --preset ./none', 2, /No such file/);
  bench.fails('gjbeam process in.wav x.wav --set lamda=1', 2, /did you mean 'lambda'/);
  const builtIn = output('--preset music');
  writeFileSync(bench.path('gjbeam/presets.json'), saved.replace('Mine', 'music'));
  assert.match(bench.run('gjbeam process in.wav out.wav --preset music').stderr, /your own/);
  assert.deepEqual(bench.bytes('out.wav'), expected);
  assert.deepEqual(output('--preset "music (built-in)"'), builtIn);
  writeFileSync(bench.path('gjbeam/presets.json'), saved.slice(0, 20));
  assert.deepEqual(output('--preset music'), builtIn);
  bench.fails('gjbeam process in.wav x.wav --preset mine', 2, /presets\.json/);
});

test('trained weights are found by path or by name, and bring their filter', (t) => {
  const bench = new Workbench(t);
  bench.succeeds('gjbeam simulate in.wav --jammer uniform,delay=1 --rate 8000; mkdir gjbeam');
  for (const name of ['set.json', 'named']) {
    bench.succeeds(`gjbeam train in.wav ${name} --preset textbook --set filter=fir --set taps=9`);
    const use = `--preset textbook --set freeze=on --set weights=${name}`;
    bench.succeeds(`gjbeam process in.wav out.wav ${use}`);
    assertNear(levelDb(bench.read('out.wav').channels[0]), -40, 0.2, 'a tenth of the power');
    bench.fails(`gjbeam process in.wav x.wav ${use} --set taps=8`, 2, /trained with taps=9/);
  }
  bench.fails('gjbeam process in.wav x.wav --set weights=none', 2, /weights\/none\.json/);
});

test('a terminal gets a progress bar and no audio', (t) => {
  const bench = benchWithInput(t);
  const onTerminal = (line) => bench.run(`script -qec '"$G" ${line}' /dev/null </dev/null`);
  assert.match(onTerminal('process in.wav out.wav').stdout, /processing \[#* *\] +\d+%/);
  assert.match(onTerminal('process . clean').stdout, /processing \[#* *\] +\d+%/);
  assert.match(onTerminal('process in.wav -').stdout, /will not write audio to a terminal/);
});
