// The control path under load: 32 clients on meters and 5,000 OSC changes a second, against the
// demo under jackd. `make bench-control` runs it.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Worker, isMainThread, parentPort, workerData } from 'node:worker_threads';
import { bearer, get } from '../protocol/web.js';
import { startDaemon } from '../support/daemon.js';
import { startJackd } from '../support/jack.js';
import { Child, built, defer, sleep } from '../support/processes.js';
import { RpcClient } from '../support/rpc.js';

const WATCHERS = 32;
const OSC_PER_S = 5000;
const PERIOD = 256;
const CHANGES = 2000;
const UNMUTES = 200;
const LOAD_PROGRAM = built('tests/bench/control_load');

/** Subscribes the clients in a thread of their own, and counts their meters when asked. */
async function watch() {
  let meters = 0;
  for (let i = 0; i < WATCHERS; i++) {
    const client = await RpcClient.open(workerData.url);
    await client.call('auth', { token: workerData.token });
    await client.call('subscribe');
    client.socket.removeAllListeners('message');
    client.socket.on('message', (text) => (meters += text.includes('"meters"')));
  }
  parentPort.on('message', () => parentPort.postMessage(meters)).postMessage('ready');
}

/**
 * How fast each count grows, per second, while `work` runs.
 * @param {Array<() => number | Promise<number>>} counts
 * @param {() => Promise<unknown>} work
 */
async function ratesDuring(counts, work) {
  const read = () => Promise.all(counts.map((count) => count()));
  const [before, start] = [await read(), performance.now()];
  await work();
  const [after, seconds] = [await read(), (performance.now() - start) / 1000];
  return after.map((value, i) => (value - before[i]) / seconds);
}

/**
 * @param {number[]} values
 * @param {number} digits
 */
function spread(values, digits) {
  const sorted = [...values].sort((a, b) => a - b);
  const at = (/** @type {number} */ share) =>
    sorted[Math.ceil(share * sorted.length) - 1].toFixed(digits);
  return `median ${at(0.5)}, 99th percentile ${at(0.99)}, worst ${at(1)}`;
}

/** @param {RpcClient} client */
async function acknowledgementsMs(client) {
  const times = [];
  for (let i = 0; i < CHANGES; i++) {
    const start = performance.now();
    await client.call('set', { postfilter_db: 10 + (i % 10) });
    times.push(performance.now() - start);
    await sleep(5);
  }
  return times;
}

/** @param {import('../support/processes.js').Scope} scope */
async function measure(scope) {
  const server = await startJackd(scope, { period: PERIOD });
  const daemon = await startDaemon(scope, { server, args: ['--demo'] });
  const { pid } = daemon.child;
  const controlThread = `/proc/${pid}/task/${pid}/schedstat`;
  const cpuPercent = () => parseInt(readFileSync(controlThread, 'utf8')) / 1e7;
  const first = await daemon.connect();
  await first.statusWhen((status) => status.jack.connected);
  await first.close();
  const [idle] = await ratesDuring([cpuPercent], () => sleep(10_000));
  console.log(`control thread, no client: ${idle.toFixed(2)}% of a core (target: under 0.5%)`);

  const url = `ws://127.0.0.1:${daemon.httpPort}/ws`;
  const { token } = daemon;
  const watchers = new Worker(new URL(import.meta.url), { workerData: { url, token } });
  defer(scope, () => watchers.terminate());
  await once(watchers, 'message');
  const flood = new Child([LOAD_PROGRAM, 'flood', `${daemon.oscPort}`, `${OSC_PER_S}`]);
  defer(scope, () => flood.stop());
  const meterCount = async () => {
    watchers.postMessage('count');
    return (await once(watchers, 'message'))[0] / WATCHERS;
  };
  const oscCount = async () => {
    const { text } = await get(`${daemon.url}/metrics`, bearer(daemon));
    return Number(/^gjbeam_osc_messages_total (\d+)/m.exec(text)[1]);
  };

  const client = await daemon.connect();
  let times = [];
  const [busy, meters, osc] = await ratesDuring([cpuPercent, meterCount, oscCount], async () => {
    times = await acknowledgementsMs(client);
  });
  console.log(`OSC changes a second: ${osc.toFixed(0)}`);
  console.log(`meters a second to each of ${WATCHERS} clients: ${meters.toFixed(1)}`);
  console.log(`control thread: ${busy.toFixed(1)}% of a core (target: under 15%)`);
  console.log(`ms to acknowledge: ${spread(times, 2)} (target: 99th under 5)`);

  const probe = await server.run(LOAD_PROGRAM, 'probe', `${daemon.oscPort}`, `${UNMUTES}`);
  assert.equal(probe.code, 0, probe.stderr);
  const periods = probe.stdout.trim().split('\n').map(Number);
  console.log(`periods of ${PERIOD} frames to the output: ${spread(periods, 0)} (target: 2)`);
}

if (isMainThread) {
  let cleanUp = () => {};
  await measure({ after: (step) => (cleanUp = step) }).finally(() => cleanUp());
} else {
  await watch();
}
