// Presets, recordings and listening, against the demo.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { startJackd } from '../support/jack.js';
import {
  button,
  field,
  goTo,
  newTab,
  pair,
  shows,
  startBox,
  startBrowser,
  tapLoudspeaker,
  valuesWhen,
} from './browser.js';

test('presets, recordings and listening', async (t) => {
  const daemon = await startBox(t, { server: await startJackd(t), args: ['--demo'] });
  const client = await daemon.connect();
  const page = await newTab(t, await startBrowser(t));
  await tapLoudspeaker(page);
  await pair(page, daemon);
  const confirm = (name) => button(page.getByRole('dialog'), name).tap();
  const fetchBy = async (control) => {
    const [download] = await Promise.all([page.waitForEvent('download'), control.tap()]);
    return readFileSync(await download.path());
  };
  const importFile = (name, buffer) =>
    page.locator('#import-file').setInputFiles({ name, buffer, mimeType: 'application/json' });

  await t.test('a preset is saved, exported, deleted, imported and loaded', async () => {
    const name = '<b>Küche & "hall"';
    await client.call('set', { postfilter_db: 7 });
    await goTo(page, 'Presets');
    await field(page, 'Name for a new preset').fill(name);
    await button(page, 'Save').tap();
    const file = await fetchBy(button(page, `Export ${name}`));

    await button(page, `Delete ${name}`).tap();
    await confirm('Cancel');
    await button(page, `Delete ${name}`).tap();
    await confirm('Delete');
    await button(page, `Export ${name}`).waitFor({ state: 'detached' });

    await client.call('set', { postfilter_db: 3 });
    await importFile('any.json', Buffer.from(`\ufeff${file}`.replaceAll('\n', '\r\n')));
    await button(page, `Load ${name}`).tap();
    await valuesWhen(client, ({ postfilter_db }) => postfilter_db === 7);

    const loaded = page.locator('#preset-list [aria-current=true]');
    await shows(loaded, /^<b>Küche.*\s+Loaded\s+Load$/);
    await client.call('set', { postfilter_db: 3 });
    await shows(loaded, /changed since/);

    await importFile('any.json', Buffer.from(`\ufeff${file}`, 'utf16le'));
    await shows(page.getByRole('dialog'), /Replace “<b>Küche/);
    await confirm('Replace');
    await shows(page.locator('#toast'), /Imported/);
  });

  await t.test('the daemon decides which names are the same', async () => {
    await client.call('presets.save', { name: 'İzmir' });
    await field(page, 'Name for a new preset').fill('izmir');
    await button(page, 'Save').tap();
    await shows(page.getByRole('dialog'), /Replace “İzmir”/);
    await confirm('Cancel');
    await button(page, 'Load İzmir').waitFor();

    const file = (name) =>
      Buffer.from(JSON.stringify({ format: 'gjbeam-preset', version: 1, name, values: {} }));
    await importFile('any.json', file('Music'));
    await button(page, 'Load music copy').waitFor();
    await importFile('Cellar.JSON', file({}));
    await button(page, 'Load Cellar').waitFor();
    await importFile('any.json', file('a\0'));
    await shows(page.locator('#toast'), /control character NUL/);
  });

  await t.test('a file that is no preset is refused with the reason', async () => {
    const before = await client.call('presets.list');
    await importFile('notes.json', Buffer.from('{"shopping": []}'));
    await shows(page.locator('#toast'), /not a .*preset/i);
    for (const [name, byte] of Object.entries({ 'nul.json': 0, 'binary.json': 0xff })) {
      await importFile(name, Buffer.alloc(30_000, byte));
      await shows(page.locator('#toast'), new RegExp(`${name}” is not a preset`));
    }
    await importFile('film.json', Buffer.alloc(100_000));
    await shows(page.locator('#toast'), /too large/);
    assert.deepEqual(await client.call('presets.list'), before);
  });

  await t.test('every source can be heard over plain http', async () => {
    assert.equal(await page.evaluate(() => isSecureContext), false);
    await goTo(page, 'Listen');
    for (const source of ['Input', 'Output', 'Removed']) {
      await button(page, source).tap();
      await page.waitForFunction(() => window.heard?.() > 0.003);
      await button(page, 'Stop listening').tap();
      await page.waitForFunction(() => window.heard() === 0);
    }
  });

  await t.test('the demo has a choice of scenes', async () => {
    const { name, summary } = (await client.call('status')).scene.choices.at(-1);
    await page.locator(`#scenes [value=${name}]`).tap();
    await client.statusWhen(({ scene }) => scene.name === name);
    await page.getByText(summary).waitFor();
    await shows(page.locator('#state'), new RegExp(name));
  });

  await t.test('a recording is made, downloaded and deleted', async () => {
    await button(page, 'Record').dblclick();
    await page.getByRole('button', { name: /^Stop 0:(?!00)/ }).tap();
    await page.locator('#recordings li').waitFor();
    const [{ name, bytes, seconds }] = (await client.call('recordings.list')).recordings;
    const file = await fetchBy(button(page, `Download ${name}`));
    assert(seconds >= 1);
    assert.doesNotMatch(await page.locator('#toast').innerText(), /record/i);
    assert.equal(file.length, bytes);
    assert.equal(file.toString('latin1', 8, 12), 'WAVE');

    await button(page, `Delete ${name}`).tap();
    await confirm('Delete');
    await page.locator('#recordings li').waitFor({ state: 'detached' });
    assert.deepEqual((await client.call('recordings.list')).recordings, []);
  });

  await t.test('the newest recording comes first, and says if it was cut short', async () => {
    await client.call('recordings.start', { seconds: 0.1 });
    await page.locator('#recordings li').waitFor();
    const { name } = await client.call('recordings.start');
    await page.getByRole('button', { name: /^Stop 0:(?!00)/ }).waitFor();
    await daemon.restart();
    await page.locator('#recordings li', { hasText: name }).locator('.cut').waitFor();
    await shows(page.locator('#recordings li').first(), new RegExp(name));
    assert.equal(await page.locator('#recordings .cut').count(), 1);
  });
});
