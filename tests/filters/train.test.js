// `gjbeam train` as a user runs it.
import assert from 'node:assert/strict';
import test from 'node:test';

import { Workbench } from '../tools/tool.js';

const FIR = '--preset textbook --set filter=fir --set taps=9';

/** @param {import('node:test').TestContext} t */
function benchWithJammer(t) {
  const bench = new Workbench(t);
  bench.succeeds('gjbeam simulate in.wav --jammer uniform,delay=1 --rate 8000');
  return bench;
}

test('several recordings train one set, and the result is printed', (t) => {
  const bench = benchWithJammer(t);
  const result = JSON.parse(bench.succeeds(`gjbeam train in.wav in.wav set.json ${FIR} --json`));
  assert.deepEqual([result.filter, result.weights, result.path], ['fir', 9, 'set.json']);
  assert.ok(Math.abs(result.mse - 0.2) < 0.01, `${result.mse}`);
  assert.equal(JSON.parse(bench.succeeds('cat set.json')).weights.length, 9);
});

test('a pipe is written to, and not replaced', (t) => {
  const bench = benchWithJammer(t);
  bench.succeeds(
    `mkfifo pipe.json; timeout 60 cat pipe.json > copy.json & gjbeam train in.wav pipe.json ${FIR}; wait`,
  );
  assert.equal(JSON.parse(bench.succeeds('test -p pipe.json && cat copy.json')).version, 1);
});

test('a failure names its cause, and leaves the older set and the recording alone', (t) => {
  const bench = benchWithJammer(t);
  bench.succeeds('gjbeam simulate fast.wav --jammer uniform,delay=1 --rate 16000');
  bench.succeeds('echo older > set.json; cp in.wav copy.wav');
  bench.fails('gjbeam train in.wav set.json', 2, /spectral has no weights to train/);
  bench.fails(`gjbeam train in.wav fast.wav set.json ${FIR}`, 1, /at 16000 Hz/);
  bench.fails(`gjbeam train in.wav set.json ${FIR} --set filter=pwl --set mu=0`, 2, /mu=0/);
  bench.fails(`gjbeam train in.wav ./in.wav ${FIR}`, 2, /in\.wav/);
  bench.fails(`gjbeam train in.wav nowhere/set.json ${FIR}`, 1, /nowhere\/set\.json/);
  assert.equal(bench.succeeds('cmp in.wav copy.wav && cat set.json'), 'older\n');
});
