// Pairing, and coming back after the daemon or the network was away.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startJackd } from '../support/jack.js';
import { until } from '../support/processes.js';
import {
  addressOf,
  button,
  field,
  goTo,
  newTab,
  pair,
  shows,
  slider,
  startBox,
  startBrowser,
  touch,
  valuesWhen,
} from './browser.js';

test('the connection', async (t) => {
  const daemon = await startBox(t, { server: await startJackd(t), args: ['--demo'] });
  const page = await newTab(t, await startBrowser(t));
  const [state, reduction, pairing] = ['#state', '#reduction', '#pairing'].map((id) =>
    page.locator(id),
  );
  const topics = [];
  page.on('websocket', (socket) =>
    socket.on('framesent', ({ payload }) => {
      const { method, params } = JSON.parse(payload);
      if (method === 'subscribe') topics.push(params.topics);
    }),
  );

  await t.test('an unpaired browser is told how to pair', async () => {
    await page.goto(addressOf(daemon));
    await pairing.waitFor();
    await shows(pairing, /gjbeam\spair/);
    await page.getByLabel('paste the link').fill('0123456789abcdef');
    await button(page, 'Pair').tap();
    await shows(pairing, /wrong or was revoked/);
    assert.equal(await page.getByRole('slider').count(), 0);
  });

  await t.test('the link pairs it for good, and leaves the address bar', async () => {
    await pair(page, daemon);
    assert.equal(page.url(), addressOf(daemon));
    await page.reload();
    await shows(reduction, /\d/);
  });

  await t.test('no cookie holds the token, and one from an earlier release goes', async () => {
    const context = page.context();
    assert.deepEqual(await context.cookies(), []);
    const { hostname: domain } = new URL(page.url());
    const [name, path] = [`gjbeam${daemon.httpPort}`, '/gjbeam-pairing'];
    await context.addCookies([{ name, value: daemon.token, domain, path, httpOnly: true }]);
    await page.reload();
    await until(async () => (await context.cookies()).length === 0, 'the cookie to go');
  });

  await t.test('a bookmark pairs again after the browser has cleared its storage', async () => {
    await goTo(page, 'Set-up');
    await button(page, 'Bookmark this pairing').tap();
    const bookmark = await page.evaluate(() => location.href);
    await button(page, 'Done').tap();
    await page.waitForURL(`${addressOf(daemon)}#setup`);
    await page.evaluate(() => localStorage.clear());
    await page.reload();
    await pairing.waitFor();
    await page.goto('about:blank');
    await page.goto(bookmark);
    await shows(reduction, /\d/);
  });

  await t.test('an old link does not spoil the pairing', async () => {
    await page.goto('about:blank');
    await page.goto(`${addressOf(daemon)}#token=0123456789abcdef`);
    await slider(page, 'Memory λ').waitFor();
  });

  await t.test('a hidden page asks for no meters', async () => {
    const setHidden = (value) =>
      page.evaluate((value) => {
        Object.defineProperty(document, 'hidden', { value, configurable: true });
        document.dispatchEvent(new Event('visibilitychange'));
      }, value);
    await setHidden(true);
    await until(() => !topics.at(-1).includes('meters'), 'a subscription without meters');
    await shows(reduction, /^–$/);
    await setHidden(false);
    await shows(reduction, /\d/);
  });

  await t.test('while the daemon restarts no meter looks live; then the page is back', async () => {
    await daemon.stop();
    await shows(state, /Reconnecting/);
    assert.doesNotMatch(
      await page.locator('#reduction, #bands b, #levels .peak').allInnerTexts().then(String),
      /\d/,
    );
    const isBlank = () => {
      const canvas = document.querySelector('#trace');
      const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
      return data.every((byte) => byte === 0);
    };
    assert(await page.evaluate(isBlank));
    await daemon.start([...daemon.args, '--set', 'mu=0.25']);
    await shows(reduction, /\d/);
    await shows(field(page, 'Step size'), /^0\.25$/);
    assert(!(await page.evaluate(isBlank)));
  });

  await t.test('a socket that goes silent is replaced, and a held bypass is let go', async () => {
    const client = await daemon.connect();
    const finger = await touch(page.locator('#compare'));
    await valuesWhen(client, ({ bypass }) => bypass);
    daemon.child.process.kill('SIGSTOP');
    try {
      await shows(reduction, /^–$/);
      await field(page, 'Step size').evaluate((node) => {
        node.value = '0.5';
        node.dispatchEvent(new Event('input'));
        node.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter' }));
      });
      await shows(state, /Reconnecting/);
      await shows(page.locator('#quick-controls'), /Not connected/);
      await finger.lift();
    } finally {
      daemon.child.process.kill('SIGCONT');
    }
    await valuesWhen(client, ({ bypass }) => !bypass);
    await shows(reduction, /\d/);
    assert.doesNotMatch(await page.locator('body').innerText(), /Not connected/);
  });

  await t.test('revoking shuts the page out, and a pasted link lets it in again', async () => {
    const old = daemon.token;
    await goTo(page, 'Set-up');
    await button(page, 'Unpair this browser').tap();
    await (await daemon.connect()).call('revoke');
    await shows(pairing, /wrong or was revoked/);
    assert.equal(await page.getByRole('dialog').count(), 0);
    await page.evaluate(() => (location.hash = ''));
    assert.notEqual(daemon.token, old);
    await page.getByLabel('paste the link').fill(` ${addressOf(daemon)}#token=${daemon.token} `);
    await button(page, 'Pair').tap();
    await slider(page, 'Memory λ').waitFor();
  });

  await t.test('unpairing holds in every tab, even one that was asleep', async () => {
    const tabs = [await page.context().newPage(), await page.context().newPage()];
    await tabs[1].addInitScript(() =>
      addEventListener('storage', (event) => event.stopImmediatePropagation()),
    );
    for (const tab of tabs) {
      await tab.goto(addressOf(daemon));
      await slider(tab, 'Memory λ').waitFor();
    }
    await page.bringToFront();
    await goTo(page, 'Set-up');
    await button(page, 'Unpair this browser').tap();
    await button(page, 'Unpair').tap();
    for (const tab of [page, tabs[0]]) await tab.locator('#pairing').waitFor();
    await daemon.restart();
    await tabs[1].locator('#pairing').waitFor();
    assert.equal(await page.evaluate(() => localStorage.length), 0);
  });
});
