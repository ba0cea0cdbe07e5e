// Three to eight microphones in process, simulate and measure.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertNear, assertSamples, noise, Workbench } from './tool.js';

test("--array takes a device's microphones, and none of its other channels", (t) => {
  const bench = new Workbench(t);
  const channels = [1, 3, 5, 7, 11, 13].map((seed) => noise(8000, seed));
  bench.write('six.wav', channels);
  bench.write('four.wav', channels.slice(1, 5));
  const output = (operands) => {
    bench.succeeds(`gjbeam process ${operands} out.wav`);
    return bench.read('out.wav').channels[0];
  };
  const places = '--array=-3.2,0/0,-3.2/3.2,0/0,3.2';
  const expected = output(`four.wav ${places}`);
  assertSamples(output('six.wav --array ReSpeaker-USB'), expected);
  assertSamples(output('four.wav --array respeaker-usb'), expected);
  assertSamples(output(`six.wav ${places} --channels 2,3,4,5`), expected);
  assert.notDeepEqual(output(`six.wav ${places}`), expected);
  output('six.wav --array respeaker-usb --speakers 6 --set steer_deg=-150');

  for (const { options, code, message } of [
    { options: '--channels 1,2,3', code: 2, message: /3 microphones need --array/ },
    { options: '--array ring:4:7 --channels 1,2', code: 2, message: /4 microphones, but 2 inputs/ },
    { options: '--array line:3:4 --channels 1,2,1', code: 2, message: /1 cannot be two micro/ },
    { options: '--array ring:6:9', code: 1, message: /four\.wav: the array has 6 microphones/ },
    { options: '--array ring:4:7 --speakers 4', code: 1, message: /both a microphone and/ },
    { options: '--array respeker-usb', code: 2, message: /did you mean 'respeaker-usb'/ },
    { options: '--array line:4:3 --set steer_deg=-150', code: 2, message: /-90 to 90/ },
  ])
    bench.fails(`gjbeam process four.wav x.wav ${options}`, code, message);
});

/** The correlation of two channels, with the second `lag` frames late. */
function correlation(a, b, lag = 0) {
  const dot = (x, y, shift) => x.reduce((sum, value, i) => sum + value * (y[i + shift] ?? 0), 0);
  return dot(a, b, lag) / Math.sqrt(dot(a, a, 0) * dot(b, b, 0));
}

test('a simulated array hears a source when its places say', (t) => {
  const bench = new Workbench(t);
  // At this rate sound goes 1 cm a frame.
  const scene = '--rate 34300 --seconds 0.5 --array 0,0/5,0/0,-7/-3,0,0/0,2,0.1';
  for (const { angle, lags } of [
    { angle: 0, lags: [0, -5, 0, 3, 0] },
    { angle: -90, lags: [0, 0, -7, 0, 2] },
  ]) {
    bench.succeeds(`gjbeam simulate s.wav ${scene} --jammer gaussian,angle=${angle},distance=50`);
    const { channels } = bench.read('s.wav');
    assert.equal(channels.length, 5);
    lags.forEach((lag, mic) => assertNear(correlation(channels[0], channels[mic], lag), 1, 0.02));
  }
  bench.fails(`gjbeam simulate x.wav ${scene} --head`, 2, /takes the place of/);
  bench.fails(`gjbeam simulate x.wav ${scene} --jammer uniform,delay=1`, 2, /for a pair/);
});

test('as a line of two, an array is the pair', (t) => {
  const bench = new Workbench(t);
  const scene = '--t60 0.15 --rate 8000 --seconds 1 --sensor-snr 20';
  bench.succeeds(`gjbeam simulate a.wav ${scene}; gjbeam simulate b.wav ${scene} --array line:2:10`);
  const [pair, line] = ['a.wav', 'b.wav'].map((name) => bench.read(name).channels);
  for (const mic of [0, 1]) assertSamples(line[mic], pair[mic], 1e-6);
});

test('diffuse sound has the coherence of an isotropic field all over an array', (t) => {
  const bench = new Workbench(t);
  bench.succeeds(
    'gjbeam simulate s.wav --array 0,0/4,0/0,4/0,0,4 --jammer gaussian,diffuse --rate 8000',
  );
  const [centre, ...others] = bench.read('s.wav').channels;
  // The mean of sin(kd) / kd up to 4 kHz.
  for (const other of others) assertNear(correlation(centre, other), 0.63, 0.04);
});

test('a scene names its array and its feed to process and measure', (t) => {
  const bench = new Workbench(t);
  bench.succeeds(
    'gjbeam simulate s.wav --array respeaker-usb --talker book --jammer gaussian,angle=100 ' +
      '--speaker cards --echo -10 --rate 16000 --seconds 6',
  );
  bench.succeeds('gjbeam process s.wav a.wav');
  bench.succeeds('gjbeam process s.wav b.wav --array respeaker-usb --channels 1,2,3,4 --speakers 5');
  assert.ok(bench.bytes('a.wav').equals(bench.bytes('b.wav')));
  const result = bench.json('gjbeam measure s.wav');
  assert.ok(result.gain_db > 10, `${result.gain_db} dB`);
  assertNear(result.tjr_microphones_db, -0.4, 1.5);
});
