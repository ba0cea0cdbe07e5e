// Tuning from the page, against the demo.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fixed } from '../../web/format.js';
import { startJackd } from '../support/jack.js';
import { until } from '../support/processes.js';
import {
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

test('controls', async (t) => {
  const daemon = await startBox(t, { server: await startJackd(t), args: ['--demo'] });
  const client = await daemon.connect();
  const browser = await startBrowser(t);
  const page = await pair(await newTab(t, browser), daemon);
  const defaults = await client.call('get');
  const type = async (name, text) => {
    await field(page, name).fill(text);
    await field(page, name).press('Enter');
  };

  await t.test('the meters move', async () => {
    await shows(page.locator('#reduction'), /^[1-9]\d*\.\d$/);
    await shows(page.locator('#reduction-label'), /measured/);
    const numbers = () => page.locator('#bands b').allInnerTexts();
    const first = await numbers();
    assert.equal(first.filter((text) => /^−?\d+$/.test(text)).length, 18);
    await until(async () => `${await numbers()}` !== `${first}`, 'the bands to move');
    await shows(page.locator('#levels'), /In 1\s+−\d+[^]*In 2\s+−\d+/);
  });

  await t.test('λ acts while dragged, by equal ratios of time, and can be reset', async () => {
    const finger = await touch(slider(page, 'Memory λ'));
    await finger.move(32, 0);
    await valuesWhen(client, ({ memory_ms }) => memory_ms > defaults.memory_ms);
    const times = [];
    for (let i = 0; i < 3; i++) {
      await finger.move(-24, 0);
      await page.evaluate(() => new Promise(requestAnimationFrame)); // moves come once a frame
      const shown = await field(page, 'Memory λ').inputValue();
      const near = ({ lambda }) => Math.abs((1 - lambda) / (1 - shown) - 1) < 0.06;
      times.push((await valuesWhen(client, near)).memory_ms);
    }
    await finger.lift();
    const [first, second] = [times[0] / times[1], times[1] / times[2]];
    assert(first > 1.5 && Math.abs(second / first - 1) < 0.3, `${times}`);
    await button(page, 'Reset Memory λ').tap();
    await valuesWhen(client, ({ memory_ms }) => Math.abs(memory_ms - defaults.memory_ms) < 0.01);
  });

  await t.test('λ can be typed as a factor or a time', async () => {
    await type('Memory λ', '0,9999');
    await valuesWhen(client, ({ lambda }) => Math.abs(lambda - 0.9999) < 1e-9);
    await type('Memory λ', ' 1.5 S');
    await valuesWhen(client, ({ memory_ms }) => memory_ms === 1500);
    await type('Memory λ', '0');
    await valuesWhen(client, ({ lambda }) => lambda === 1);
    await type('Memory λ', '0.99999875');
    await valuesWhen(client, ({ lambda }) => lambda < 1);
    await shows(field(page, 'Memory λ'), /^0\.99999875$/);
    await type('Memory λ', '0.5 min');
    await valuesWhen(client, ({ memory_ms }) => memory_ms === 30000);
    await type('Memory λ', '1,500 ms');
    await shows(page.locator('#quick-controls'), /Memory cannot be '1,500 ms'/);
    await type('Memory λ', 'endless');
    await valuesWhen(client, ({ lambda }) => lambda === 1);
  });

  await t.test('a refused value is explained, and the old one comes back', async () => {
    for (const text of ['7', 'fast']) {
      await type('Step size', text);
      await shows(page.locator('#quick-controls'), new RegExp(`Step size .*${text}`));
      await shows(field(page, 'Step size'), new RegExp(`^${defaults.mu}$`));
    }
    assert.equal((await client.call('get')).mu, defaults.mu);
    await client.call('set', { mu: 0.5 });
    await page.getByText("'fast'").waitFor({ state: 'detached' });
  });

  await t.test('a refusal names units, and follows the user to another view', async () => {
    await type('Memory λ', '8 seconds');
    await valuesWhen(client, ({ memory_ms }) => memory_ms === 8000);
    await type('Memory λ', '8');
    await shows(page.locator('#quick-controls'), /a time needs its unit/);
    await field(page, 'Memory λ').fill('99 min');
    await goTo(page, 'Beam');
    await shows(page.locator('#toast'), /Memory must be from \S+ to \d+ ms, .*'99 min'/);
    await goTo(page, 'Live');
    await type('Memory λ', 'endless');
  });

  await t.test('a full fader is dragged by its marker', async () => {
    await client.call('set', { mu: 1 });
    await shows(field(page, 'Step size'), /^1$/);
    const bar = page.locator('#quick-controls [data-name=mu] .fader');
    const left = await bar.evaluate((node) => getComputedStyle(node, '::before').left);
    const finger = await touch(bar, parseFloat(left) + 2);
    await finger.move(-60, 0);
    await finger.lift();
    await valuesWhen(client, ({ mu }) => mu < 0.5);
    await client.call('set', { mu: 0.5 });
  });

  await t.test('half-typed text goes nowhere but where it was meant', async () => {
    const step = field(page, 'Step size');
    const settled = async () => {
      await page.evaluate(() => document.activeElement.blur());
      await button(page, 'Mute').tap(); // which the daemon takes after anything before it
      await valuesWhen(client, ({ mute }) => mute);
      return client.call('set', { mute: false });
    };
    const names = ['spectral.mu', 'fir.mu'];
    const before = await client.call('get', { names });
    await step.fill('0.0');
    await client.call('set', { filter: 'fir' });
    await shows(page.locator('#filter-title'), /fir/);
    await settled();
    assert.deepEqual(await client.call('get', { names }), before);
    await client.call('set', { filter: 'spectral' });
    await shows(page.locator('#filter-title'), /spectral/);

    await step.fill('0.9');
    const finger = await touch(slider(page, 'Step size'));
    await finger.move(-60, 0);
    await finger.lift();
    assert((await settled()).mu < 0.5);

    await step.focus();
    await client.call('set', { mu: 0.75 });
    await shows(step, /^0\.75$/);
    await page.keyboard.type('0.');
    await client.call('set', { mu: 0.0625 });
    await page.getByRole('img', { name: 'Last change: Step size 0.0625' }).waitFor();
    await page.keyboard.type('25\n');
    assert.equal((await settled()).mu, 0.25);
  });

  await t.test('keys move a fader, one value at a time', async () => {
    await slider(page, 'Memory λ').press('ArrowLeft');
    const { memory_ms } = await valuesWhen(client, ({ lambda }) => lambda < 1);
    await slider(page, 'Memory λ').press('ArrowLeft');
    await valuesWhen(client, (values) => values.memory_ms < memory_ms);
  });

  await t.test('keys reach the end of a logarithmic fader, and each whole number', async () => {
    await client.call('set', { filter: 'fir', rule: 'nlms' });
    await goTo(page, 'Tune');
    const { parameters } = await client.call('describe');
    const { min } = parameters.find(({ name }) => name === 'taps');
    for (const [key, expected] of [
      ['Home', min],
      ['ArrowUp', min + 1],
    ]) {
      await slider(page, 'Taps').press(key);
      await valuesWhen(client, ({ taps }) => taps === expected);
    }
    await type('Taps', '1,000');
    await valuesWhen(client, ({ taps }) => taps === 1000);
    await type('Look-ahead', '1 h');
    await shows(page.locator('[data-name=delay_ms]'), /Look-ahead .*'1 h'/);
    await client.call('set', { filter: defaults.filter, 'fir.taps': 16 });
    await goTo(page, 'Live');
  });

  await t.test('the leveller is off at the foot of its fader, and shows its gain', async () => {
    await goTo(page, 'Tune');
    await shows(field(page, 'Leveller'), /^off$/);
    await slider(page, 'Leveller').press('ArrowUp');
    await valuesWhen(client, ({ level_lufs }) => level_lufs === -36);
    await shows(page.locator('#tune-leveller'), /^Leveller −\d+ dB$/);
    await slider(page, 'Leveller').press('End');
    await shows(field(page, 'Leveller'), /^−14 LUFS$/);
    await shows(page.locator('#tune-leveller'), /^Leveller \+\d+ dB$/);
    await slider(page, 'Leveller').press('Home');
    await valuesWhen(client, ({ level_lufs }) => level_lufs === 0);
    await shows(page.locator('#tune-leveller'), /^$/);
    await page.getByRole('switch', { name: 'Cancel feedback' }).waitFor();
    await page.getByLabel('Enhancer', { exact: true }).selectOption('light');
    await valuesWhen(client, ({ enhancer }) => enhancer === 'light');
    await client.call('set', { enhancer: 'full' });
    await goTo(page, 'Live');
  });

  await t.test('compare bypasses only while it is held', async () => {
    const finger = await touch(page.locator('#compare'));
    await valuesWhen(client, ({ bypass }) => bypass);
    await finger.lift();
    await valuesWhen(client, ({ bypass }) => !bypass);
    await page.locator('#compare').focus();
    await page.keyboard.down('Space');
    await valuesWhen(client, ({ bypass }) => bypass);
    await page.keyboard.up('Space');
    await valuesWhen(client, ({ bypass }) => !bypass);
  });

  await t.test('a hint hides no control', async () => {
    await page.locator('#compare').tap();
    await shows(page.locator('#toast'), /Keep holding/);
    const toast = await page.locator('#toast').boundingBox();
    for (const control of await page.locator('button:visible, select:visible').all()) {
      const { x, y } = await control.boundingBox();
      assert(x >= toast.x + toast.width || y >= toast.y + toast.height);
    }
  });

  await t.test('each filter is explained, and shows the controls that apply to it', async () => {
    const { filters } = await client.call('describe');
    for (const { name, summary } of filters.reverse()) {
      await page.getByLabel('Filter', { exact: true }).selectOption(name);
      await valuesWhen(client, ({ filter }) => filter === name);
      await page.getByText(summary).waitFor();
      await shows(page.locator('#filter-title'), new RegExp(name));
      const { parameters } = await client.call('describe');
      const working = parameters
        .filter((each) => each.scope === 'filter' && each.applies && each.active)
        .map((each) => each.name)
        .filter((each) => each !== 'memory_ms' && each !== 'weights');
      const controls = page.locator('#filter-controls .control:not(.unused)');
      assert.deepEqual(
        await controls.evaluateAll((all) => all.map((n) => n.dataset.name)),
        working,
      );
    }
  });

  await t.test('a change by OSC shows on every phone, and on the trace', async (t) => {
    const other = await pair(await newTab(t, browser), daemon);
    (await daemon.osc()).send('/gjbeam/mu', 'f', 0.125);
    for (const phone of [page, other]) await shows(field(phone, 'Step size'), /^0\.125$/);
    await page.getByRole('img', { name: 'Last change: Step size 0.125' }).waitFor();
    await button(other, 'Mute').tap();
    await shows(page.locator('#state'), /Muted/);
    await button(page, 'Mute').tap();
    await shows(other.locator('#state'), /Demo/);
  });

  await t.test('a scroll, a tap or a wheel over a fader moves nothing', async () => {
    await goTo(page, 'Tune');
    const before = await client.call('get');
    await (await touch(slider(page, 'Step size'))).lift();
    const finger = await touch(slider(page, 'Step size'));
    await finger.move(-40, -120);
    await finger.lift();
    await page.waitForFunction(() => scrollY > 50);
    const box = await slider(page, 'Post-filter').boundingBox();
    await slider(page, 'Post-filter').focus();
    await page.mouse.move(box.x + 20, box.y + 20);
    await page.mouse.wheel(0, 60);
    // The daemon takes this after anything that the gestures sent.
    await page.getByRole('switch', { name: 'Freeze' }).check();
    assert.deepEqual(await valuesWhen(client, ({ freeze }) => freeze), { ...before, freeze: true });
    await page.getByRole('switch', { name: 'Freeze' }).uncheck();
  });

  await t.test('the knob follows a finger down its arc, and a tap steers', async () => {
    await goTo(page, 'Beam');
    await client.call('set', { steer_deg: 60 });
    await shows(page.locator('#steer-text'), /at 60°, 70° wide/);
    const finger = await touch(page.locator('#steer .grip'));
    await finger.move(12, 48);
    await finger.lift();
    await valuesWhen(client, ({ steer_deg }) => steer_deg > 76 && steer_deg < 86);
    await page.locator('#grid text', { hasText: '−30°' }).tap();
    await valuesWhen(client, ({ steer_deg }) => Math.abs(steer_deg + 30) <= 2);
    await client.call('set', { steer_deg: 0 });
  });

  await t.test('the beam is steered by dragging, aimed by voice, and turned back', async () => {
    await page.waitForFunction(() => document.querySelector('#lobe').getBBox().height > 50);
    const finger = await touch(page.locator('#polar'));
    await finger.move(80, 0);
    await finger.lift();
    await valuesWhen(client, ({ steer_deg }) => steer_deg > 35 && steer_deg < 55);

    const before = await client.call('get');
    // The demo's talker is straight ahead, but pauses.
    await until(async () => {
      const note = await page.locator('#aim-note').innerText();
      if (!/^(Found|Listening)/.test(note)) await button(page, 'Aim at me').tap();
      return note.startsWith('Found you');
    }, 'the talker to be found');
    const { steer_deg } = await client.call('get');
    assert(Math.abs(steer_deg) < 20, `${steer_deg}`);
    const angle = new RegExp(`at ${fixed(steer_deg)}°`);
    await shows(page.locator('#aim-note'), angle);
    await shows(page.locator('#steer-text'), angle);
    await button(page, 'Undo').tap();
    await valuesWhen(client, (values) => JSON.stringify(values) === JSON.stringify(before));
    await shows(page.locator('#aim-note'), /^Speak up/);
  });

  await t.test('the top line says when the only voice is lost, and Live gets it back', async () => {
    await goTo(page, 'Live');
    await client.call('scene', { name: 'keyboard' });
    await client.call('set', { steer_deg: 0 });
    await shows(page.locator('#reduction'), /\d/);
    await client.call('set', { steer_deg: 70 });
    await shows(page.locator('#state.error'), /only voice is being removed/);
    await shows(page.locator('#reduction'), /^–$/);
    await button(page, 'Widen the beam').waitFor();
    await button(page, 'Aim there').tap();
    await valuesWhen(client, ({ steer_deg }) => Math.abs(steer_deg) < 15);
    await shows(page.locator('#state.good'), /Demo/);
    await shows(page.locator('#reduction'), /\d/);
  });

  await t.test('the talker, the echo, an unknown gain and the checks on the beam show', async (t) => {
    const check = { severity: 'warning', advice: '' };
    const staged = {
      meters: { talker_deg: -21, echo_removed_db: 33, weighted_gain_db: null, band_gain_db: null },
      status: {
        checks: [
          { ...check, id: 'voice_outside', text: 'A voice is outside.', deg: 52.4 },
          { ...check, id: 'not_a_pair', text: 'One goes on alone.' },
        ],
      },
    };
    await page.goto('about:blank');
    const phone = await newTab(t, browser);
    let nReadings = 0;
    await phone.routeWebSocket(/ws$/, (socket) =>
      socket.connectToServer().onMessage((text) => {
        const message = JSON.parse(text);
        if (message.method === 'meters' && nReadings++ % 8) return; // this detour is slow
        if (message.params) Object.assign(message.params, staged[message.method]);
        socket.send(JSON.stringify(message));
      }),
    );
    await client.call('set', { steer_deg: 0 });
    await pair(phone, daemon);
    await shows(phone.locator('#echo'), /Echo −33 dB/);
    assert.doesNotMatch(`${await phone.locator('#reduction, #bands b').allInnerTexts()}`, /\d/);
    await goTo(phone, 'Beam');
    await shows(phone.locator('#voice-text'), /Talker at −21°/);
    await shows(phone.locator('#beam-checks'), /A voice is outside[^]*One goes on alone/);
    await button(phone, 'Widen the beam').tap();
    await valuesWhen(client, ({ width_deg }) => width_deg === 130);
    await goTo(phone, 'Set-up');
    await shows(phone.locator('#echo-removed'), /^33 dB$/);
    await button(phone, 'Aim there').tap();
    await valuesWhen(client, ({ steer_deg }) => steer_deg === 52);
  });
});
