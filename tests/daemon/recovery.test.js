// Servers that come late, die, change their clock or hang.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { startDaemon } from '../support/daemon.js';
import { Jackd, PipeWire, startJackd } from '../support/jack.js';
import { sleep, temporaryFolder, until } from '../support/processes.js';
import { FaultyDaemon, check, long, peak, playThrough, probeWiring } from './rig.js';
import { resources, twoMicrophones } from './rig.js';

const clocks = [
  { rate: 48000, period: 256 },
  { rate: 44100, period: 1024 },
  { rate: 192000, period: 2048 },
  { rate: 16000, period: 128 },
  { rate: 96000, period: 512 },
];

const noPipeWire = !(await PipeWire.installed()) && 'PipeWire is not installed';

/** @param {import('../support/rpc.js').RpcClient} client @param {{rate: number, period: number}} clock */
const runsAt = (client, { rate, period }) =>
  client.statusWhen(({ jack }) => jack.connected && jack.rate === rate && jack.period === period);

/** @param {Jackd | PipeWire} server @param {string} folder */
async function assertAudible(server, folder) {
  const microphones = twoMicrophones(6000);
  await until(async () => peak(await playThrough(server, folder, microphones)) > 0.005, 'sound');
}

/**
 * While it saves, it has two more files open.
 * @param {import('../support/daemon.js').Daemon} daemon
 */
async function resourcesAtRest(daemon) {
  const { descriptors } = resources(daemon);
  await sleep(100);
  const saving = () => readdirSync(daemon.stateDir).some((name) => name.endsWith('.new'));
  await until(() => !saving(), 'the save');
  const used = resources(daemon);
  return { ...used, descriptors: Math.min(descriptors, used.descriptors) };
}

for (const Server of [Jackd, PipeWire]) {
  const skip = Server === PipeWire && noPipeWire;

  test(`${Server.name}: audio returns after each kill, and nothing leaks`, { skip }, async (t) => {
    const folder = temporaryFolder(t);
    const server = await Server.create(t);
    // Clients of one name share a socket's path even across servers, and this one opens often.
    const args = [...probeWiring, '--set', 'mu=0.5', '--name', `killed-${process.pid}`];
    const daemon = await startDaemon(t, { server, args });
    const client = await daemon.connect();
    const [usage, waitsMs] = [[], []];
    const nKills = long ? 50 : clocks.length;
    for (let kills = 0; kills <= nKills; kills++) {
      await client.statusWhen((status) => !status.jack.connected && check(status, 'no_jack'));
      const clock = clocks[kills % clocks.length];
      await server.start(clock);
      const upMs = performance.now();
      await assertAudible(server, folder);
      waitsMs.push(Math.round(performance.now() - upMs));
      await runsAt(client, clock);
      await client.statusWhen(({ wiring }) => wiring.connected.out.length === 0);
      if (clock === clocks[0]) usage.push(await resourcesAtRest(daemon));
      await server.stop(kills % 4 === 3 || kills === nKills ? 'SIGTERM' : 'SIGKILL');
    }
    waitsMs.sort((a, b) => a - b);
    t.diagnostic(
      `from the server to sound: median ${waitsMs[nKills >> 1]} ms, worst ${waitsMs.at(-1)} ms`,
    );
    t.diagnostic(
      `at 48 kHz: ${usage.map((used) => Object.values(used).slice(0, 4).join('/')).join(' ')}`,
    );

    // The heap settles once each rate has been seen.
    const [first, settled, last] = [usage[0], usage[1], usage.at(-1)];
    for (const name of ['threads', 'descriptors', 'sharedMaps'])
      assert(last[name] <= first[name], `${name}: ${first[name]}, then ${last[name]}`);
    // PipeWire's library leaks this much for each client, as LeakSanitizer shows of the probe too.
    const libraryKb = Server === PipeWire ? 265 * (nKills - clocks.length) : 0;
    assert(last.sanitized || last.ownKb < settled.ownKb + 500 + libraryKb);
    assert.equal((await client.call('get')).mu, 0.5);
  });
}

test(
  "the memory that PipeWire's library keeps is won back",
  { skip: !long || noPipeWire },
  async (t) => {
    const server = await PipeWire.create(t);
    const daemon = await startDaemon(t, { server, args: probeWiring });
    const folder = temporaryFolder(t);
    let mostKb = 0;
    for (let kills = 0; kills < 90; kills++) {
      await assertAudible(await server.start(), folder);
      mostKb = Math.max(mostKb, resources(daemon).ownKb);
      await server.stop('SIGKILL');
    }
    const { ownKb, sanitized } = resources(daemon);
    t.diagnostic(`own memory: ${mostKb} kB at most, ${ownKb} kB at the end`);
    assert(sanitized || (mostKb < 30_000 && ownKb < mostKb / 2));
  },
);

test('while JACK is away the daemon says so once, and takes settings for later', async (t) => {
  const server = await Jackd.create(t);
  const daemon = await startDaemon(t, { server, args: [...probeWiring, '--set', 'lambda=0.9999'] });
  const [client, osc] = [await daemon.connect(), await daemon.osc()];
  for (let i = 0; i < 100; i++) await client.call('set', { delay_ms: 2 + i / 100 });
  osc.send('/gjbeam/mute', 'T');
  osc.send('/gjbeam/mute');
  assert.deepEqual(await osc.received('/gjbeam/mute'), [1]);
  await assert.rejects(client.call('aim'), /no JACK server/);
  await assert.rejects(client.call('recordings.start'), /no JACK server/);
  await sleep(1200);
  assert.equal(daemon.child.log.match(/JACK server/gi).length, 1);

  await server.start({ rate: 44100 });
  assert.equal(peak(await playThrough(server, temporaryFolder(t), twoMicrophones(6000))), 0);
  assert.equal((await client.call('get')).lambda, 0.9999);
});

test('jackd changes its period under the daemon', async (t) => {
  const server = await startJackd(t);
  const client = await (await startDaemon(t, { server, args: probeWiring })).connect();
  for (const period of [4096, 100]) {
    await server.run('jack_bufsize', `${period}`);
    await runsAt(client, { rate: 48000, period });
    await assertAudible(server, temporaryFolder(t));
  }
});

test('PipeWire changes its rate and period under the daemon', { skip: noPipeWire }, async (t) => {
  const server = await (await PipeWire.create(t)).start();
  const args = [...probeWiring, '--set', 'delay_ms=10'];
  const client = await (await startDaemon(t, { server, args })).connect();
  for (const clock of [clocks[1], clocks[4], clocks[0]]) {
    await server.run('pw-metadata', '-n', 'settings', '0', 'clock.force-rate', `${clock.rate}`);
    await server.run(
      'pw-metadata',
      '-n',
      'settings',
      '0',
      'clock.force-quantum',
      `${clock.period}`,
    );
    await runsAt(client, clock);
    await assertAudible(server, temporaryFolder(t));
    const latency = `capture latency = [ ${clock.rate / 100} ${clock.rate / 100} ]`;
    await until(
      async () => (await server.run('jack_lsp', '-l', 'gjbeam:out')).stdout.includes(latency),
      latency,
    );
  }
});

test('a rate that the engine cannot run is reported, and survived', async (t) => {
  const server = await startJackd(t, { rate: 384000, period: 4096 });
  const client = await (await startDaemon(t, { server, args: probeWiring })).connect();
  assert.match(check(await client.call('status'), 'no_engine').text, /384000 Hz/);
  await server.stop();
  await assertAudible(await server.start(), temporaryFolder(t));
});

test('a hang in closing is survived, with the tuning of the moment', async (t) => {
  const server = await startJackd(t);
  const daemon = new FaultyDaemon(t, {
    server,
    args: ['--demo', '--set', 'mu=0.5', ...probeWiring],
  });
  await daemon.start();
  await daemon.restart(); // now on fixed ports
  const before = await daemon.connect();
  await before.call('set', { mu: 0.125 });
  daemon.fault('hang-in-close', true);
  await server.stop('SIGKILL');
  await daemon.child.logged(/hangs while closing[^]*page at/);

  await assertAudible(await server.start(), temporaryFolder(t));
  assert.equal((await (await daemon.connect()).call('get')).mu, 0.125);
  assert.equal(await daemon.child.stop(), 0, 'SIGTERM must work although closing hangs');
});

test('the watchdog is fed without a server, but not while the audio thread is stuck', async (t) => {
  const server = await Jackd.create(t);
  const daemon = await new FaultyDaemon(t, { server, env: { WATCHDOG_USEC: '300000' } }).start();
  const feeds = () => daemon.child.log.split('notify WATCHDOG=1').length;
  await daemon.child.logged(/notify READY=1[^]*notify WATCHDOG=1/);

  const client = await daemon.connect();
  await server.start();
  await client.statusWhen((status) => status.wiring.inputs[1]);
  daemon.fault('hang-in-callback', true);
  await client.statusWhen((status) => check(status, 'no_audio'));
  await sleep(200);
  const whenStuck = feeds();
  await sleep(600);
  assert.equal(feeds(), whenStuck);
  daemon.fault('hang-in-callback', false);
  await until(() => feeds() > whenStuck, 'the watchdog to be fed again');
});

test('the light enhancer stands in on a slow processor, and is not saved', async (t) => {
  const daemon = new FaultyDaemon(t, { server: await startJackd(t) });
  daemon.fault('slow-processor', true);
  const client = await (await daemon.start()).connect();
  await client.statusWhen((status) => check(status, 'enhancer_replaced'));
  await client.statusWhen((status) => !check(status, 'high_load'));
  assert.equal((await client.call('get')).enhancer, 'full');
  await client.call('set', { gain_db: -3 });
  assert(check(await client.call('status'), 'enhancer_replaced'));
  await client.call('set', { enhancer: 'light' });
  assert(!check(await client.call('status'), 'enhancer_replaced'));
});
