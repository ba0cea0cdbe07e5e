// What a file gets that live sound cannot: hindsight, a loudness and another rate.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { PLAIN } from './media.js';
import { assertNear, assertSamples, levelDb, noise, Workbench } from './tool.js';

const VOICE = '--talker book --t60 0.2 --rate 16000';

/** By FFmpeg's meter, which shares no code with ours. */
function loudnessOf(bench, name) {
  const { stderr } = bench.run(`ffmpeg -nostdin -i ${name} -af ebur128=peak=true -f null -`);
  const [lufs, peakDb] = [/I: +(\S+) LUFS\n/, /Peak: +(\S+) dBFS/].map((pattern) =>
    Number(pattern.exec(stderr.slice(stderr.indexOf('Summary')))?.[1]),
  );
  return { lufs, peakDb };
}

const tone = (hz, rate, length) =>
  Float32Array.from({ length }, (_, i) => 0.5 * Math.sin((2 * Math.PI * hz * i) / rate));

test('the first sentence is as clean as the same sentence later', (t) => {
  const bench = new Workbench(t);
  bench.succeeds(`gjbeam simulate s.wav ${VOICE} --speaker cards,latency=0.06 --echo 15 --seconds 8`);
  const twice = bench.read('s.wav').channels.map((samples) => [...samples, ...samples]);
  const [left, right] = bench.read('s-talker.wav').channels;
  const talker = Float32Array.from(left, (x, i) => (x + right[i]) / 2);
  bench.write('in.wav', twice);
  /** How much more is wrong in the first two seconds than when they come again. */
  const handicapDb = (line) => {
    bench.succeeds(`${line} out.wav --speakers 3 --set postfilter_db=0`);
    const out = bench.read('out.wav').channels[0];
    const wrongDb = (at) => levelDb(out.slice(at, at + 32000).map((x, i) => x - talker[i]));
    return wrongDb(0) - wrongDb(talker.length);
  };
  const live = 'tail -c +45 in.wav | gjbeam process --raw-in float,16000,3 -';
  assert.ok(handicapDb(live) > 6, 'the scene takes time to learn');
  assert.ok(handicapDb('gjbeam process in.wav') < 2);
});

test('nothing of what was rehearsed sounds before the start', (t) => {
  const bench = new Workbench(t);
  bench.succeeds(`gjbeam simulate in.wav ${VOICE} --seconds 3`);
  const late = bench.read('in.wav').channels.map((c) => [...new Float32Array(8000), ...c]);
  bench.write('in.wav', late);
  bench.succeeds('gjbeam process in.wav out.wav');
  assertSamples(bench.read('out.wav').channels[0].slice(0, 7000), new Float32Array(7000), 1e-5);
});

test('a file gets the longest delay, unless one is given', (t) => {
  const bench = new Workbench(t);
  bench.succeeds(`gjbeam simulate in.wav ${VOICE} --jammer cards --seconds 1`);
  const output = (options) => {
    bench.succeeds(`gjbeam process in.wav out.wav ${options}`);
    return bench.bytes('out.wav');
  };
  const longest = output('--set delay_ms=20');
  assert.ok(output('').equals(longest));
  assert.ok(output('--preset speech').equals(longest));
  assert.ok(!output('--set delay_ms=2').equals(longest));
  assert.ok(output('--preset low-delay').equals(output('--preset low-delay --set delay_ms=2')));
  assert.ok(!output('--keep-delay').equals(output('--keep-delay --set delay_ms=20')));
});

test('--loudness hits its target, with true peaks under -1 dB', (t) => {
  const bench = new Workbench(t);
  bench.succeeds(`gjbeam simulate in.wav ${VOICE} --jammer dishes --tjr 15 --seconds 8`);
  for (const { name, lufs, options } of [
    { name: 'a.wav', lufs: -14, options: '--format pcm16' },
    { name: 'b.wav', lufs: -40, options: '--rate 44100' },
    { name: 'c.m4a', lufs: -16, options: '--rate 48000' },
  ]) {
    bench.succeeds(`gjbeam process in.wav ${name} --loudness ${lufs} ${options} ${PLAIN}`);
    const measured = loudnessOf(bench, name);
    assertNear(measured.lufs, lufs, 0.3, name);
    assert.ok(measured.peakDb < -1, `${name} peaks at ${measured.peakDb} dB`);
  }
});

test('--loudness is one gain where no peak is in the way, also through pipes', (t) => {
  const bench = new Workbench(t);
  // At 997 Hz a sine's loudness is its level.
  const sine = tone(997, 48000, 48000);
  bench.write('in.wav', [sine, sine], { rate: 48000 });
  bench.succeeds(`cat in.wav | gjbeam process - - --loudness -23 ${PLAIN} | cat >out.wav`);
  const gain = 10 ** ((-23 - levelDb(sine)) / 20);
  const expected = sine.map((x) => gain * x);
  assertSamples(bench.read('out.wav').channels[0], expected, 2e-4);
});

test('--loudness says when it cannot be had', (t) => {
  const bench = new Workbench(t);
  const short = noise(1000);
  bench.write('short.wav', [short, short]);
  const line = `gjbeam process short.wav out.wav --loudness -16 ${PLAIN}`;
  assert.ok(bench.checks(line).includes('no_loudness'));
  assertSamples(bench.read('out.wav').channels[0], short, 1e-6);

  const clicks = Float32Array.from({ length: 32000 }, (_, i) => (i % 1600 ? 0 : 0.5));
  bench.write('clicks.wav', [clicks, clicks]);
  bench.fails(`gjbeam process clicks.wav x.wav --loudness -16 ${PLAIN}`, 1, /reaches only/);
  bench.fails('gjbeam process clicks.wav x.wav --loudness 16', 2, /from -50 to -10/);
});

test('--rate keeps the length and the timing, and lets nothing alias', (t) => {
  const bench = new Workbench(t);
  const high = tone(9000, 44100, 44100);
  const both = tone(1000, 44100, 44100).map((x, i) => x + high[i]);
  bench.write('in.wav', [both, both], { rate: 44100 });
  bench.succeeds(`gjbeam process in.wav - --rate 16000 ${PLAIN} | cat >out.wav`);
  const { rate, channels } = bench.read('out.wav');
  assert.deepEqual([rate, channels[0].length], [16000, 16000]);
  assertSamples(channels[0].slice(500, -500), tone(1000, 16000, 16000).slice(500, -500), 2e-4);

  bench.write('slow.wav', [noise(9001, 1), noise(9001, 2)], { rate: 8000 });
  bench.succeeds(`gjbeam process slow.wav out.wav --rate 192000 ${PLAIN}`);
  assert.equal(bench.read('out.wav').channels[0].length, 24 * 9001);
  bench.fails('gjbeam process in.wav x.mp3 --rate 96000', 1, /sample rate 96000 is not supported/);
});
