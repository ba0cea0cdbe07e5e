// A ring of four in the real daemon: the page, and a recording.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { peak, playLoop, readWav, twoMicrophones } from '../daemon/rig.js';
import { startJackd } from '../support/jack.js';
import { built, run, temporaryFolder, until } from '../support/processes.js';
import { goTo, newTab, pair, shows, startBox, startBrowser, valuesWhen } from './browser.js';

test('a ring', async (t) => {
  const server = await startJackd(t);
  const [sound] = twoMicrophones(4096);
  const gains = [1, 1 / 2, 1 / 4, 1 / 8];
  playLoop(t, server, gains.map((gain) => sound.map((x) => gain * x)), 'ring');
  const inputs = gains.map((_, i) => `ring:capture_${i + 1}`);
  const args = ['--array', 'ring:4:6.5', '--input', `${inputs}`];
  const daemon = await startBox(t, { server, args });
  const client = await daemon.connect();
  const page = await pair(await newTab(t, await startBrowser(t)), daemon);

  await t.test('Set-up has a level for each microphone, and Live one for all', async () => {
    await shows(page.locator('#levels'), /^In\s+−\d+\s+CLIP\s+Out/);
    await goTo(page, 'Set-up');
    await shows(page.locator('#setup-levels'), /In 4\s+−\d+/);
  });

  await t.test('the beam is drawn and steered all the way round', async () => {
    await goTo(page, 'Beam');
    await page.locator('#microphones circle').nth(3).waitFor();
    await page.locator('#grid text', { hasText: '−150°' }).tap();
    await valuesWhen(client, ({ steer_deg }) => Math.abs(steer_deg + 150) <= 2);
    await client.call('presets.load', { name: 'podcast' });
    await shows(page.locator('#steer-text'), /360° wide/);
    const { width, height } = await page.locator('#sector').evaluate((node) => {
      const { width, height } = node.getBBox();
      return { width, height };
    });
    assert(Math.min(width, height) > 279, `${width} by ${height}`);
  });

  await t.test('a recording holds each microphone, and tells the file tool its places', async () => {
    const { name } = await client.call('recordings.start', { seconds: 0.3 });
    const newest = async () => (await client.call('recordings.list')).recordings[0];
    await until(async () => !(await newest()).active, 'the end');
    assert.equal((await newest()).speakers, undefined);
    const path = join(daemon.stateDir, 'recordings', name);
    assert.match(readFileSync(path, 'latin1'), /version 3: in_1, in_2, in_3, in_4, out at 3\.250,/);
    const channels = readWav(path);
    assert.deepEqual(
      channels.slice(0, -1).map(peak),
      gains.map((gain) => gain * peak(sound)),
    );
    const out = join(temporaryFolder(t), 'out.wav');
    const tool = await run(built('gjbeam'), ['process', '--set', 'steer_deg=150', path, out]);
    assert.equal(tool.code, 0, tool.stderr);
  });
});
