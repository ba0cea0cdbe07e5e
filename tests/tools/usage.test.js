import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Workbench } from './tool.js';

test('every command has help with examples, within 80 columns', (t) => {
  const bench = new Workbench(t);
  const commands = bench.succeeds('gjbeam --help').match(/(?<=^ {2})[a-z]+/gm);
  for (const name of ['process', 'simulate', 'measure', 'train', 'pattern', 'reproduce'])
    assert.ok(commands.includes(name), name);
  for (const name of commands) {
    const help = bench.succeeds(`gjbeam ${name} --help`);
    assert.match(help, new RegExp(`^Usage: gjbeam ${name} [^]*\nExamples:\n.*gjbeam `));
    assert.equal(bench.succeeds(`gjbeam help ${name}`), help);
    for (const line of help.split('\n')) assert.ok(line.length <= 80, line);
  }
  assert.match(bench.succeeds('gjbeam --version'), /^gjbeam \d+\.\d+/);
});

test('a wrong command line is refused with its cause', (t) => {
  const bench = new Workbench(t);
  for (const [line, message] of [
    ['', /^Usage: gjbeam COMMAND/],
    ['proces a b', /did you mean 'process'/],
    ['process a', /needs IN\.\.\. OUT/],
    ['process a b --keep-dealy', /unknown option --keep-dealy; did you mean 'keep-delay'/],
    ['process a b -x', /unknown option -x; see/],
    ['process a b --keep-delay=1', /--keep-delay takes no value/],
    ['process a b --preset', /--preset needs a value/],
    ['process a b --format mp3', /one of auto, pcm16, pcm24, pcm32, float/],
    ['process a b $(printf -- "--set mu=1 %.0s" {1..257})', /at most 256 times/],
    ['pattern extra', /did not expect "extra"/],
    ['pattern --spacing wide', /--spacing must be a number/],
    ['pattern --spacing nan', /--spacing must be a number/],
    ['pattern --steer -91', /from -90 to 90, not -91/],
    ['pattern --microphones 2.5', /whole number/],
    ['pattern --hz 100,,200', /--hz must be a number/],
    ['pattern --hz $(seq -s, 17)', /at most 16 numbers/],
    ['reproduce table-9', /one of section-1.2, table-3.1/],
  ])
    bench.fails(`gjbeam ${line}`, 2, message);
});

test('options take any order, an equals sign and a decimal comma', (t) => {
  const bench = new Workbench(t);
  assert.equal(
    bench.succeeds('gjbeam --state-dir . pattern --steer=-30 --spacing 2,5'),
    bench.succeeds('gjbeam pattern --spacing 2.5 --steer -30'),
  );
});

test('output that cannot be written is a failure', (t) => {
  new Workbench(t).fails('gjbeam pattern >/dev/full', 1, /standard output: No space left/);
});
