import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertNear, levelDb, noise, Workbench } from './tool.js';

const WHITE_JAMMER = '--jammer gaussian,delay=1 --rate 8000 --seconds 20';
const BEST_LINEAR = '--preset textbook --set filter=bayes --set density=gaussian --set taps=9';

test('the figures are those that theory gives for the best linear filter', (t) => {
  const bench = new Workbench(t);
  bench.succeeds(`gjbeam simulate s.wav --talker laplace,delay=0 --tjr -5 ${WHITE_JAMMER}`);
  const result = bench.json(`gjbeam measure s.wav ${BEST_LINEAR}`);
  assertNear(result.seconds, 16, 0);
  assertNear(result.mse, 0.2, 0.006);
  assertNear(result.tjr_microphones_db, -5, 0.05);
  assertNear(result.tjr_sum_db, -2, 0.1);
  assertNear(result.tjr_out_db, 5, 0.15);
  assertNear(result.talker_db, 0, 0.001);
  assert.ok(result.distortion_db < -100);
  // What is left is the mean of the jammer's last ten samples.
  for (const band of [0, 3, 9]) {
    const half = (Math.PI * result.band_hz[band]) / 8000;
    const left = Math.sin(10 * half) / (10 * Math.sin(half)) / Math.cos(half);
    assertNear(result.band_gain_db[band], -20 * Math.log10(Math.abs(left)), 0.7, `band ${band}`);
  }
  assert.deepEqual(result.band_gain_db.slice(15), [null, null, null]);
  const text = bench.succeeds(`gjbeam measure s-talker.wav s-noise.wav ${BEST_LINEAR}`);
  assert.match(text, new RegExp(`G_I +${result.gain_db.toFixed(2)} dB`));
});

test('a talker who is cancelled shows as distortion', (t) => {
  const bench = new Workbench(t);
  bench.succeeds('gjbeam simulate s.wav --talker book --mismatch 3 --seconds 8 --rate 16000');
  const result = bench.json('gjbeam measure s.wav --preset textbook --set filter=fir');
  assert.ok(result.talker_db < -20);
  assertNear(result.distortion_db, 0, 0.5);
  assert.deepEqual([result.gain_db, result.mse, result.tjr_out_db], [null, null, null]);
});

test('with no talker the MSE is that of the output of process', (t) => {
  const bench = new Workbench(t);
  bench.succeeds(`gjbeam simulate s.wav ${WHITE_JAMMER}`);
  bench.succeeds('gjbeam process s.wav out.wav --keep-delay');
  const result = bench.json('gjbeam measure s.wav --skip 0');
  assertNear(result.mse_db, levelDb(bench.read('out.wav').channels[0]) + 33, 0.2);
  assert.equal(result.talker_db, null);
  assertNear(result.gain_db, -result.noise_db, 0);
});

test('--compare ranks every filter, and says why it leaves one out', (t) => {
  const bench = new Workbench(t);
  bench.succeeds('gjbeam simulate s.wav --seconds 5 --rate 16000');
  const ranking = bench.json('gjbeam measure s.wav --compare --set postfilter_db=0');
  const gains = ranking.map((row) => row.gain_db);
  assert.ok(ranking.length >= 10 && gains.every(Number.isFinite));
  assert.deepEqual(gains, [...gains].sort((a, b) => b - a));
  const gainOf = (name) => ranking.find((row) => row.filter === name).gain_db;
  assertNear(gainOf('sum'), 0, 0.01);
  const alone = bench.json('gjbeam measure s.wav --set filter=fir --set postfilter_db=0');
  assert.equal(gainOf('fir'), alone.gain_db);
  const text = bench.succeeds('gjbeam measure s.wav --compare --set order=2');
  assert.match(text, /^fir +left out: .*order/m);
});

test('a filter that diverges shows in the count of resets', (t) => {
  const bench = new Workbench(t);
  bench.succeeds(`gjbeam simulate s.wav ${WHITE_JAMMER} --level 0`);
  const wild = '--preset textbook --set filter=fir --set rule=lms --set mu=2';
  assert.ok(bench.json(`gjbeam measure s.wav ${wild}`).resets > 0);
  assert.equal(bench.json(`gjbeam measure s.wav ${wild} --set rule=nlms --set mu=0.1`).resets, 0);
});

test('parts that are missing or do not match are refused', (t) => {
  const bench = new Workbench(t);
  bench.write('a.wav', [noise(900), noise(900)]);
  bench.write('b.wav', [noise(800), noise(800)]);
  bench.write('silent.wav', [new Float32Array(900), new Float32Array(900)]);
  bench.fails('gjbeam measure a.wav', 1, /found no a-talker\.wav/);
  bench.fails('gjbeam measure a.wav b.wav', 1, /900 frames at 16000 Hz, but b\.wav has 800/);
  bench.fails('gjbeam measure - a.wav <a.wav', 1, /not pipes/);
  bench.fails('gjbeam measure a.wav a.wav --skip 1', 1, /leaves nothing/);
  bench.fails('gjbeam measure silent.wav silent.wav', 1, /silent/);
  bench.fails('gjbeam measure a.wav a.wav --compare --set nonsense=1', 2, /nonsense/);
  const brief = bench.json('gjbeam measure a.wav a.wav --set filter=sum --preset textbook');
  assertNear(brief.gain_db, 0, 0.01, 'the gain for less than one frame of the analysis');
});
