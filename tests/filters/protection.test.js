// Every filter inside the whole engine, with microphones whose gains are 3 dB apart.
import assert from 'node:assert/strict';
import test from 'node:test';

import { Workbench } from '../tools/tool.js';

/**
 * @param {import('node:test').TestContext} t
 * @param {string} scene
 * @returns {{filter: string, gain_db: number, talker_db: number, distortion_db: number}[]}
 */
function compare(t, scene) {
  const bench = new Workbench(t);
  const microphones = '--seconds 12 --rate 16000 --mismatch 3 --sensor-snr 40';
  bench.succeeds(`gjbeam simulate scene.wav ${microphones} ${scene}`);
  const rows = JSON.parse(
    bench.succeeds('gjbeam measure scene.wav --compare --json --set postfilter_db=0'),
  );
  assert.ok(rows.length >= 10);
  return rows;
}

test('no filter cancels a lone talker in a reverberant room', (t) => {
  for (const row of compare(t, '--spacing 18 --t60 0.4 --talker book,angle=5,distance=1.5'))
    assert.ok(Math.abs(row.talker_db) < 1.5 && row.distortion_db < -6, JSON.stringify(row));
});

test('no filter adds to a rival who pauses, and the linear ones take from it', (t) => {
  for (const row of compare(t, '--t60 0.2 --talker book --jammer cards,angle=60')) {
    const least = ['fir', 'volterra', 'hebbian'].includes(row.filter) ? 1.5 : -0.5;
    assert.ok(row.gain_db > least, JSON.stringify(row));
  }
});
