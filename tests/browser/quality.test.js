// What must hold in every view: accessibility, room for a finger, and a small, closed page.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import axe from 'axe-core';
import { startJackd } from '../support/jack.js';
import {
  DESKTOP,
  VIEWS,
  addressOf,
  goTo,
  newTab,
  pair,
  shows,
  startBox,
  startBrowser,
} from './browser.js';

/** @param {import('playwright-core').Page} page */
async function checkView(page) {
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme });
    // Only contrast depends on the theme.
    const options = colorScheme === 'dark' ? { runOnly: ['color-contrast'] } : {};
    const { violations } = await page.evaluate(
      (options) => window.axe.run({ preload: false, ...options }),
      options,
    );
    const found = violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`));
    assert.deepEqual(found, [], colorScheme);
  }
  const tooSmall = await page
    .locator('a, button, input, select')
    .evaluateAll((all) =>
      all
        .filter(
          (node) => node.offsetWidth > 0 && Math.min(node.offsetWidth, node.offsetHeight) < 44,
        )
        .map((node) => node.outerHTML),
    );
  assert.deepEqual(tooSmall, []);
  const cutOff = await page
    .locator('label, button, h2, figcaption, .fader, .legend, nav a')
    .evaluateAll((all) =>
      all
        .filter((node) => node.clientWidth > 0 && node.scrollWidth > node.clientWidth + 1)
        .map((node) => node.innerText),
    );
  assert.deepEqual(cutOff, []);
  const width = await page.evaluate(() => document.documentElement.scrollWidth);
  assert.equal(width, page.viewportSize().width);
}

test('every view', async (t) => {
  const daemon = await startBox(t, { server: await startJackd(t), args: ['--demo'] });
  const client = await daemon.connect();
  await client.call('presets.save', { name: 'W'.repeat(64) });
  await client.call('recordings.start', { seconds: 1 });
  const browser = await startBrowser(t);
  const page = await newTab(t, browser);
  await page.addInitScript(axe.source);

  await t.test('the page is under 100 kB, all its own, under a strict policy', async () => {
    const responses = [];
    page.on('response', (response) => responses.push(response));
    const policy = (await page.goto(addressOf(daemon))).headers()['content-security-policy'];
    assert.match(policy, /default-src 'none'/);
    assert.doesNotMatch(policy, /unsafe|\*|data:/);
    let bytes = 0;
    for (const response of responses) {
      assert(response.url().startsWith(addressOf(daemon)) && response.ok(), response.url());
      bytes += Number(response.headers()['content-length']);
    }
    t.diagnostic(`${bytes} bytes in ${responses.length} files`);
    assert(responses.length > 10 && bytes < 100_000);
  });

  await t.test('pairing on a phone', () => checkView(page));

  await t.test('the first screen needs no scrolling', async () => {
    await pair(page, daemon);
    await shows(page.locator('#reduction'), /\d/);
    const last = await page.locator('#quick-controls').boundingBox();
    assert(last.y + last.height <= (await page.getByRole('navigation').boundingBox()).y);
  });

  await client.call('set', { filter: 'fir' }); // it has every kind of control
  for (const view of VIEWS)
    await t.test(`${view} on a phone`, async () => {
      await goTo(page, view);
      await checkView(page);
    });

  await t.test('a desktop keeps the meters beside each view', async (t) => {
    await page.goto('about:blank');
    const desktop = await newTab(t, browser, DESKTOP);
    await desktop.addInitScript(axe.source);
    await pair(desktop, daemon);
    for (const view of VIEWS.slice(1)) {
      await goTo(desktop, view);
      assert(await desktop.locator('#trace').isVisible());
      if (view === 'Tune') await checkView(desktop);
    }
  });
});
