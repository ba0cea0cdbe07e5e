import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertNear, assertSamples, levelDb, noise, Workbench } from './tool.js';

const pairLevelDb = ({ channels }) => levelDb([...channels[0], ...channels[1]]);

test('the mixture is the sum of its parts, at the levels asked for', (t) => {
  const bench = new Workbench(t);
  const scene = bench.json(
    'gjbeam simulate s.wav --talker book --jammer cards --jammer laplace,diffuse,gain=-6 ' +
      '--room 5x4x3 --tjr -7 --level -26 --seconds 3 --rate 22050',
  );
  assert.deepEqual([scene.rate, scene.seconds], [22050, 3]);
  const [mixture, talker, rest] = [scene.mixture, scene.talker, scene.noise].map((name) =>
    bench.read(name),
  );
  assertNear(pairLevelDb(talker), -26, 0.01);
  assertNear(pairLevelDb(rest), -19, 0.01);
  for (const mic of [0, 1]) {
    const sum = talker.channels[mic].map((x, i) => x + rest.channels[mic][i]);
    assertSamples(mixture.channels[mic], sum);
  }
});

test('a file gives the rate and the length, and a whole delay is exact', (t) => {
  const bench = new Workbench(t);
  const sound = noise(3000);
  bench.write('a, b.wav', [sound], { rate: 11025 });
  bench.succeeds('gjbeam simulate s.wav --jammer "a, b.wav, Delay = 3" --keep-level');
  const { rate, channels } = bench.read('s.wav');
  assert.equal(rate, 11025);
  assertSamples(channels[0], sound);
  assertSamples(channels[1], [0, 0, 0, ...sound.subarray(0, -3)]);
});

test('a measured response is applied, at its own rate or another', (t) => {
  const bench = new Workbench(t);
  const tone = (rate, lag = 0) =>
    Float32Array.from({ length: rate }, (_, i) => 0.1 * Math.sin(2000 * (i / rate - lag)));
  bench.write('tone.wav', [tone(16000)]);
  bench.write('response.wav', [Float32Array.of(1, 0, 0), Float32Array.of(0, 0, -0.5)]);
  for (const rate of [16000, 48000]) {
    const jammer = '--jammer tone.wav,response=response.wav';
    bench.succeeds(`gjbeam simulate s.wav ${jammer} --keep-level --rate ${rate}`);
    const [first, second] = bench.read('s.wav').channels.map((x) => x.subarray(500, -500));
    assertSamples(first, tone(rate).subarray(500, -500), 1e-3);
    assertSamples(second, tone(rate, 2 / 16000).subarray(500, -500).map((x) => -x / 2), 1e-3);
  }
});

test('a source starts and stops, and the microphones have their faults', (t) => {
  const bench = new Workbench(t);
  bench.succeeds(
    'gjbeam simulate s.wav --jammer uniform,delay=0,start=1,stop=2 --seconds 4 --rate 8000 ' +
      '--sensor-snr 40 --mismatch -3',
  );
  const levels = (from, to) =>
    bench.read('s.wav').channels.map((x) => levelDb(x.subarray(from * 8000, to * 8000)));
  assertNear(levels(0, 1)[0], -70, 0.3);
  assertNear(levels(1, 2)[0], -24, 0.1);
  assertNear(levels(1, 2)[1], -27, 0.1);
  assertNear(levels(2, 4)[1], -73, 0.3);
});

test('the seed alone decides the noise, and a pipe gets the mixture', (t) => {
  const bench = new Workbench(t);
  const line = 'gjbeam simulate --jammer gaussian,angle=80,to=20 --seconds 0.5';
  bench.succeeds(`${line} - | cat >piped.wav`);
  assert.deepEqual(bench.files(), ['piped.wav']);
  bench.succeeds(`${line} a.wav; ${line} b.wav --seed 2`);
  assert.deepEqual(bench.read('a.wav'), bench.read('piped.wav'));
  assert.notDeepEqual(bench.read('a.wav'), bench.read('b.wav'));
});

test('a scene that cannot be made is refused, and nothing is written', (t) => {
  const bench = new Workbench(t);
  bench.write('s-noise.wav', [noise(100)]);
  bench.write('silent.wav', [new Float32Array(100)]);
  bench.write('nan.wav', [[0, NaN]]);
  for (const [options, code, message] of [
    ['--jammer cards,angel=3', 2, /one of angle, distance/],
    ['--jammer cards,angle', 2, /angle needs a value/],
    ['--jammer cards,angle=200', 2, /from -180 to 180/],
    ['--jammer cards,angle=2,angle=3', 2, /angle twice/],
    ['--jammer cards,angle=20,delay=3', 2, /only one of/],
    ['--jammer ,angle=20', 2, /names no sound/],
    ['--talker book,gain=3', 2, /gain is for jammers/],
    ['--room 5x4', 2, /three sizes/],
    ['$(printf -- "--jammer gamma %.0s" {1..17})', 2, /at most 16 jammers/],
    ['--jammer gausian', 1, /did you mean 'gaussian'/],
    ['--jammer missing.wav', 1, /cannot read missing\.wav/],
    ['--jammer silent.wav', 1, /jammer 1 is silent/],
    ['--jammer nan.wav', 1, /not a finite number/],
    ['--jammer s-noise.wav', 1, /same file as the input/],
    ['--jammer gamma,response=silent.wav', 1, /is mono/],
    ['--jammer gamma,distance=9 --t60 0.3', 1, /outside the 6 x 5 x 2.7 m room/],
    ['--jammer gamma,distance=0.05', 1, /too near/],
    ['--jammer gamma --t60 9', 1, /up to a T60 of 2\.\d s/],
    ['--jammer gamma --seconds 80000', 1, /at most 2796 s/],
    ['--jammer gamma --level -3 --format pcm16', 1, /would clip/],
  ])
    bench.fails(`gjbeam simulate s.wav ${options}`, code, message);
  bench.fails('GJBEAM_SPEECH_DIR=. gjbeam simulate s.wav', 1, /install .* pocketsphinx-testdata/);
});
