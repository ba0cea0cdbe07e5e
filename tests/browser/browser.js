// Chromium as a phone, on plain http and under a name that is not localhost: browsers give
// localhost features that a real phone would lack.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { startDaemon } from '../support/daemon.js';
import { defer, sleep, until } from '../support/processes.js';

/** @typedef {import('../support/processes.js').Scope} Scope */
/** @typedef {import('playwright-core').Page} Page */
/** @typedef {import('playwright-core').Locator} Locator */

const HOST = 'box.test';
export const VIEWS = ['Live', 'Beam', 'Tune', 'Presets', 'Listen', 'Set-up'];
export const PHONE = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };
export const DESKTOP = { viewport: { width: 1280, height: 800 }, hasTouch: false, isMobile: false };

const executablePath = ['chromium', 'chromium-browser', 'google-chrome']
  .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))
  .find((path) => existsSync(path));

if (!executablePath) {
  console.log('skipped: this test needs chromium on PATH');
  process.exit(77);
}

/** @param {Scope} scope */
export async function startBrowser(scope) {
  const args = [
    `--host-resolver-rules=MAP ${HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`,
    '--no-proxy-server',
    '--disable-gpu',
    '--disable-quic',
    '--no-first-run',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
  ];
  const browser = await chromium.launch({ executablePath, args });
  defer(scope, () => browser.close());
  return browser;
}

/** @type {typeof startDaemon} */
export const startBox = (scope, { args = [], ...options } = {}) =>
  startDaemon(scope, { args: ['--host', HOST, ...args], ...options });

/** @param {{httpPort: number}} daemon */
export const addressOf = (daemon) => `http://${HOST}:${daemon.httpPort}/`;

/**
 * An empty tab. An exception or a breach of the content security policy in it fails the test.
 * @param {Scope} scope
 * @param {import('playwright-core').Browser} browser
 * @param {import('playwright-core').BrowserContextOptions} [options]
 */
export async function newTab(scope, browser, options) {
  const context = await browser.newContext({ ...PHONE, ...options });
  context.setDefaultTimeout(60_000);
  const page = await context.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on('console', (message) => {
    const text = message.text();
    if (message.type() === 'error' && !text.startsWith('WebSocket connection')) faults.push(text);
  });
  defer(scope, async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  return page;
}

/**
 * Opens the pairing link, and waits for the controls.
 * @param {Page} page
 * @param {{httpPort: number, token: string}} daemon
 */
export async function pair(page, daemon) {
  await page.goto(`${addressOf(daemon)}#token=${daemon.token}`);
  await slider(page, 'Memory λ').waitFor();
  return page;
}

/** @type {(page: Page, view: string) => Promise<void>} */
export async function goTo(page, view) {
  await page.getByRole('navigation').getByRole('link', { name: view }).click();
  await page.getByRole('region', { name: view, exact: true }).waitFor();
}

/** @type {(within: Page | Locator, name: string) => Locator} */
export const button = (within, name) => within.getByRole('button', { name, exact: true });

/** @type {(page: Page, name: string) => Locator} */
export const slider = (page, name) => page.getByRole('slider', { name }).first();

/** @type {(page: Page, name: string) => Locator} */
export const field = (page, name) => page.getByRole('textbox', { name }).first();

/** @type {(locator: Locator, pattern: RegExp) => Promise<unknown>} */
export function shows(locator, pattern) {
  let text;
  const read = () => locator.evaluate((node) => node.value || node.innerText);
  return until(
    async () => pattern.test((text = await read())),
    () => `${pattern} in "${text}"`,
  );
}

/**
 * Waits until the daemon's values fit, and gives them.
 * @param {import('../support/rpc.js').RpcClient} client
 * @param {(values: any) => unknown} fits
 */
export function valuesWhen(client, fits) {
  let values;
  return until(
    async () => fits((values = await client.call('get'))) && values,
    () => `${fits} in ${JSON.stringify(values)}`,
  );
}

/**
 * Puts a finger on something. Its touches go through Chromium's own handling of
 * gestures, so they scroll as a real finger's do.
 * @param {Locator} locator
 * @param {number} [x] from its left edge; without it, the middle
 */
export async function touch(locator, x) {
  await locator.scrollIntoViewIfNeeded();
  const box = await locator.boundingBox();
  const session = await locator.page().context().newCDPSession(locator.page());
  const at = { x: box.x + (x ?? box.width / 2), y: box.y + box.height / 2, radiusX: 12, radiusY: 12 };
  const send = (type, touchPoints) =>
    session.send('Input.dispatchTouchEvent', { type, touchPoints });
  await send('touchStart', [at]);
  return {
    /** @type {(dx: number, dy: number) => Promise<void>} */
    async move(dx, dy) {
      const steps = 8;
      for (let i = 0; i < steps; i++) {
        at.x += dx / steps;
        at.y += dy / steps;
        await send('touchMove', [at]);
        await sleep(16);
      }
    },
    lift: () => send('touchEnd', []),
  };
}

/**
 * Measures all that the page sends to its loudspeaker, as the peak that `window.heard()` gives.
 * @param {Page} page not loaded yet
 */
export function tapLoudspeaker(page) {
  return page.addInitScript(() => {
    const connect = AudioNode.prototype.connect;
    AudioNode.prototype.connect = function (target, ...rest) {
      if (target instanceof AudioDestinationNode) {
        const analyser = connect.call(this, new AnalyserNode(this.context));
        const samples = new Float32Array(analyser.fftSize);
        window.heard = () => {
          analyser.getFloatTimeDomainData(samples);
          return this.context.state === 'running' ? Math.max(...samples) : 0;
        };
      }
      return connect.call(this, target, ...rest);
    };
  });
}
