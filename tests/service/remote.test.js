// The commands that talk to a daemon, against the real one.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { startDaemon } from '../support/daemon.js';
import { startJackd } from '../support/jack.js';
import { Child, built, defer, run, temporaryFolder, until } from '../support/processes.js';
import { refused, succeeded } from './outcome.js';

const json = async (outcome) => JSON.parse(await succeeded(outcome));

function watch(t, daemon, ...args) {
  const child = new Child([built('gjbeam'), 'watch', '--state-dir', daemon.stateDir, ...args]);
  defer(t, () => child.stop());
  return child;
}

test('get and set', async (t) => {
  const daemon = await startDaemon(t);
  const client = await daemon.connect();

  assert.equal(await succeeded(daemon.gjbeam('set', 'lambda=0.99995', 'filter=fir')), '');
  const values = await client.call('get');
  assert.deepEqual([values.filter, values.lambda], ['fir', 0.99995]);
  assert.equal(await succeeded(daemon.gjbeam('get', 'lambda')), '0.99995\n');
  assert.deepEqual(await json(daemon.gjbeam('get', '--json', 'Spectral.mu')), { 'spectral.mu': 1 });

  await succeeded(daemon.gjbeam('set', 'steer_deg', '-20', 'Bypass', 'on', 'mu=0,25'));
  assert.equal(await succeeded(daemon.gjbeam('get', 'mu', 'bypass')), 'mu=0.25\nbypass=true\n');
  assert.deepEqual(await json(daemon.gjbeam('get', '--json', 'steer_deg')), { steer_deg: -20 });
  assert.equal((await json(daemon.gjbeam('set', '--json', 'mute=yes'))).mute, true);

  await t.test('what get prints, set takes back', async () => {
    const saved = await succeeded(daemon.gjbeam('get'));
    await succeeded(daemon.gjbeam('set', 'mu=0.5', 'mute=off'));
    await succeeded(daemon.gjbeam('set', ...saved.trim().split('\n')));
    assert.equal(await succeeded(daemon.gjbeam('get')), saved);
  });

  await t.test('a refusal says why and changes nothing', async () => {
    const before = await client.call('get');
    await refused(daemon.gjbeam('set', 'mute=off', 'steer_deg=120'), 2, /-90 to 90/);
    await refused(daemon.gjbeam('set', 'mute=off', 'lamda=1'), 2, /did you mean 'lambda'/);
    await refused(daemon.gjbeam('set', 'filter=spectrl'), 2, /spectral/);
    await refused(daemon.gjbeam('get', 'bypas'), 2, /did you mean 'bypass'/);
    await refused(daemon.gjbeam('set', 'mute'), 2, /=/);
    await refused(daemon.gjbeam('set'), 2, /NAME=VALUE/);
    assert.deepEqual(await client.call('get'), before);
  });
});

test('status tells a script that there is no JACK server', async (t) => {
  const daemon = await startDaemon(t);
  assert.match(await succeeded(daemon.gjbeam('status')), /JACK +no server[^]*error: /);
  assert.equal((await json(daemon.gjbeam('status', '--json'))).jack.connected, false);
  assert.equal((await daemon.gjbeam('status', '--check')).code, 1);
  await refused(daemon.gjbeam('record', 'start'), 1, /JACK/);
  await watch(t, daemon).logged(/error: .*JACK/);
});

test('presets', async (t) => {
  const daemon = await startDaemon(t);
  const preset = (...args) => daemon.gjbeam('preset', ...args);
  const name = 'Küche "2" $HOME';
  await succeeded(daemon.gjbeam('set', 'postfilter_db=7'));
  await succeeded(preset('save', name));
  assert((await succeeded(preset('--names'))).split('\n').includes(name));

  // As Windows would save it.
  const file = join(temporaryFolder(t), 'kitchen.json');
  const text = await succeeded(preset('export', name));
  writeFileSync(file, `\ufeff${text.replaceAll('\n', '\r\n')}`);
  await refused(preset('import', file), 2, /already|exists/);
  await succeeded(preset('import', file, '--replace'));
  assert.equal(await succeeded(preset('import', file, 'copy')), 'copy\n');

  await succeeded(preset('delete', name));
  await succeeded(daemon.gjbeam('set', 'postfilter_db=0'));
  assert.equal((await json(preset('load', 'copy', '--json'))).postfilter_db, 7);
  const { presets } = await json(preset('list', '--json'));
  assert.deepEqual(
    presets.filter((entry) => !entry.builtin).map((entry) => entry.name),
    ['copy'],
  );

  await refused(preset('load', 'coppy'), 2, /did you mean 'copy'/);
  await refused(preset('laod', 'copy'), 2, /did you mean 'load'/);
  await refused(preset('load'), 2, /takes NAME/);
  await refused(preset('import', `${file}.absent`), 1, /No such file/);
  writeFileSync(file, text, 'utf16le');
  await refused(preset('import', file), 1, /not UTF-8/);
  writeFileSync(file, text.padEnd(40_000));
  await refused(preset('import', file), 1, /too long/);
});

test('with audio running, over TLS', async (t) => {
  const folder = temporaryFolder(t);
  const [cert, key, take] = ['cert.pem', 'key.pem', 'take.wav'].map((name) => join(folder, name));
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=box.test';
  await succeeded(run('openssl', [...request.split(' '), '-out', cert, '-keyout', key]));
  const args = ['--demo', '--tls-cert', cert, '--tls-key', key];
  const daemon = await startDaemon(t, { server: await startJackd(t), args });
  await until(async () => (await daemon.gjbeam('status', '--check')).code === 0, 'audio');

  await t.test('status and pair', async () => {
    assert.match(
      await succeeded(daemon.gjbeam('status')),
      /48000 Hz, period 1024[^]*Inputs +the demo/,
    );
    const { url } = await json(daemon.gjbeam('pair', '--json', '--host', 'box.test'));
    assert.equal(url, `https://box.test:${daemon.httpPort}/#token=${daemon.token}`);
    await refused(daemon.gjbeam('pair', '--revoke', '--host', 'https://box.test'), 2, /--host/);
    assert(url.endsWith(daemon.token));
  });

  await t.test('watch prints as many readings as asked', async () => {
    const readings = ['watch', '--count', '9', '--interval', '0'];
    const lines = (await succeeded(daemon.gjbeam(...readings, '--json'))).trim().split('\n');
    const meters = lines.map((line) => JSON.parse(line).meters).filter(Boolean);
    assert.equal(meters.length, 9);
    assert(new Set(meters.map((reading) => reading.mse_db)).size > 1);
    assert.equal((await succeeded(daemon.gjbeam(...readings))).match(/%$/gm).length, 9);
  });

  await t.test('watch ends quietly with its reader', async () => {
    const pipeline = '"$0" watch --interval 0 --state-dir "$1" | head -n 1';
    const outcome = await run('sh', ['-c', pipeline, built('gjbeam'), daemon.stateDir]);
    assert.deepEqual([outcome.code, outcome.stderr], [0, '']);
  });

  await t.test('scene, aim and reset', async () => {
    assert.equal(await succeeded(daemon.gjbeam('scene', 'Keyboard')), '');
    assert.match(await succeeded(daemon.gjbeam('scene')), /^ {2}rival[^]*^\* keyboard/m);
    await refused(daemon.gjbeam('scene', 'beach'), 2, /one of rival, cafe/);
    await succeeded(daemon.gjbeam('set', 'steer_deg=25'));
    const [, angle] = /^steer_deg=(.*)\nspacing_cm=/.exec(await succeeded(daemon.gjbeam('aim')));
    assert(Math.abs(Number(angle)) < 10, angle);
    assert.equal(await succeeded(daemon.gjbeam('get', 'steer_deg')), `${angle}\n`);
    assert.equal(await succeeded(daemon.gjbeam('reset')), '');
  });

  await t.test('a recording is made, fetched whole and deleted', async () => {
    const record = (...words) => daemon.gjbeam('record', ...words);
    const name = (await succeeded(record('start'))).trim();
    const entry = async () => (await json(record('--json'))).recordings[0];
    await until(async () => (await entry()).seconds > 1, 'a second of audio');
    assert.equal(await succeeded(record('stop')), `${name}\n`);
    await succeeded(record('download', name, take));
    assert(readFileSync(take).equals(readFileSync(join(daemon.stateDir, 'recordings', name))));
    await refused(record('download', name, '/dev/full'), 1, /No space/);
    await succeeded(record('delete', name));
    assert.equal(await succeeded(record('list', '--names')), '');
    await refused(record('download', name, `${take}.2`), 2, /recording/);
    assert(!existsSync(`${take}.2`));
    await refused(record('start', 'long'), 2, /SECONDS/);
  });

  await t.test('watch shows a change by OSC, and ends with 3 when the daemon does', async () => {
    const watcher = watch(t, daemon);
    await watcher.logged(/gain dB/);
    (await daemon.osc()).send('/gjbeam/postfilter_db', 'f', 3);
    await watcher.logged(/changed: postfilter_db=3\n/);
    await daemon.stop();
    assert.equal(await watcher.exited, 3);
  });
});

test('wire', async (t) => {
  const server = await startJackd(t);
  const daemon = await startDaemon(t, { server });
  const wire = (...words) => daemon.gjbeam('wire', ...words);
  const lists = (pattern) => until(async () => pattern.test(await succeeded(wire())), `${pattern}`);
  await lists(/Inputs +system:capture_1, system:capture_2 \(automatic\)[^]*take audio:\n +system/);

  const swapped = ['--input', 'system:capture_2, system:capture_1'];
  await refused(wire(...swapped, '--output', 'system:playbak_2'), 2, /are system:playback_2, /);
  await refused(wire('--input', 'a:1,'.repeat(8) + 'a:9'), 2, /eight/);
  await refused(wire('--microphone', 'maybe'), 2, /on or off/);
  await refused(daemon.gjbeam('scene', 'cafe'), 1, /only the demo/);
  await lists(/\(automatic\)\nOutputs +none/);

  const outputs = ['--output', 'system:playback_1', '--output', 'system:playback_2'];
  await succeeded(wire(...swapped, ...outputs, '--speakers', 'system:capture_1'));
  await lists(/capture_2, system:capture_1\nSpeakers +system:capture_1, none\nOutputs .*_1, .*_2/);
  await succeeded(wire('--input', 'none', '--speakers', 'none', '--output', 'late:in', '--later'));
  await server.wired({ in_1: [], in_2: [], speaker_1: [], out: [] });
  assert.match(await succeeded(daemon.gjbeam('status')), /waits for late:in/);
});

test('pair --revoke shuts out everyone at once', async (t) => {
  const daemon = await startDaemon(t);
  const [old, phone, watcher] = [daemon.token, await daemon.connect(), watch(t, daemon)];
  await watcher.logged(/JACK/);
  assert.equal(await succeeded(daemon.gjbeam('pair', '--token')), `${old}\n`);

  // Until the daemon has all the clients that it takes.
  await assert.rejects(
    async () => {
      for (;;) await daemon.connect();
    },
    { code: -32003 },
  );
  const token = (await succeeded(daemon.gjbeam('pair', '--revoke', '--token'))).trim();
  assert.notEqual(token, old);
  assert.deepEqual([await phone.closed, await watcher.exited], [4401, 4]);
  await (await daemon.connect({ auth: false })).call('auth', { token });

  writeFileSync(join(daemon.stateDir, 'token'), old);
  await refused(daemon.gjbeam('get'), 4, /token/);
});

test('the token goes neither to a proxy nor to the port of a stopped daemon', async (t) => {
  let visits = 0;
  const listen = async (port) => {
    const server = createServer((socket) => socket.destroy()).on('connection', () => visits++);
    defer(t, () => server.close());
    await once(server.listen(port, '127.0.0.1'), 'listening');
    return server.address().port;
  };
  const daemon = await startDaemon(t);
  const proxy = { http_proxy: `127.0.0.1:${await listen(0)}` };
  await succeeded(run(built('gjbeam'), ['get', '--state-dir', daemon.stateDir], proxy));

  await daemon.stop();
  await listen(daemon.httpPort);
  await refused(daemon.gjbeam('get'), 3, /not running/);
  assert.equal(visits, 0);
});
