// Which device the daemon takes on a desktop, and by which names it knows it.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { startDaemon } from '../support/daemon.js';
import { noDesktop, startDesktop } from '../support/desktop.js';
import { until } from '../support/processes.js';
import { check, saved } from './rig.js';

const builtIn = {
  'node.name': 'alsa_input.pci-0000_00_1f.3.analog-stereo',
  'node.description': 'Built-in Audio',
  'priority.session': 2009,
};

/** @param {string} name The description of a device, which says nothing of its bus. */
const usb = (name, card = 1) => ({
  'node.name': name.toLowerCase(),
  'node.description': name,
  'device.bus': 'usb',
  'alsa.card': card,
});

/** @param {string} name */
const stereo = (name) => ({ in_1: [`${name}:capture_FL`], in_2: [`${name}:capture_FR`] });

describe('on a desktop', { skip: noDesktop, concurrency: 3 }, () => {
  test('an interface that is split wins over a built-in one, and that over the rest', async (t) => {
    const desktop = await startDesktop(t);
    const daemon = await startDaemon(t, { server: desktop });
    await desktop.source(t, { 'node.name': 'Other', 'alsa.driver_name': 'snd_aloop' });
    await desktop.wired(stereo('Other'));
    await desktop.source(t, { ...usb('Brio', 2), 'device.form-factor': 'webcam' });
    await desktop.wired(stereo('Brio'));
    await desktop.source(t, builtIn);
    await desktop.wired(stereo('Built-in Audio'));

    const socket = (/** @type {number} */ number) => ({
      'node.name': `alsa_input.usb-Focusrite_Scarlett_2i2-00.HiFi__Mic${number}__source`,
      'node.description': `Scarlett Input ${number}`,
      'priority.session': 2000 + number,
    });
    await desktop.source(t, usb('Podcaster', 3), 'MONO');
    await desktop.source(t, socket(2), 'MONO');
    await desktop.source(t, socket(1), 'MONO');
    await desktop.wired({
      in_1: ['Scarlett Input 1:capture_MONO'],
      in_2: ['Scarlett Input 2:capture_MONO'],
    });
    await daemon.child.logged(/inputs are now Built-in Audio[^]*inputs are now Scarlett Input 1/);
    assert(!/now.*Podcaster/.test(daemon.child.log));
  });

  test('a choice outlasts a change of the default source, and a restart', async (t) => {
    const desktop = await startDesktop(t);
    await desktop.source(t, usb('First'));
    const daemon = await startDaemon(t, { server: desktop, args: ['--microphone'] });
    const client = await daemon.connect();
    await desktop.wired(stereo('First'));
    await desktop.source(t, { ...usb('Second', 2), 'priority.session': 3000 });
    for (const source of ['gjbeam-voice', 'second'])
      await desktop.pactl('set-default-source', source);
    await client.statusWhen(({ ports }) => ports.sources[0] === 'Second:capture_FL');
    await until(() => saved(daemon, 'wiring')?.chosen.length, 'the choice to be saved');
    assert.equal(daemon.child.log.match(/inputs are now/g).length, 1);
    await daemon.restart();
    await desktop.wired(stereo('First'));

    await startDaemon(t, { server: desktop, args: ['--name', 'other'] });
    await desktop.wired(stereo('Second'), 'other');
  });

  test('a port is known by every name, also when its device is back too soon', async (t) => {
    const desktop = await startDesktop(t);
    const old = await desktop.source(t, usb('Desk'));
    const daemon = await startDaemon(t, { server: desktop });
    const client = await daemon.connect();
    await desktop.wired(stereo('Desk'));
    const wire = await daemon.gjbeam('wire', '--input', 'desk:capture_FR,Desk:capture_FL');
    assert.equal(wire.code, 0, wire.stderr);
    await desktop.wired({ in_1: ['Desk:capture_FR'], in_2: ['Desk:capture_FL'] });

    await desktop.source(t, { ...usb('Desk'), 'node.name': 'desk.2' });
    await client.statusWhen(({ ports }) => ports.sources.some((name) => /^Desk-\d/.test(name)));
    await old.stop();
    const status = await client.statusWhen(({ wiring: { connected } }) =>
      /^Desk-\d+:capture_FR,Desk-\d+:capture_FL$/.test(`${connected.in_1},${connected.in_2}`),
    );
    assert(!check(status, 'input_1_unconnected'));
  });
});
