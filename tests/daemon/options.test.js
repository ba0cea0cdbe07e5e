// The command line, --check, reloading, and the log.
import assert from 'node:assert/strict';
import { closeSync, fstatSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { readdirSync, writeFileSync } from 'node:fs';
import { spawnSync } from 'node:child_process';
import { get } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { Daemon, startDaemon } from '../support/daemon.js';
import { Child, built, defer, run, temporaryFolder } from '../support/processes.js';
import { FaultyDaemon } from './rig.js';

const noServer = { JACK_DEFAULT_SERVER: 'gjbeam-test-absent' };
const freePorts = ['--http', '127.0.0.1:0', '--osc', '127.0.0.1:0'];

test('a mistake ends with status 2 and its cause, and leaves no state', async (t) => {
  const home = temporaryFolder(t);
  const env = { ...noServer, XDG_CONFIG_HOME: home, XDG_STATE_HOME: home };
  for (const [args, message] of [
    [['--dmeo'], /unknown option '--dmeo'; did you mean '--demo'/],
    [['--http'], /--http needs a value/],
    [['--http', 'nowhere'], /--http: /],
    [['--name', '../up'], /--name: must be/],
    [['--name', 'default'], /a JACK server's name/],
    [['--name', noServer.JACK_DEFAULT_SERVER], /a JACK server's name/],
    [['--lan', 'yes'], /unknown option 'yes'/],
    [['--speakers', 'a:1,a:2,a:3'], /one port or two/],
    [['--scene', 'beach'], /one of rival, cafe/],
    [['--osc-prefix', '/a b'], /--osc-prefix: /],
    [['--input', 'a:1,'.repeat(8) + 'a:9'], /1 to 8 ports/],
    [['--array', 'ring:4'], /number of microphones and their diameter/],
    [['--array', 'ring:4:6', '--input', 'a:1,a:2'], /4 microphones, but 2 inputs/],
    [['--tls-cert', 'a.pem'], /both or neither/],
    [['--tls-cert', 'a.pem', '--tls-key', 'b.pem'], /a\.pem/],
    [['--config', join(home, 'absent.conf')], /absent\.conf: No such file/],
    [['--set', 'steer_deg=100'], /-90 to 90/],
    [['--preset', 'speach'], /did you mean 'speech'/],
  ]) {
    const { code, stderr } = await run(built('gjbeamd'), ['--check', ...args], env);
    assert.equal(code, 2);
    assert.match(stderr, message);
  }
  assert.equal((await run(built('gjbeamd'), ['--check', '--demo', '--set=mu=0,5'], env)).code, 0);
  assert.deepEqual(readdirSync(home), []);

  const refused = await run(
    built('gjbeamd'),
    [...freePorts, '--set', 'fir.weights=absent', '--set', 'filter=fir'],
    env,
  );
  assert.equal(refused.code, 2);
  assert(!readdirSync(join(home, 'gjbeam')).includes('settings.json'));
});

test('a port that is taken is named', async (t) => {
  const { httpPort } = await startDaemon(t);
  const second = startDaemon(t, { args: ['--http', `127.0.0.1:${httpPort}`] });
  await assert.rejects(second, new RegExp(`${httpPort}.*in use`));
});

test('gjbeam finds the only daemon, or one by name, with no other flag', async (t) => {
  const home = temporaryFolder(t);
  const env = { ...noServer, XDG_CONFIG_HOME: home, XDG_STATE_HOME: home };
  const start = (/** @type {string} */ name) => {
    const child = new Child([built('gjbeamd'), '--name', name, ...freePorts], env);
    defer(t, () => child.stop());
    return child.logged(/page at/);
  };
  const status = (/** @type {string[]} */ ...args) =>
    run(built('gjbeam'), ['status', '--json', ...args], env);
  await start('hall');
  assert.equal(JSON.parse((await status('--name', 'hall')).stdout).name, 'hall');
  await start('gjbeam');
  assert.equal(JSON.parse((await status()).stdout).name, 'gjbeam');
  assert.match((await status('--name', 'stage')).stderr, /no daemon called stage/);
});

test('SIGHUP takes a good configuration and keeps the old one over a bad one', async (t) => {
  const daemon = new Daemon(t);
  const file = join(daemon.stateDir, 'gjbeam', 'gjbeam.conf'); // where the user's own is looked for
  mkdirSync(join(daemon.stateDir, 'gjbeam'));
  writeFileSync(file, 'host = one.test\noutput = first:in\n');
  let client = await (await daemon.start()).connect();
  const admits = (/** @type {string} */ host) =>
    new Promise((done) =>
      get(daemon.url, { headers: { host }, agent: false }, (reply) =>
        done(reply.resume().statusCode === 200),
      ),
    );
  const now = async () => [
    await admits('one.test'),
    await admits('two.test'),
    ...(await client.call('status')).wiring.outputs,
  ];
  const reload = (/** @type {string} */ text, /** @type {RegExp} */ outcome) => {
    writeFileSync(file, text);
    daemon.child.log = '';
    daemon.child.process.kill('SIGHUP');
    return daemon.child.logged(outcome);
  };
  assert.deepEqual(await now(), [true, false, 'first:in']);
  await reload(
    'host = two.test\noutput = second:in\nhots = x\n',
    /old configuration: .*gjbeam.conf:3: .*did you mean 'host'/,
  );
  assert.deepEqual(await now(), [true, false, 'first:in']);
  await reload('host = two.test\noutput = second:in\n', /reloaded/);
  assert.deepEqual(await now(), [false, true, 'second:in']);

  // Whichever came last holds: a choice on the page, or an edit of the file.
  await client.call('wire', { outputs: ['picked:in'] });
  client = await (await daemon.restart()).connect();
  assert.deepEqual(await now(), [false, true, 'picked:in']);
  writeFileSync(file, '');
  client = await (await daemon.restart()).connect();
  assert.deepEqual(await now(), [false, false]);
});

test('a reload that the disk holds up delays no call', async (t) => {
  const daemon = await new FaultyDaemon(t).start();
  const client = await daemon.connect();
  const file = join(daemon.stateDir, 'gjbeam', 'gjbeam.conf');
  mkdirSync(join(daemon.stateDir, 'gjbeam'));
  writeFileSync(file, 'speakers = late:out\nosc-prefix = /stage\n');
  daemon.fault('hang-in-open', true);
  daemon.child.process.kill('SIGHUP');
  await client.call('set', { gain_db: -1 });
  assert.deepEqual((await client.call('status')).wiring.speakers, []);
  daemon.fault('hang-in-open', false);
  await client.statusWhen(({ wiring }) => wiring.speakers[0] === 'late:out');
  const osc = await daemon.osc();
  osc.send('/stage/gain_db');
  assert.deepEqual(await osc.received('/stage/gain_db'), [-1]);
});

test('in the journal a line has its priority, and no name can forge another', (t) => {
  const path = join(temporaryFolder(t), 'journal');
  const journal = openSync(path, 'w');
  const { dev, ino } = fstatSync(journal, { bigint: true });
  spawnSync(built('gjbeamd'), ['--é\n<0>\x1b[2J'], {
    env: { ...process.env, JOURNAL_STREAM: `${dev}:${ino}` },
    stdio: ['ignore', 'ignore', journal],
  });
  closeSync(journal);
  assert.match(readFileSync(path, 'utf8'), /^<3>unknown option '--é\?<0>\?\[2J'[^\n]*\n$/);
});
