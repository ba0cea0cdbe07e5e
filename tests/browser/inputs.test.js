// What the meters and the beam show as JACK and a single microphone come and go.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startDaemon } from '../support/daemon.js';
import { Jackd } from '../support/jack.js';
import { button, goTo, newTab, pair, shows, startBox, startBrowser } from './browser.js';

test('inputs', async (t) => {
  const server = await Jackd.create(t);
  const daemon = await startBox(t, { server });
  const client = await daemon.connect();
  const page = await pair(await newTab(t, await startBrowser(t)), daemon);

  await t.test('a refusal for want of JACK goes when JACK comes', async () => {
    await goTo(page, 'Beam');
    await button(page, 'Aim at me').tap();
    await shows(page.locator('#aim-note'), /no JACK server/);
    await server.start();
    await shows(page.locator('#aim-note'), /^Speak up/);
  });

  const args = ['--demo', '--name', 'room', '--set', 'bypass=on'];
  const room = await startDaemon(t, { server, args });
  await (await room.connect()).call('scene', { name: 'keyboard' });

  await t.test('one microphone has one level and no beam', async () => {
    await client.call('wire', { inputs: ['room:out'] });
    await page.getByText('One microphone has no beam').waitFor();
    assert(!(await button(page, 'Aim at me').isVisible()));
    await goTo(page, 'Live');
    await shows(page.locator('#reduction'), /\d/);
    assert.doesNotMatch(await page.locator('#levels').innerText(), /In 2/);
  });

  await t.test('when the microphone goes, so do the reading and the bands', async () => {
    await room.stop();
    await shows(page.locator('#reduction'), /^–$/);
    assert.doesNotMatch(`${await page.locator('#bands b').allInnerTexts()}`, /\d/);
  });
});
