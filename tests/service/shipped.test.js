// The files that are installed beside the programs agree with them.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { startDaemon } from '../support/daemon.js';
import { built, run, temporaryFolder } from '../support/processes.js';
import { succeeded } from './outcome.js';

const source = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const help = (program, ...args) => succeeded(run(built(program), [...args, '--help']));
const sample = readFileSync(source('systemd/etc/gjbeam/gjbeam.conf'), 'utf8');

/** What Bash would offer at the end of the line. */
async function completions(line) {
  const script = `source "$0"; COMP_LINE=$1 COMP_POINT=\${#1}
    _gjbeam "\${1%% *}"; printf '%s\\n' "\${COMPREPLY[@]}"`;
  const env = { PATH: `${built('.')}:${process.env.PATH}` };
  const args = ['-c', script, source('man/completion/gjbeamd'), line];
  return (await succeeded(run('bash', args, env))).split('\n').filter(Boolean);
}

test('the manual pages hold all of the help, and format without a warning', async (t) => {
  const commands = (await completions('gjbeam ')).map((command) => ['gjbeam', command]);
  assert(commands.length >= 8);
  const words = (text) => text.toLowerCase().replace(/[\s:]+/g, ' ');
  const pages = {};
  for (const program of ['gjbeam', 'gjbeamd']) {
    const options = ['-man', '-ww', '-k', '-Tutf8', '-P-cbou', '-rLL=2000n'];
    const { code, stdout, stderr } = await run('groff', [...options, built(`man/${program}.1`)]);
    if (code === 'ENOENT') return t.skip('groff is not installed');
    assert.equal(stderr, '');
    pages[program] = words(stdout);
  }
  for (const [program, ...command] of [['gjbeam'], ['gjbeamd'], ...commands])
    for (const line of (await help(program, ...command)).replace('Usage:', '').split('\n'))
      assert(pages[program].includes(words(line).trim()), `${program}.1 lacks: ${line}`);
});

test('completion knows commands, options, parameters and presets', async (t) => {
  assert.deepEqual(await completions('gjbeam wa'), ['watch']);
  assert.deepEqual(await completions('gjbeam pair --re'), ['--revoke']);
  assert.deepEqual(await completions('gjbeamd --osc'), ['--osc', '--osc-allow', '--osc-prefix']);
  assert.deepEqual(await completions('gjbeam get mu lam'), ['lambda']);
  assert.deepEqual(await completions('gjbeam set lam'), ['lambda=']);
  assert.deepEqual(await completions('gjbeam set mute=on rule=r'), ['rls']);
  assert.deepEqual(await completions('gjbeamd --set filter=spe'), ['spectral']);
  assert.deepEqual(await completions('gjbeam record d'), ['download', 'delete']);
  assert.deepEqual(await completions('gjbeam process '), [], 'files are left to Bash');

  const daemon = await startDaemon(t, { args: ['--demo'] });
  await succeeded(daemon.gjbeam('preset', 'save', 'my $(room)'));
  const offered = await completions(`gjbeam preset --state-dir ${daemon.stateDir} load my`);
  assert.deepEqual(offered, ['my\\ \\$\\(room\\)']);
  assert.deepEqual(await completions(`gjbeam scene --state-dir ${daemon.stateDir} ca`), ['cafe']);
});

test('the sample configuration is valid, also with its examples switched on', async (t) => {
  const folder = temporaryFolder(t);
  const file = join(folder, 'gjbeam.conf');
  for (const text of [sample, sample.replace(/^#(?!tls)(?=[a-z])/gm, '')]) {
    writeFileSync(file, text);
    await succeeded(run(built('gjbeamd'), ['--config', file, '--state-dir', folder, '--check']));
  }
});

test('the sample configuration shows every key', async () => {
  const keys = [...sample.matchAll(/^#?([a-z-]+) = /gm)].map((match) => `--${match[1]}`);
  const others = ['--config', '--check', '--preset', '--set', '--state-dir', '--help', '--version'];
  assert.deepEqual(new Set([...keys, ...others]), new Set(await completions('gjbeamd --')));
});

test('each system unit has an exposure of 2.5 or less', async (t) => {
  for (const unit of ['gjbeam', 'gjbeam@', 'gjbeam-jack@']) {
    const args = ['security', '--offline=true', '--threshold=25', built(`systemd/${unit}.service`)];
    const outcome = run('systemd-analyze', args);
    if ((await outcome).code === 'ENOENT') return t.skip('systemd-analyze is not installed');
    await succeeded(outcome);
  }
});
