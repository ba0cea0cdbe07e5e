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

/** @param {string} name */
const mono = (name) => ({ in_1: [`${name}:capture_MONO`], in_2: [] });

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
    await daemon.child.logged(/inputs are now Built-in Audio/);

    const socket = (/** @type {number} */ number) => ({
      'node.name': `alsa_input.usb-Focusrite_Scarlett_2i2-00.HiFi__Mic${number}__source`,
      'node.description': `Scarlett Input ${number}`,
      'priority.session': 2000 + number,
    });
    await desktop.source(t, usb('Podcaster', 3), 'MONO');
    await desktop.wired(mono('Podcaster'));
    await desktop.source(t, socket(2), 'MONO');
    await desktop.source(t, socket(1), 'MONO');
    await desktop.wired({
      in_1: ['Scarlett Input 1:capture_MONO'],
      in_2: ['Scarlett Input 2:capture_MONO'],
    });
    await daemon.child.logged(/inputs are now Scarlett Input 1/);
  });

  test("it follows the user's default source, but not to its own, and comes back", async (t) => {
    const desktop = await startDesktop(t);
    await desktop.source(t, usb('First'));
    const daemon = await startDaemon(t, { server: desktop, args: ['--microphone'] });
    await desktop.wired(stereo('First'));
    await desktop.source(t, usb('Ring', 2), 'FL,FR,RL,RR');
    await desktop.pactl('set-default-source', 'ring');
    await desktop.wired(stereo('Ring'));
    const plugIn = () =>
      desktop.source(t, { ...usb('Cam', 3), 'device.form-factor': 'webcam' }, 'MONO');
    const camera = await plugIn();
    await desktop.pactl('set-default-source', 'cam');
    await desktop.wired(mono('Cam'));
    await desktop.pactl('set-default-source', 'gjbeam-voice');
    await until(() => saved(daemon, 'wiring')?.favourite[0] === 'Cam:capture_MONO', 'the choice');
    await daemon.restart();
    await desktop.wired(mono('Cam'));

    const client = await daemon.connect();
    await camera.stop();
    await desktop.wired(stereo('First'));
    await client.statusWhen((status) => /for Cam/.test(check(status, 'input_replaced')?.text));
    await plugIn();
    await desktop.wired(mono('Cam'));
    await client.statusWhen(({ checks, wiring }) => wiring.microphones === 1 && !checks.length);

    await startDaemon(t, { server: desktop, args: ['--name', 'other'] });
    await desktop.wired(stereo('First'), 'other');
  });

  test('it follows a filter, until that filter takes its own voice', async (t) => {
    const desktop = await startDesktop(t);
    await desktop.source(t, usb('Desk'));
    await startDaemon(t, { server: desktop, args: ['--microphone'] });
    await desktop.source(t, { 'node.name': 'effects', 'node.virtual': true }, 'MONO');
    await desktop.wired({ ...stereo('Desk'), out: ['gjbeam-voice:input_MONO'] });
    await desktop.pactl('set-default-source', 'effects');
    await desktop.wired(mono('effects'));
    await desktop.run('pw-link', 'gjbeam-voice:capture_MONO', 'effects-room:input_MONO');
    await desktop.wired(stereo('Desk'));
  });

  test('a microphone that was picked gives way to another only if that is allowed', async (t) => {
    const desktop = await startDesktop(t);
    await desktop.source(t, usb('Other'));
    const picked = await desktop.source(t, usb('Mine', 2), 'MONO');
    const args = ['--input', 'Mine:capture_MONO'];
    const daemon = await startDaemon(t, { server: desktop, args });
    const client = await daemon.connect();
    await desktop.pactl('set-default-source', 'other');
    await desktop.wired(mono('Mine'));
    await picked.stop();
    await client.statusWhen((status) => /waits/.test(check(status, 'input_1_unconnected')?.text));
    await desktop.wired({ in_1: [], in_2: [] });

    assert.equal((await daemon.gjbeam('wire', '--fallback', 'on')).code, 0);
    await desktop.wired(stereo('Other'));
    await client.statusWhen((status) => /for Mine/.test(check(status, 'input_replaced')?.text));
    await daemon.stop();
    await daemon.start([]);
    await desktop.wired(stereo('Other'));
    await desktop.source(t, usb('Mine', 2), 'MONO');
    await desktop.wired(mono('Mine'));
  });

  test('the feed is all that is played aloud, each sound once', async (t) => {
    const desktop = await startDesktop(t);
    const card = (/** @type {string} */ name, /** @type {string} */ positions) =>
      desktop.run(
        ...['pw-cli', 'create-node', 'adapter'],
        `{ factory.name = support.null-audio-sink media.class = Audio/Sink node.name = ${name}
           device.id = 9999 audio.position = [ ${positions} ] object.linger = true }`,
      );
    await card('desk', 'FL FR');
    await card('cinema', 'FL FR FC LFE RL RR');
    await card('idle', 'FL FR');
    await desktop.sink('stream');
    const equaliser = JSON.stringify({ 'node.name': 'equaliser', 'media.class': 'Audio/Sink' });
    desktop.client(t, 'pw-loopback', '-i', equaliser, '-P', 'desk');
    await until(async () => {
      const { stdout } = await desktop.run('pw-link', '-l');
      return stdout.includes('desk:playback_FR') && desktop.node('equaliser');
    }, 'the equaliser');
    await desktop.pactl('set-default-sink', 'equaliser');
    await startDaemon(t, { server: desktop, args: ['--microphone'] });
    const desk = { speaker_1: ['desk:monitor_FL'], speaker_2: ['desk:monitor_FR'] };
    await until(() => desktop.node('gjbeam-voice'), 'the source');
    desktop.client(t, 'parec', '-d', 'gjbeam-voice', '--raw', '/dev/null');
    await desktop.wired(desk);

    const play = (/** @type {string} */ sink) => desktop.client(t, 'pacat', '-d', sink, '/dev/zero');
    play('stream');
    const film = play('cinema');
    const cinema = (/** @type {string} */ channels) =>
      channels.split(' ').map((channel) => `cinema:monitor_${channel}`);
    await desktop.wired({
      speaker_1: [...cinema('FC FL LFE RL'), ...desk.speaker_1],
      speaker_2: [...cinema('FC FR LFE RR'), ...desk.speaker_2],
    });
    await film.stop();
    await desktop.wired(desk);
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
