// The page, downloads, metrics and TLS.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { copyFileSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { Agent } from 'node:http';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import { test } from 'node:test';
import { FaultyDaemon } from '../daemon/rig.js';
import { Daemon, startDaemon } from '../support/daemon.js';
import { startJackd } from '../support/jack.js';
import { Child, built, defer, run, temporaryFolder, until } from '../support/processes.js';
import { bearer, get, request } from './web.js';

test('the page is served with a strict policy, over one connection', async (t) => {
  const daemon = await startDaemon(t);
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  t.after(() => agent.destroy());
  const page = await get(daemon.url, { agent });
  assert.match(page.headers['content-type'], /^text\/html/);
  assert.match(page.headers['content-security-policy'], /^default-src 'none'; script-src 'self';/);
  assert.doesNotMatch(page.headers['content-security-policy'], /unsafe|\*/);
  const [socket] = Object.values(agent.freeSockets).flat();

  const head = await get(daemon.url, { agent, method: 'HEAD' });
  assert.equal(Number(head.headers['content-length']), page.body.length);
  for (const path of ['/token', '/../token', '/%2e%2e/token'])
    assert([403, 404].includes((await get(daemon.url, { path })).status));
  assert.equal((await get(`${daemon.url}/absent`, { agent })).status, 404);
  assert.equal(Object.values(agent.freeSockets).flat()[0], socket);
  assert.equal((await get(daemon.url, { method: 'POST' })).status, 405);
  assert.equal((await get(daemon.url, { headers: { cookie: 'a'.repeat(8000) } })).status, 200);
});

test('metrics need the token in a header', async (t) => {
  const daemon = await startDaemon(t);
  await daemon.connect();
  const url = `${daemon.url}/metrics`;
  assert.equal((await get(url)).status, 401);
  assert.equal((await get(`${url}?token=${daemon.token}`)).status, 401);
  assert.equal((await get(url, bearer({ token: '0'.repeat(32) }))).status, 401);
  const { text } = await get(url, bearer(daemon));
  for (const line of text.trim().split('\n'))
    assert.match(line, /^# (HELP|TYPE) gjbeam_\w+ .+$|^gjbeam_\w+(\{\w+="\w+"\})? [\d.e+-]+$/);
  for (const name of ['load_ratio', 'xruns_total', 'resets_total', 'clips_total{port="in_1"}'])
    assert(text.includes(`\ngjbeam_${name} 0\n`), name);
  assert(text.includes('\ngjbeam_clients{protocol="websocket"} 1\n'));
});

test('downloads take the token or a ticket, and revoking ends everything', async (t) => {
  const daemon = await startDaemon(t, { server: await startJackd(t), args: ['--demo'] });
  const [client, phone] = [await daemon.connect(), await daemon.connect()];
  await client.statusWhen((status) => status.jack.connected);
  const { name } = await client.call('recordings.start', { seconds: 0.3 });
  const isClosed = async () => !(await client.call('recordings.list')).recordings[0].active;
  await until(isClosed, 'the end of the recording');
  const file = join(daemon.stateDir, 'recordings', name);
  const url = `${daemon.url}/recordings/${name}`;
  const ticket = async () => daemon.url + (await client.call('recordings.ticket', { name })).path;

  assert.equal((await get(url)).status, 401);
  assert.equal((await get(`${daemon.url}/recordings/absent.wav`, bearer(daemon))).status, 404);
  assert((await get(url, bearer(daemon))).body.equals(readFileSync(file)));
  const single = await ticket();
  const download = await get(single);
  assert(download.body.equals(readFileSync(file)));
  assert.equal(download.headers['content-disposition'], `attachment; filename="${name}"`);
  assert.equal((await get(single)).status, 403);

  truncateSync(file, 200e6); // more than the sockets' buffers hold
  const [unused, oldToken] = [await ticket(), bearer(daemon)];
  const running = await Promise.all(Array.from({ length: 8 }, () => request(url, oldToken)));
  assert.equal((await get(url, oldToken)).status, 503);
  await client.call('revoke');
  await Promise.all(running.map((response) => assert.rejects(finished(response.resume()))));
  assert.deepEqual([await client.closed, await phone.closed], [4401, 4401]);
  assert.equal((await get(unused)).status, 403);
  assert.equal((await get(url, oldToken)).status, 401);
  await daemon.connect();
});

test('a download from a disk that hangs holds up no one else', async (t) => {
  const daemon = await new FaultyDaemon(t).start();
  const client = await daemon.connect();
  const bytes = randomBytes(1_000_003);
  writeFileSync(join(daemon.stateDir, 'recordings', 'take.wav'), bytes);
  const size = async () => (await client.call('recordings.list')).recordings[0]?.bytes;
  await until(async () => (await size()) === bytes.length, 'the file to be listed');

  daemon.fault('hang-in-read', true);
  let body;
  const download = get(`${daemon.url}/recordings/take.wav`, bearer(daemon));
  download.then((response) => (body = response.body));
  for (let i = 0; i < 5; i++) await client.call('presets.save', { name: `${i}` });
  assert.equal((await get(daemon.url)).status, 200);
  assert.equal(body, undefined);
  daemon.fault('hang-in-read', false);
  assert((await download).body.equals(bytes));
});

test('the cookies of earlier releases are expired, and none is set or read', async (t) => {
  const daemon = await startDaemon(t);
  const cookie = `gjbeam1=aa; gjbeam${daemon.httpPort}=${daemon.token}; gjbeam=bb; gjbeamer=cc`;
  const headers = { cookie, 'x-auth-token': daemon.token };
  for (const action of ['keep', 'recall', 'forget']) {
    const answer = await get(`${daemon.url}/gjbeam-pairing/${action}`, { headers });
    assert.equal(answer.text, '');
    assert.deepEqual(
      answer.headers['set-cookie'],
      [1, daemon.httpPort, ''].map((port) => `gjbeam${port}=; Max-Age=0`),
    );
  }
  assert.equal((await get(`${daemon.url}/metrics`, { headers: { cookie } })).status, 401);
  const client = await daemon.connect({ auth: false, headers: { cookie } });
  await assert.rejects(client.call('get'), { code: -32001 });
});

test('--lan serves IPv4 and IPv6', async (t) => {
  // In a network of its own, which has only loopback.
  const script = `ip link set lo up && { "$0" --lan --state-dir "$1" & } &&
    trap 'kill $!; wait' EXIT && for host in 127.0.0.1 '[::1]'; do
      curl -sfg --noproxy '*' --retry 50 --retry-delay 1 --retry-connrefused "$host:8740" || exit
    done`;
  if ((await run('unshare', ['-rn', 'ip', '-6', 'address', 'add', '::2', 'dev', 'lo'])).code !== 0)
    return t.skip('no network namespace with IPv6 can be made here');
  const { stateDir, env } = new Daemon(t);
  const result = await run('unshare', ['-rn', 'sh', '-c', script, built('gjbeamd'), stateDir], env);
  assert.equal(result.stdout.match(/<title>/g)?.length, 2, result.stderr);
});

/**
 * @param {string} folder
 * @param {string} name
 */
async function makeCertificate(folder, name) {
  const [cert, key] = [join(folder, `${name}.crt`), join(folder, `${name}.key`)];
  const kind = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1'.split(' ');
  const names = ['-subj', `/CN=${name}`, '-addext', 'subjectAltName=IP:127.0.0.1'];
  const made = await run('openssl', [...kind, ...names, '-out', cert, '-keyout', key]);
  assert.equal(made.code, 0, made.stderr);
  return { cert, key, trust: { ca: readFileSync(cert) } };
}

test('TLS serves the given certificate, and takes a renewed one only if it is good', async (t) => {
  const folder = temporaryFolder(t);
  const [first, second] = [await makeCertificate(folder, 'a'), await makeCertificate(folder, 'b')];
  const args = ['--tls-cert', first.cert, '--tls-key', first.key];
  const daemon = await startDaemon(t, { args });
  const client = await daemon.connect(first.trust);
  assert.equal((await get(daemon.url, first.trust)).status, 200);
  await assert.rejects(get(daemon.url.replace('https', 'http')));
  assert.equal((await get(`http://127.0.0.1:${daemon.oscPort}/?HOST_INFO`)).status, 200);

  copyFileSync(second.cert, first.cert);
  const check = await run(built('gjbeamd'), ['--check', ...args], daemon.env);
  assert.match(check.stderr, /a\.key.*mismatch/);
  daemon.child.process.kill('SIGHUP');
  await daemon.child.logged(/mismatch/);
  assert.equal((await get(daemon.url, first.trust)).status, 200);

  copyFileSync(second.key, first.key);
  daemon.child.process.kill('SIGHUP');
  await until(() => get(daemon.url, second.trust).catch(() => false), 'the new certificate');
  // So many at once that reading is paused in the middle of a TLS record.
  const pings = await Promise.all(Array.from({ length: 4000 }, () => client.call('ping')));
  assert(pings.every((result) => result === true));
});

test('a reload takes new names, and leaves paired clients connected', async (t) => {
  const config = join(temporaryFolder(t), 'gjbeam.conf');
  writeFileSync(config, 'host = old.test\n');
  const daemon = await startDaemon(t, { args: ['--config', config] });
  const client = await daemon.connect();
  const statusFor = async (/** @type {string} */ host) =>
    (await get(daemon.url, { headers: { host } })).status;
  writeFileSync(config, 'host = new.test\n');
  daemon.child.process.kill('SIGHUP');
  await until(async () => (await statusFor('new.test')) === 200, 'the new name');
  assert.equal(await statusFor('old.test'), 403);
  assert.equal(await client.call('ping'), true);
});

test('a reload moves the page, or leaves it where it was if the port is taken', async (t) => {
  const { stateDir, env } = new Daemon(t);
  const config = join(stateDir, 'moving.conf');
  const listenOn = (/** @type {number} */ port) =>
    writeFileSync(config, `http = 127.0.0.1:${port}\nosc = 127.0.0.1:0\n`);
  listenOn(0);
  const child = new Child([built('gjbeamd'), '--state-dir', stateDir, '--config', config], env);
  defer(t, () => child.stop());
  const [, oldUrl] = await child.logged(/page at (\S+),/);
  const occupant = createServer().listen(0, '127.0.0.1').unref();
  await once(occupant, 'listening');
  const { port } = occupant.address();

  listenOn(port);
  child.process.kill('SIGHUP');
  await child.logged(/already in use/);
  assert.equal((await get(oldUrl)).status, 200);

  await once(occupant.close(), 'close');
  child.process.kill('SIGHUP');
  await until(() => get(`http://127.0.0.1:${port}`).catch(() => false), 'the new port');
  await assert.rejects(get(oldUrl), { code: 'ECONNREFUSED' });
});
