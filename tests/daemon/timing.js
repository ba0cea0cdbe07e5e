// Start-up, filter switches and memory under jackd. `make bench-daemon` runs it.
import { Daemon } from '../support/daemon.js';
import { startJackd } from '../support/jack.js';
import { sleep } from '../support/processes.js';
import { playLoop, probeInputs, resources } from './rig.js';

const RUNS = 9;

/** @param {number[]} values */
const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];

/**
 * The daemon logs its address once its ports are wired and its engine is in the callback, so the
 * first audio is at most a period away.
 * @param {Daemon} daemon
 */
async function startUpMs(daemon) {
  await daemon.stop();
  const startMs = performance.now();
  const started = daemon.start();
  let readyMs = NaN;
  daemon.child.process.stderr.on('data', (text) => {
    if (text.includes('page at')) readyMs = performance.now();
  });
  await started;
  return readyMs - startMs;
}

/**
 * The time to build each filter and hand it to the audio thread, slowest first.
 * @param {Daemon} daemon
 */
async function switchesMs(daemon) {
  const client = await daemon.connect();
  const filters = (await client.call('describe')).filters.map(({ name }) => name).reverse();
  const times = new Map(filters.map((filter) => [filter, []]));
  for (let run = 0; run < RUNS; run++) {
    for (const filter of filters) {
      const startMs = performance.now();
      await client.call('set', { filter });
      times.get(filter).push(performance.now() - startMs);
      await sleep(60);
    }
  }
  return [...times].map(([name, ms]) => ({ name, ms: median(ms) })).sort((a, b) => b.ms - a.ms);
}

/**
 * @param {import('../support/processes.js').Scope} scope
 * @param {number} rate
 */
async function measure(scope, rate) {
  const server = await startJackd(scope, { rate, period: rate > 48000 ? 1024 : 256 });
  playLoop(scope, server);
  for (const [mode, args] of Object.entries({ live: probeInputs, demo: ['--demo'] })) {
    const daemon = new Daemon(scope, { server, args });
    const starts = [];
    for (let run = 0; run < RUNS; run++) starts.push(await startUpMs(daemon));
    await sleep(1000);
    const megabytes = resources(daemon).ownKb / 1000;
    const [slowest] = await switchesMs(daemon);
    console.log(
      `${rate} Hz, ${mode}: start-up ${median(starts).toFixed(0)} ms; ` +
        `slowest switch ${slowest.ms.toFixed(1)} ms (${slowest.name}); ` +
        `own memory ${megabytes.toFixed(1)} MB`,
    );
    await daemon.stop();
  }
}

for (const rate of [16000, 48000, 192000]) {
  let cleanUp = () => {};
  await measure({ after: (step) => (cleanUp = step) }, rate).finally(() => cleanUp());
}
