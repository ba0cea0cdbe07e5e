// The papers' figures through the real engine: the quick form, or with GJBEAM_LONG set the full.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { assertNear, Workbench } from './tool.js';

const form = process.env.GJBEAM_LONG ? '' : '--quick';
const bench = new Workbench({ after });
const tables = bench.json(`gjbeam reproduce ${form} --svg figures`);

const row = (table, label) => tables[table].rows.find((candidate) => candidate.label === label);

/** @param {(row: {label: string, paper: number}) => number} tolerance */
function assertMatches(table, count, tolerance) {
  const rows = tables[table].rows.filter(({ paper }) => paper !== null);
  assert.equal(rows.length, count);
  for (const each of rows) assertNear(each.ours, each.paper, tolerance(each), each.label);
}

test('section 1.2, within the scatter of its 80,000 samples', () => {
  assertMatches('section-1.2', 3, () => 0.004);
});

test('table 3.1, to 0.01 dB', () => {
  assertMatches('table-3.1', 20, () => 0.01);
});

test('the unconstrained Wiener filter cancels completely, and a short one as in figure 3.8', () => {
  assertMatches('equation-3.25', 2, () => 1e-8);
  assertMatches('figure-3.8', 2, ({ paper }) => 0.01 * paper);
});

test('table 5.2, within 3%', () => {
  assertMatches('table-5.2', 18, ({ paper }) => 0.03 * paper);
});

test('Bayes filters for the Laplace and Gamma jammers, and with a talker', () => {
  // From numerical integration of equation D.9.
  assertNear(row('figure-5.3', 'laplace, N = 8').ours, 0.14, 0.007);
  assertNear(row('figure-5.3', 'gamma, N = 8').ours, 0.067, 0.004);
  assertMatches('section-5.1', 2, () => 0.6);
});

test('table 5.3, within 4%, and the perceptrons within 10%', () => {
  const share = (label) => (/perceptron/.test(label) ? 0.1 : 0.04);
  assertMatches('table-5.3', 9, ({ label, paper }) => share(label) * paper);
  const [earlier, later] = tables['table-5.3'].rows.filter(({ paper }) => paper === null);
  assert.ok(later.ours < 0.97 * earlier.ours, 'Volterra under LMS is still falling');
});

test('off-line filters lie between the linear and the Bayes limit', () => {
  for (const { label, ours } of [...tables['figure-5.5'].rows, ...tables['figure-5.6'].rows]) {
    const n = Number(/N = (\d+)/.exec(label)[1]);
    assert.ok(ours < 2 / (n + 2) && ours > 12 / ((n + 3) * (n + 4)), `${label}: ${ours}`);
  }
});

test('tables 5.4 and 5.5, in their pattern', () => {
  const cell = (table, n, lambda, filter) => row(table, `N = ${n}, lambda = ${lambda}, ${filter}`);
  const lead = (table, n, lambda, column = 'ours') =>
    cell(table, n, lambda, 'Volterra')[column] - cell(table, n, lambda, 'FIR')[column];
  assertNear(lead('table-5.4', 5, 0.99), 1.9, 1, 'with a talker, the lead of a short Volterra');
  assert.ok(lead('table-5.4', 20, 1) < 0, 'a long one loses');
  assertNear(lead('table-5.5', 20, 0.99), 8.4, 4, 'with no talker, the lead of a long one');
  for (const n of [5, 10, 20]) {
    assert.ok(lead('table-5.5', n, 0.99) > lead('table-5.5', n, 0.998));
    assert.ok(lead('table-5.5', n, 0.998) > lead('table-5.5', n, 1));
    for (const table of ['table-5.4', 'table-5.5']) {
      assertNear(cell(table, n, 1, 'FIR').ours, cell(table, n, 1, 'FIR').paper, 1.5);
      assert.ok(lead(table, n, 0.99, 'beside') < 0, 'a priori, the lead is a loss');
    }
  }
});

test("Girolami's conditions come in his order, with the network ahead of LMS in rooms", () => {
  const gain = (room, method = 'Laplacian rule') => row('girolami', `${room}, ${method}`).ours;
  assert.ok(gain('anechoic') > 15 && gain('anechoic') > gain('symmetric room'));
  assert.ok(gain('symmetric room') > gain('head in a room'));
  assertNear(gain('head in a room'), 5, 1.5);
  for (const room of ['symmetric room', 'head in a room'])
    assert.ok(gain(room) > gain(room, 'LMS canceller'), room);
});

test('five figures are drawn', () => {
  const names = ['3.8', '5.3', '5.5', '5.6', '5.7'].map((number) => `figure-${number}.svg`);
  assert.deepEqual(bench.files('figures'), names);
  for (const name of names) {
    const svg = bench.bytes(`figures/${name}`).toString();
    assert.match(svg, /^<svg [^]*points="[^"]{200}[^]*<\/svg>\n$/);
    assert.doesNotMatch(svg, /nan|inf/);
  }
});

test('one experiment can be picked, and missing speech is named', () => {
  assert.match(bench.succeeds('gjbeam reproduce TABLE-3.1'), /^table-3\.1: .*\n(.+\n){21}\n$/);
  bench.fails('GJBEAM_SPEECH_DIR=. gjbeam reproduce table-5.4', 1, /pocketsphinx-testdata/);
});
