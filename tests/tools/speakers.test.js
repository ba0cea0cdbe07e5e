// The loudspeakers' feed in simulate, process and measure.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertNear, assertSamples, levelDb, Workbench } from './tool.js';

test('a loudspeaker is heard after its feed, which becomes a channel', (t) => {
  const bench = new Workbench(t);
  bench.succeeds(
    'gjbeam simulate s.wav --talker gaussian --speaker uniform,delay=2,latency=0.01 --echo 6 ' +
      '--rate 8000 --seconds 1',
  );
  const [mixture, talker, noise] = ['s', 's-talker', 's-noise'].map(
    (name) => bench.read(`${name}.wav`).channels,
  );
  assert.deepEqual([mixture.length, talker.length, noise.length], [3, 2, 3]);
  assertSamples(mixture[2], noise[2]);
  assertNear(levelDb(noise[0]) - levelDb(talker[0]), 6, 0.05);
  const [feed, gain] = [Array.from(noise[2]), noise[0][80] / noise[2][0]];
  const late = (frames) => feed.map((_, i) => gain * (feed[i - frames] ?? 0));
  assertSamples(noise[0], late(80), 1e-6);
  assertSamples(noise[1], late(82), 1e-6);

  bench.succeeds('gjbeam simulate s.wav --speaker cards --speaker keyboard --seconds 1');
  assert.equal(bench.read('s.wav').channels.length, 4);
  bench.fails('gjbeam simulate x.mp3 --speaker cards', 1, /3 channels need a lossless file/);
  bench.fails('gjbeam simulate x.wav --speaker cards,diffuse', 2, /cannot be diffuse/);
  bench.fails('gjbeam simulate x.wav --jammer cards,latency=1', 2, /latency is for loudspeakers/);
  bench.fails(`gjbeam simulate x.wav ${'--speaker cards '.repeat(3)}`, 2, /at most 2/);
});

test('--speakers takes channels that are there and are no microphones', (t) => {
  const bench = new Workbench(t);
  bench.succeeds('gjbeam simulate s.wav --speaker cards --seconds 1 --rate 8000');
  bench.succeeds('gjbeam process s.wav out.wav --channels 1,1 --speakers 2');
  assert.ok(!bench.bytes('out.wav').includes('speaker_1'), 'the output has no such channel');
  bench.fails('gjbeam process s.wav x.wav --speakers 3,4', 1, /no channel 4/);
  bench.fails('gjbeam process s.wav x.wav --speakers 2', 2, /both a microphone and/);
  for (const value of ['0', '3,4,5', '3.5', 'left'])
    bench.fails(`gjbeam process s.wav x.wav --speakers ${value}`, 2, /one or two channels/);
});

test('the echo of a feed is cancelled, whether the file names the feed or the user does', (t) => {
  const bench = new Workbench(t);
  bench.succeeds(
    'gjbeam simulate s.wav --talker book --speaker cards,angle=0,latency=0.03 --t60 0.2 ' +
      '--rate 16000 --seconds 10',
  );
  bench.write('unnamed.wav', bench.read('s.wav').channels);
  const output = (operands) => {
    bench.succeeds(`gjbeam process ${operands} out.wav --keep-delay`);
    return bench.read('out.wav').channels[0];
  };
  assertSamples(output('s.wav'), output('unnamed.wav --speakers 3'));
  assertSamples(output('s.wav --speakers none'), output('unnamed.wav'));

  const [fed, unfed] = ['', '--speakers none'].map((o) => bench.json(`gjbeam measure s.wav ${o}`));
  assert.ok(fed.gain_db > unfed.gain_db + 10, `${fed.gain_db} dB against ${unfed.gain_db}`);
  assertNear(fed.talker_db, 0, 2.5, "the talker's change");
});

test('a scene of one microphone names its feed, and is cleaned and measured', (t) => {
  const bench = new Workbench(t);
  bench.succeeds(
    'gjbeam simulate s.wav --microphones 1 --talker book --speaker cards,latency=0.03 ' +
      '--t60 0.2 --rate 16000 --seconds 10',
  );
  const counts = ['s', 's-talker', 's-noise'].map((n) => bench.read(`${n}.wav`).channels.length);
  assert.deepEqual(counts, [2, 1, 2]);
  assert.deepEqual(bench.checks('gjbeam process s.wav a.wav'), []);
  bench.succeeds('gjbeam process s.wav b.wav --channels 1 --speakers 2');
  assert.deepEqual(bench.bytes('a.wav'), bench.bytes('b.wav'));
  const [fed, unfed] = ['', '--speakers none'].map((o) => bench.json(`gjbeam measure s.wav ${o}`));
  assert.ok(fed.gain_db > unfed.gain_db + 10, `${fed.gain_db} dB against ${unfed.gain_db}`);
  assertNear(fed.tjr_microphones_db, fed.tjr_sum_db, 0.1);
});

test('a feed that is not heard is named', (t) => {
  const bench = new Workbench(t);
  bench.succeeds(
    'gjbeam simulate s.wav --speaker cards --echo -100 --t60 0.2 --rate 16000 --seconds 20',
  );
  assert.deepEqual(bench.checks('gjbeam process s.wav out.wav'), ['no_echo']);
});

test('--keep-delay never reads ahead', (t) => {
  const bench = new Workbench(t);
  bench.succeeds('gjbeam simulate s.wav --speaker cards --jammer keyboard --rate 16000 --seconds 4');
  const { channels } = bench.read('s.wav');
  const [whole, start] = [64000, 30001].map((length) => {
    bench.write('in.wav', channels.map((samples) => samples.slice(0, length)));
    bench.succeeds('gjbeam process --keep-delay --speakers 3 in.wav out.wav');
    return bench.read('out.wav').channels[0];
  });
  assertSamples(start, whole.subarray(0, start.length), 1e-6);
});
