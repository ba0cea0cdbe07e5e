// The link and the QR code. A state folder is all that they need, so no daemon runs here.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { built, run, temporaryFolder } from '../support/processes.js';
import { refused, succeeded } from './outcome.js';

const TOKEN = '0123456789abcdef0123456789abcdef';
const link = (host) => `http://${host}:8740/#token=${TOKEN}`;

/** @param {string} http Where the daemon last listened. */
function pairCommand(t, http) {
  const folder = temporaryFolder(t);
  const endpoint = { version: 1, http, osc: '127.0.0.1:8741', tls: false };
  writeFileSync(join(folder, 'endpoint.json'), JSON.stringify(endpoint));
  writeFileSync(join(folder, 'token'), `${TOKEN}\n`);
  return [built('gjbeam'), 'pair', '--state-dir', folder];
}

/** What a terminal would show of the half blocks, as a PBM image. */
function picture(text) {
  const scale = 4;
  const lines = text.split('\n').filter((line) => line.startsWith('█'));
  const row = (line, light) =>
    [...line].map((block) => (light.includes(block) ? '0' : '1').repeat(scale)).join('');
  const rows = lines.flatMap((line) => [row(line, '█▀'), row(line, '█▄')]);
  const pixels = rows.map((pixelRow) => `${pixelRow}\n`.repeat(scale)).join('');
  return `P1 ${rows[0].length} ${rows.length * scale}\n${pixels}`;
}

test('a scanner reads the link from the QR code', async (t) => {
  const [program, ...args] = pairCommand(t, '192.0.2.7:8740');
  const text = await succeeded(run(program, args));
  assert(text.includes(link('192.0.2.7')));
  assert.doesNotMatch(text, /cannot reach/);

  const image = join(temporaryFolder(t), 'code.pbm');
  writeFileSync(image, picture(text));
  const scanned = await run('zbarimg', ['--quiet', '--raw', '--nodbus', image]);
  if (scanned.code === 'ENOENT') return t.skip('zbarimg is not installed');
  assert.equal(scanned.stdout, `${link('192.0.2.7')}\n`);
});

test('it says when a phone cannot reach the page, and when no daemon runs', async (t) => {
  for (const host of ['127.0.0.1', '[::1]']) {
    const [program, ...args] = pairCommand(t, `${host}:8740`);
    const text = await succeeded(run(program, args));
    assert(text.includes(link(host)));
    assert.match(text, /phone cannot reach[^]*--lan[^]*not running/);
  }
  await refused(run(built('gjbeam'), ['pair', '--state-dir', temporaryFolder(t)]), 3, /token/);
});

test('of several networks, the one with the router comes first', async (t) => {
  const network = `
    add() {
      ip link add $1 type veth peer name $1-peer
      ip address add $2/24 dev $1; ip link set $1 up; ip link set $1-peer up
      until ip link show $1 | grep -q 'state UP'; do sleep 0.05; done
    }
    add bridge0 198.51.100.1; add wlan0 192.0.2.7; ip route add default via 192.0.2.1`;
  const within = (setUp, ...command) =>
    run('unshare', ['--net', 'sh', '-ec', `${setUp}; exec "$@"`, 'sh', ...command]);
  if ((await within(network, 'true')).code !== 0) return t.skip('no network can be made here');

  const command = pairCommand(t, '0.0.0.0:8740');
  const pairing = JSON.parse(await succeeded(within(network, ...command, '--json')));
  assert.deepEqual(pairing.urls, [link('192.0.2.7'), link('198.51.100.1')]);
  assert.deepEqual([pairing.url, pairing.reachable], [link('192.0.2.7'), true]);
  assert.match(await succeeded(within('true', ...command)), /127.0.0.1[^]*on no network/);
});
