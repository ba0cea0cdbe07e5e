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
    await daemon.start([...daemon.args, '--set', 'mu=0.25']);
    await shows(reduction, /\d/);
    await shows(field(page, 'Step size'), /^0\.25$/);
  });

  await t.test('a socket that goes silent is replaced, and a held bypass is let go', async () => {
    const client = await daemon.connect();
    const finger = await touch(page.locator('#compare'));
    await valuesWhen(client, ({ bypass }) => bypass);
    daemon.child.process.kill('SIGSTOP');
    try {
      await shows(reduction, /^–$/);
      await shows(state, /Reconnecting/);
      await finger.lift();
    } finally {
      daemon.child.process.kill('SIGCONT');
    }
    await valuesWhen(client, ({ bypass }) => !bypass);
    await shows(reduction, /\d/);
  });

  await t.test('revoking shuts the page out, and a pasted link lets it in again', async () => {
    const old = daemon.token;
    await (await daemon.connect()).call('revoke');
    await shows(pairing, /wrong or was revoked/);
    assert.notEqual(daemon.token, old);
    await page.getByLabel('paste the link').fill(` ${addressOf(daemon)}#token=${daemon.token} `);
    await button(page, 'Pair').tap();
    await slider(page, 'Memory λ').waitFor();
  });

  await t.test('unpairing forgets the token', async () => {
    await goTo(page, 'Set-up');
    await button(page, 'Unpair this browser').tap();
    await button(page, 'Unpair').tap();
    await pairing.waitFor();
    assert.equal(await page.evaluate(() => localStorage.length), 0);
  });
});
