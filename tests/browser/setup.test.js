// Setting up real ports from the page, from no JACK server to a howl.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Jackd } from '../support/jack.js';
import { built, run, temporaryFolder, until } from '../support/processes.js';
import {
  button,
  goTo,
  newTab,
  pair,
  shows,
  slider,
  startBox,
  startBrowser,
  tapLoudspeaker,
} from './browser.js';

const UNBROKEN_TONE = '--bpm 60 --duration 999 --frequency 1000 --attack 0 --decay 0';

test('set-up', async (t) => {
  const server = await Jackd.create(t);
  const daemon = await startBox(t, { server });
  const browser = await startBrowser(t);
  const page = await newTab(t, browser);
  await tapLoudspeaker(page);
  await pair(page, daemon);
  const checks = page.locator('#checks');
  const dialog = page.getByRole('dialog');
  const connected = (port, others) =>
    until(async () => `${await server.connections(port)}` === others, `${port} on "${others}"`);
  const startTone = (scope, name, amplitude) => {
    server.client(scope, 'jack_metro', '-n', name, '-A', amplitude, ...UNBROKEN_TONE.split(' '));
    return `${name}:60_bpm`;
  };

  await t.test('the first screen says that JACK is missing, and leads to the advice', async () => {
    const [{ text, advice }] = (
      await (await daemon.connect()).statusWhen((status) => status.checks.length)
    ).checks;
    assert.match(text, /JACK/);
    await shows(page.locator('#reduction'), /^–$/);
    await page.getByRole('link', { name: text }).tap();
    await checks.getByText(advice).waitFor();
  });

  await t.test("`gjbeam open` pairs this account's browser, with no token in sight", async (t) => {
    const folder = temporaryFolder(t);
    const open = (script) => {
      writeFileSync(join(folder, 'xdg-open'), `#!/bin/sh\n${script}`, { mode: 0o755 });
      const env = { PATH: `${folder}:${process.env.PATH}` };
      return run(built('gjbeam'), ['open', '--state-dir', daemon.stateDir], env);
    };
    assert.match((await open('exit 3')).stderr, /no browser has opened the page/);

    const file = join(folder, 'link');
    const opened = open(`echo "$@" >${file}`);
    const link = await until(() => existsSync(file) && readFileSync(file, 'utf8').trim(), 'a link');
    assert.match(link, /^http:\/\/127.0.0.1:\d+\/$/);
    if (process.getuid() === 0) {
      const asNobody = ['--reuid=65534', 'curl', '--noproxy', '*', '--silent', '--include', link];
      const { code, stdout } = await run('setpriv', asNobody);
      assert([52, 56].includes(Number(code)) && !stdout, `curl gave ${code}: ${stdout}`);
    }
    const tab = await newTab(t, browser);
    await tab.goto(link);
    await slider(tab, 'Memory λ').waitFor();
    assert.equal((await opened).code, 0);
  });

  await t.test('once JACK runs, silent microphones are named', async () => {
    await server.start();
    await shows(page.getByLabel('In 2'), /^system:capture_2$/);
    await shows(checks, /silent/);
  });

  await t.test('a clipping input lights its lamp, and is named', async (t) => {
    await page.getByLabel('In 2').selectOption(startTone(t, 'loud', '1'));
    await page.locator('#setup-levels .level:nth-child(2) .clip.lit').waitFor();
    assert.equal(await page.locator('#setup-levels .level:first-child .clip.lit').count(), 0);
    await shows(checks, /Microphone 2 is clipping/);
  });

  await t.test('ports are picked here, and remembered', async () => {
    const tonePort = startTone(t, '<i>tone', '0.3'); // a name that must not become markup
    await page.getByLabel('In 1').selectOption(tonePort);
    await connected('gjbeam:in_1', tonePort);
    await page.getByLabel('In 2').selectOption(tonePort);
    await shows(checks, /same signal/);

    const output = page.getByRole('switch', { name: 'system:playback_2' });
    await output.tap();
    await shows(dialog, /howl/);
    await button(dialog, 'Cancel').tap();
    await until(async () => !(await output.isChecked()), 'the switch to go back');
    await output.tap();
    await button(dialog, 'Connect').tap();
    await connected('gjbeam:out', 'system:playback_2');

    await daemon.restart();
    await page.reload();
    await shows(page.getByLabel('In 1'), /^<i>tone/);
    assert(await output.isChecked());
  });

  await t.test('a picker shows what is really connected, and connects it again', async () => {
    const tonePort = await page.getByLabel('In 1').inputValue();
    await connected('gjbeam:in_1', tonePort);
    await server.run('jack_disconnect', tonePort, 'gjbeam:in_1');
    await shows(page.locator('#input-pickers'), /In 1\s+not connected[^]*was disconnected/);
    await page.getByLabel('In 1').selectOption(tonePort);
    await connected('gjbeam:in_1', tonePort);

    await server.run('jack_disconnect', 'gjbeam:out', 'system:playback_2');
    const output = page.getByRole('switch', { name: 'system:playback_2' });
    await until(async () => !(await output.isChecked()), 'the switch to go off');
  });

  await t.test('a loudspeaker is picked, and a long name keeps its end', async (t) => {
    const port = startTone(t, 'Scarlett_2i2_USB_Analog_Stereo_Monitor_of_Output', '0.001');
    await page.getByLabel('Right').selectOption(port);
    await connected('gjbeam:speaker_2', port);
    await connected('gjbeam:speaker_1', '');
    const face = page.locator('#speaker-pickers .picker > span').last();
    await shows(face, /Output:60_bpm$/);
    assert(await face.evaluate((node) => node.scrollWidth <= node.clientWidth));
    await page.getByLabel('Right').selectOption('');
    await connected('gjbeam:speaker_2', '');
  });

  await t.test('playback ports are offered, and one side leaves the other alone', async () => {
    await server.run('jack_connect', 'system:capture_1', 'system:playback_1');
    await page.getByLabel('Left').selectOption('system:playback_1');
    await shows(page.locator('#speaker-pickers'), /Fed by system:capture_1/);
    await page.getByLabel('Right').selectOption('system:playback_2');
    const client = await daemon.connect();
    const { wiring } = await client.statusWhen((status) => status.wiring.speakers[1]);
    assert.deepEqual(wiring.speakers, ['system:playback_1', 'system:playback_2']);
    assert.doesNotMatch(await page.locator('#speaker-pickers').textContent(), /absent/);
    await client.call('wire', { speakers: ['gone:out'] });
    await shows(page.locator('#speaker-pickers'), /waits for gone:out/);
    await client.call('wire', { speakers: [] });
  });

  await t.test('switching one output off leaves another that was patched by hand', async () => {
    const output = (number) => page.getByRole('switch', { name: `system:playback_${number}` });
    for (const number of [1, 2]) {
      await server.run('jack_connect', 'gjbeam:out', `system:playback_${number}`);
      await until(() => output(number).isChecked(), 'the switch to go on');
    }
    await output(2).tap();
    await connected('gjbeam:out', 'system:playback_1');
    await output(1).tap();
    await connected('gjbeam:out', '');
  });

  await t.test('an array is typed in, and gets a picker for each microphone', async () => {
    const array = page.getByLabel('Array', { exact: true });
    const enter = (text) => array.fill(text).then(() => array.press('Enter'));
    await enter('ring:3:6');
    await shows(checks, /has 3 microphones, but 2 inputs/);
    await page.getByLabel('In 3').selectOption('system:capture_2');
    await connected('gjbeam:in_3', 'system:capture_2');
    await enter('');
    await shows(checks, /no array/);
    await page.getByLabel('In 3').selectOption('');
    await page.getByLabel('In 3').waitFor({ state: 'detached' });
  });

  await t.test('under jackd, the switch for calls says why it cannot be used', async () => {
    assert(await page.getByRole('switch', { name: 'Microphone for calls' }).isDisabled());
    await shows(page.locator('#microphone-note'), /PipeWire/);
  });

  await t.test('listening warns of feedback, and stops at a howl on the right alone', async () => {
    await page.getByLabel('In 1').selectOption('');
    await connected('gjbeam:in_1', '');
    await goTo(page, 'Listen');
    await button(page, 'Input').tap();
    await shows(dialog, /Headphones/);
    assert.equal(await page.evaluate(() => window.heard), undefined);
    await button(dialog, 'Listen').tap();
    await shows(dialog, /Listening stopped/);
    await page.waitForFunction(() => window.heard() === 0);
    await button(dialog, 'Listen anyway').tap();
    await page.waitForFunction(() => Math.abs(window.heard() - 0.15) < 0.005); // half of the tone
  });
});
