// What `gjbeam process` says of a recording.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { levelDb, Workbench } from './tool.js';

/** A talker in a room, with a little noise. */
function benchWithVoice(scope, seconds = 6) {
  const bench = new Workbench(scope);
  bench.succeeds(
    'gjbeam simulate good.wav --talker book --jammer gaussian --tjr 20 --t60 0.2 ' +
      `--rate 16000 --seconds ${seconds}`,
  );
  const [first, second] = bench.read('good.wav').channels.map((c) => Float32Array.from(c));
  /** The checks for these channels. */
  const check = (channels, options = '') => {
    bench.write('in.wav', channels);
    return bench.checks(`gjbeam process in.wav out.wav ${options}`);
  };
  const lossDb = () => levelDb(first) - levelDb(bench.read('out.wav').channels[0]);
  return { bench, first, second, check, lossDb };
}

const scaled = (samples, gain) => samples.map((x) => gain * x);

test('a good recording gets no word, even with silence at its ends', (t) => {
  const { first, second, check } = benchWithVoice(t);
  assert.deepEqual(check([first, second]), []);
  assert.deepEqual(check([first]), []);
  const pause = new Float32Array(4 * 16000);
  assert.deepEqual(check([first, second].map((c) => [...pause, ...c, ...pause])), []);
});

test('dual mono and a dead channel are named, and the voice is kept', (t) => {
  const { first, check, lossDb } = benchWithVoice(t);
  const silence = scaled(first, 0);
  assert.deepEqual(check([first, first]), ['same_signal']);
  assert.ok(lossDb() < 3);
  assert.deepEqual(check([first, silence]), ['input_2_silent']);
  assert.ok(lossDb() < 3);
  assert.deepEqual(check([silence, first]), ['input_1_silent']);
  assert.deepEqual(check([silence, silence]), ['input_1_silent', 'input_2_silent']);
});

test('a microphone that fails is named once, with the time', (t) => {
  const { bench, first, second } = benchWithVoice(t, 16);
  bench.write('in.wav', [first, second.fill(0, 8 * 16000, 13 * 16000)]);
  assert.match(
    bench.run('gjbeam process in.wav out.wav').stderr,
    /^gjbeam process: in\.wav at 0:0[89]: warning: Microphone 2 is silent, [^\n]*\[input_2_silent\]\n$/,
  );
});

test('clipping is named, in the input and at the output', (t) => {
  const { first, second, check } = benchWithVoice(t);
  const clipped = (samples) => scaled(samples, 8).map((x) => Math.max(-1, Math.min(1, x)));
  assert.deepEqual(check([first, second].map(clipped)), ['input_1_clipping', 'input_2_clipping']);
  assert.deepEqual(check([scaled(first, 1000), scaled(second, 1000)]), []);
  assert.deepEqual(check([first, second], '--set gain_db=20 --format pcm16'), ['output_limited']);
});

test('a silent result is never passed off as a clean one', (t) => {
  const { bench, first, second, check } = benchWithVoice(t);
  assert.deepEqual(check([first, second], '--set mute=on'), ['muted']);
  bench.write('in.wav', [first, scaled(first, -1)]);
  bench.fails('gjbeam process in.wav x.wav --preset textbook --set filter=sum', 1, /is silent/);
});

test('a voice outside the beam is named, and two talkers at its sides both survive', (t) => {
  const bench = new Workbench(t);
  const room = '--t60 0.3 --rate 16000 --seconds 16';
  bench.succeeds(`gjbeam simulate aside.wav --talker book,angle=60,distance=1 ${room}`);
  assert.deepEqual(bench.checks('gjbeam process aside.wav out.wav'), ['voice_outside']);

  const [a, b] = ['book,angle=45', 'cards,angle=-45'].map((talker) => {
    bench.succeeds(`gjbeam simulate one.wav --talker ${talker},distance=0.8 ${room}`);
    return bench.read('one.wav').channels;
  });
  const turn = 4 * 16000;
  const inTurns = (mic) => a[mic].map((x, i) => (Math.floor(i / turn) % 2 ? b[mic][i] : x));
  bench.write('both.wav', [inTurns(0), inTurns(1)]);
  bench.succeeds('gjbeam process both.wav out.wav');
  const [before, after] = ['both.wav', 'out.wav'].map((name) => bench.read(name).channels[0]);
  for (let at = 0; at < before.length; at += turn) {
    const lossDb = levelDb(before.slice(at, at + turn)) - levelDb(after.slice(at, at + turn));
    assert.ok(lossDb < 3, `${lossDb} dB lost in the turn at ${at / 16000} s`);
  }
});
