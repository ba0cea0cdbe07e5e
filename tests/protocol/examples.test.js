// Runs the examples of docs/protocol.md, and checks that the generated pages are current.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startDaemon } from '../support/daemon.js';
import { startJackd } from '../support/jack.js';
import { Child, built, defer, run, temporaryFolder, until } from '../support/processes.js';

/** @param {string} name */
const readDoc = (name) => readFileSync(new URL(`../../docs/${name}`, import.meta.url), 'utf8');

/** @param {string} language */
function blocks(language) {
  const fenced = readDoc('protocol.md').matchAll(/^```(\w*)\n(.*?)^```$/gms);
  return [...fenced].filter((block) => block[1] === language).map((block) => block[2]);
}

/**
 * Whether `actual` has all that `shown` has: the same values, or only the same types, or null.
 * @param {any} actual
 * @param {any} shown
 * @param {boolean} exactly
 * @returns {boolean}
 */
function fits(actual, shown, exactly) {
  if (Array.isArray(shown)) {
    if (!Array.isArray(actual)) return false;
    if (!exactly && actual.length === 0) return true;
    return shown.every((item) => actual.some((candidate) => fits(candidate, item, exactly)));
  }
  if (shown === null || typeof shown !== 'object')
    return exactly ? actual === shown : actual === null || typeof actual === typeof shown;
  return Object.keys(shown).every((key) => fits(actual?.[key], shown[key], exactly));
}

test('the WebSocket examples are what the daemon says', async (t) => {
  const daemon = await startDaemon(t, { server: await startJackd(t), args: ['--demo'] });
  const setUp = await daemon.connect();
  await setUp.statusWhen((status) => status.jack.connected);
  await setUp.close();
  const client = await daemon.connect({ auth: false });
  const received = client.notifications;
  const steps = [...blocks('jsonrpc').join('').matchAll(/^(-->|<--|<~~) (.*(?:\n .*)*)/gm)];
  assert(steps.length > 40);

  let recording = '';
  for (const [, arrow, text] of steps) {
    const filled = text.replace('TOKEN', daemon.token).replace('RECORDING', recording);
    if (arrow === '-->') {
      client.socket.send(filled);
      continue;
    }
    const shown = JSON.parse(filled);
    const answers = (/** @type {any} */ message) =>
      shown.id ? message.id === shown.id : fits(message, shown, arrow === '<--');
    const message = await until(() => received.find(answers), filled);
    assert(fits(message, shown, arrow === '<--'), `${JSON.stringify(message)}\nis not\n${filled}`);
    assert.equal(message.jsonrpc, '2.0');
    if (text.includes('RECORDING')) recording ||= message.result.name;
  }
  assert.equal(await client.closed, 4401);
});

test('the shell examples do what their comments say', async (t) => {
  const daemon = await startDaemon(t);
  const client = await daemon.connect();
  const lines = blocks('sh').join('').trim().split('\n');
  assert(lines.length >= 10);
  for (const line of lines) {
    const command = line.replace(/\b874[01]\b/, (port) =>
      String(port === '8740' ? daemon.httpPort : daemon.oscPort),
    );
    const result = await run('sh', ['-c', command], { TOKEN: daemon.token, no_proxy: '*' });
    assert.equal(result.code, 0, `${line}\n${result.stderr}`);
    const [, name, value] = /# (\w+) is now (\S+)/.exec(line) ?? [];
    if (name) await until(async () => `${(await client.call('get'))[name]}` === value, line);
    else assert.match(result.stdout, /gjbeam|MAX/);
  }
});

test('the Pure Data example sets a value and hears it back', async (t) => {
  if ((await run('pd', ['-version'])).code !== 0) return t.skip('Pure Data is not installed');
  const daemon = await startDaemon(t);
  const patch = join(temporaryFolder(t), 'example.pd');
  writeFileSync(patch, readDoc('examples/control.pd').replace('8741', `${daemon.oscPort}`));
  const pd = new Child(['pd', '-nogui', '-nosound', '-nomidi', '-nrt', '-noprefs', patch]);
  defer(t, () => pd.stop());
  await pd.logged(/gjbeam: subscribed 60/);
  await pd.logged(/gjbeam: mu 0.25/);
});

test('the references are current', async () => {
  for (const name of ['meters', 'parameters']) {
    const { stdout } = await run(built(`tests/protocol/${name}_page`), []);
    assert(stdout === readDoc(`${name}.md`), 'run `make parameters-page`');
  }
});
