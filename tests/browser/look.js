// Usage: node tests/browser/look.js FOLDER
// Times the page against the demo, and saves a screenshot of every view, size and theme.
import { join } from 'node:path';
import { test } from 'node:test';
import { startJackd } from '../support/jack.js';
import { sleep } from '../support/processes.js';
import {
  DESKTOP,
  PHONE,
  VIEWS,
  addressOf,
  goTo,
  newTab,
  pair,
  startBox,
  startBrowser,
} from './browser.js';

const folder = process.argv[2] ?? '.';
const LOADS = 9;

/** From the start of navigation to the first number, with nothing cached. */
async function loadMs(page, daemon, latency) {
  const session = await page.context().newCDPSession(page);
  await session.send('Network.enable');
  await session.send('Network.emulateNetworkConditions', {
    offline: false,
    latency,
    downloadThroughput: -1,
    uploadThroughput: -1,
  });
  await page.addInitScript(() => {
    window.firstNumber = new Promise((done) => {
      const check = () =>
        /\d/.test(document.getElementById('reduction')?.textContent) && done(performance.now());
      new MutationObserver(check).observe(document, { childList: true, subtree: true });
    });
  });
  await page.goto(`${addressOf(daemon)}#token=${daemon.token}`);
  return page.evaluate(() => window.firstNumber);
}

/** The share of a core that the page's main thread takes. */
async function busyShare(page, seconds) {
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });
  const read = async () =>
    (await session.send('Performance.getMetrics')).metrics.find(
      ({ name }) => name === 'TaskDuration',
    ).value;
  const before = await read();
  await sleep(1000 * seconds);
  return ((await read()) - before) / seconds;
}

test('a look at the page', async (t) => {
  const daemon = await startBox(t, {
    server: await startJackd(t, { period: 256 }),
    args: ['--demo'],
  });
  const client = await daemon.connect();
  const browser = await startBrowser(t);

  for (const latency of [0, 20]) {
    const times = [];
    for (let i = 0; i < LOADS; i++) {
      const page = await newTab(t, browser);
      times.push(await loadMs(page, daemon, latency));
      await page.close();
    }
    const median = times.sort((a, b) => a - b)[LOADS >> 1];
    t.diagnostic(`first reading, with ${latency} ms added to each request: ${median.toFixed()} ms`);
  }

  const phone = await pair(await newTab(t, browser, { ...PHONE, deviceScaleFactor: 2 }), daemon);
  const desktop = await pair(await newTab(t, browser, DESKTOP), daemon);
  await client.call('presets.save', { name: 'Kitchen' });
  await client.call('recordings.start', { seconds: 5 });
  t.diagnostic(
    `main thread, first screen: ${(100 * (await busyShare(phone, 20))).toFixed(1)}% of a core`,
  );
  await client.call('set', { postfilter_db: 20 });
  await sleep(10_000);

  for (const view of VIEWS)
    for (const [size, page] of Object.entries(view === 'Live' ? { phone } : { phone, desktop })) {
      await goTo(page, view);
      for (const colorScheme of ['light', 'dark']) {
        await page.emulateMedia({ colorScheme });
        await sleep(400);
        await page.screenshot({ path: join(folder, `${size}-${colorScheme}-${view}.png`) });
      }
    }
});
