// Usage: make check-browsers [SHOTS=FOLDER]
// What the page asks of a browser, in Firefox and WebKit. Its own logic is tested in Chromium.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startDaemon } from '../support/daemon.js';
import { startDesktop } from '../support/desktop.js';
import { startJackd } from '../support/jack.js';
import { until } from '../support/processes.js';
import { Tab, startFirefox, startWebKit } from './webdriver.js';

const MU = '#quick-controls [data-name=mu]';

function noteFaults() {
  window.faults = [];
  for (const type of ['error', 'unhandledrejection', 'securitypolicyviolation'])
    addEventListener(type, (event) => window.faults.push(`${event.message ?? event.reason}`));
}

for (const [engine, start] of Object.entries({ Firefox: startFirefox, WebKit: startWebKit }))
  test(engine, async (t) => {
    const server = await startJackd(t);
    const daemon = await startDaemon(t, { server, args: ['--demo'] });
    let client = await daemon.connect();
    // Without a playback device, a browser's audio clock never starts.
    const desktop = await startDesktop(t);
    await desktop.sink('headphones');
    const tab = new Tab(await start(t, { ...server.env, PULSE_SERVER: desktop.env.PULSE_SERVER }));
    const valuesWhen = (fits) => until(async () => fits(await client.call('get')), `${fits}`);
    const goTo = (view) => tab.click(`nav [href="#${view}"]`);
    await tab.send('SetWindowRect', { width: 500, height: 860 });

    await t.test('a link pairs it, and the pairing outlasts a reload', async () => {
      await tab.send('Navigate', { url: `${daemon.url}/#token=${daemon.token}` });
      await tab.shows('#reduction', /\d/);
      await tab.send('Refresh', {});
      await tab.shows('#reduction', /\d/);
      await tab.evaluate(noteFaults);
    });

    await t.test('the trace is drawn', async () => {
      const isDrawn = () => {
        const canvas = document.querySelector('#trace');
        const pen = canvas.getContext('2d');
        return pen.getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
      };
      await until(() => tab.evaluate(isDrawn), 'the trace');
    });

    await t.test('a fader is dragged, typed into and refused', async () => {
      const { mu } = await client.call('get');
      await tab.click(`${MU} .fader`, -60, 0);
      await valuesWhen((values) => values.mu < mu / 2);
      await tab.click(`${MU} [type=text]`);
      await tab.type('0,25\n');
      await valuesWhen(({ mu }) => mu === 0.25);
      await tab.shows(`${MU} [type=text]`, /^0\.25$/);
      await tab.type('7\n');
      await tab.shows(`${MU} .refusal`, /Step size .*7/);
    });

    await t.test('half-typed text is dropped with its filter', async () => {
      const names = ['spectral.mu', 'fir.mu'];
      const before = await client.call('get', { names });
      await tab.type('0.0');
      await client.call('set', { filter: 'fir' });
      await tab.shows('#filter', /fir/);
      await tab.click('#mute');
      await valuesWhen(({ mute }) => mute);
      assert.deepEqual(await client.call('get', { names }), before);
      await client.call('set', { filter: 'spectral', mute: false });
    });

    await t.test('compare bypasses only while it is held', async () => {
      await tab.shows('#filter', /spectral/);
      await tab.press('#compare');
      await valuesWhen(({ bypass }) => bypass);
      await tab.release();
      await valuesWhen(({ bypass }) => !bypass);
    });

    await t.test('the knob is dragged', async () => {
      await goTo('beam');
      await tab.click('#steer .grip', 120, 100);
      await valuesWhen(({ steer_deg }) => steer_deg > 40 && steer_deg < 70);
      await client.call('set', { steer_deg: 0 });
    });

    await t.test('a preset is saved, and deleted through a dialog', async () => {
      await goTo('presets');
      await tab.click('#preset-name');
      await tab.type('Kitchen\n');
      await tab.shows('#preset-list [aria-current=true]', /Kitchen/);
      await tab.click('#preset-list .delete');
      await tab.click('#ask-yes');
      await until(async () => !(await client.call('presets.list')).loaded, 'the deletion');
    });

    await t.test('the output reaches the playback device', async (t) => {
      const ear = desktop.client(t, 'parec', '-d', 'headphones.monitor', '--latency-msec=100');
      await goTo('listen');
      await tab.click('#sources [value=output]');
      await until(() => ear.log.replaceAll('\0', '').length > 10_000, 'samples that are not 0');
      await tab.click('#stop-listening');
    });

    await t.test('no view is wider than the window', async () => {
      for (const view of ['live', 'beam', 'tune', 'presets', 'listen', 'setup']) {
        await goTo(view);
        await tab.shows(`#${view}`, /\w/);
        const { scrollWidth, clientWidth } = await tab.evaluate(() => {
          const { scrollWidth, clientWidth } = document.documentElement;
          return { scrollWidth, clientWidth };
        });
        assert.equal(scrollWidth, clientWidth, view);
        if (!process.env.SHOTS) continue;
        const picture = await tab.send('TakeScreenshot', { full: false });
        writeFileSync(join(process.env.SHOTS, `${engine}-${view}.png`), picture, 'base64');
      }
    });

    await t.test('it comes back after a restart, with no exception all along', async () => {
      await daemon.stop();
      await tab.shows('#state', /Reconnecting/);
      client = await (await daemon.start()).connect();
      await tab.shows('#state', /Demo/);
      assert.deepEqual(await tab.evaluate(() => window.faults), []);
    });

    await t.test('unpairing lasts', async () => {
      await tab.click('#unpair');
      await tab.click('#ask-yes');
      await tab.shows('#pairing', /Pair this browser/);
      await tab.send('Refresh', {});
      await tab.shows('#pairing', /Pair this browser/);
    });
  });
