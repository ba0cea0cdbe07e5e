import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertNear, Workbench } from './tool.js';

test('a pair has the cosine pattern, and aliases where the paths differ by a wavelength', (t) => {
  const bench = new Workbench(t);
  const study = bench.json('gjbeam pattern --spacing 20 --hz 1000 --steer 30 --jammer -30');
  assertNear(study.grating_hz, 343 / 0.2 / 1.5, 1e-3);
  assert.deepEqual(study.aliasing_hz.map(Math.round), [0, 1715, 3430, 5145, 6860]);
  study.angle_deg.forEach((angle, i) => {
    const half = ((Math.PI * 1000 * 0.2) / 343) * (Math.sin((angle * Math.PI) / 180) - 0.5);
    const expected = 20 * Math.log10(Math.abs(Math.cos(half)));
    assertNear(study.frequencies[0].delay_and_sum.gain_db[i], expected, 1e-6, `${angle} degrees`);
  });
});

test('a small endfire array nears the square of its number of microphones', (t) => {
  const line = 'gjbeam pattern --microphones 4 --spacing 1 --steer 90 --hz 500';
  const beam = new Workbench(t).json(line).frequencies[0].maximum_likelihood;
  assertNear(beam.directivity_db, 10 * Math.log10(16), 0.02);
  assertNear(beam.gain_db.at(-1), 0, 1e-6);
});

test('the limit on sensitivity holds, for long arrays too', (t) => {
  const bench = new Workbench(t);
  for (const count of [3, 200]) {
    const line = `gjbeam pattern --microphones ${count} --spacing 1 --steer -90 --hz 300`;
    const [free] = bench.json(line).frequencies;
    const [limited] = bench.json(`${line} --sensitivity 0`).frequencies;
    assertNear(limited.maximum_likelihood.sensitivity_db, -0.005, 0.005);
    assertNear(limited.delay_and_sum.sensitivity_db, -10 * Math.log10(count), 1e-6);
    assert.ok(limited.maximum_likelihood.directivity_db > limited.delay_and_sum.directivity_db);
    assert.ok(limited.maximum_likelihood.directivity_db < free.maximum_likelihood.directivity_db);
  }
});

test('it prints tables, and draws both patterns at each frequency', (t) => {
  const bench = new Workbench(t);
  const text = bench.succeeds('gjbeam pattern --hz 1715,3430 --svg p.svg');
  assert.match(text, /^ +1715 +3\.01 +-3\.01 +3\.01 +-3\.01$/m);
  const svg = bench.bytes('p.svg').toString();
  assert.match(svg, /^<svg [^]*<\/svg>\n$/);
  assert.equal(svg.match(/points="[^"]{1000}/g).length, 4);
  bench.fails('gjbeam pattern --svg nowhere/p.svg', 1, /cannot write/);
});
