// Three to eight microphones: their ports, their array, and devices that name themselves.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { startDaemon } from '../support/daemon.js';
import { noDesktop, startDesktop } from '../support/desktop.js';
import { startJackd } from '../support/jack.js';
import { built, run, temporaryFolder, until } from '../support/processes.js';
import { check, playLoop, twoMicrophones } from './rig.js';

/** @param {string[]} ports */
const inputs = (ports) => Object.fromEntries(ports.map((port, i) => [`in_${i + 1}`, [port]]));

/** @param {{run: (...words: string[]) => Promise<{stdout: string}>}} server @param {number} count */
const hasInputs = (server, count) =>
  until(
    async () => (await server.run('jack_lsp')).stdout.match(/^gjbeam:in_/gm)?.length === count,
    `${count} inputs`,
  );

describe('arrays', { concurrency: 2 }, () => {
  test('the ports follow the array, a misfit is named, and both are remembered', async (t) => {
    const server = await startJackd(t);
    const daemon = await startDaemon(t, { server, args: ['--array', 'ring:8:10'] });
    let client = await daemon.connect();
    const misfit = (/** @type {RegExp} */ pattern) =>
      client.statusWhen((status) => pattern.test(check(status, 'array_misfit')?.text));
    await misfit(/has 8 microphones, but the device of system:capture_1 has 2/);
    await hasInputs(server, 8);

    const channels = Array(4).fill(twoMicrophones(4096)).flat();
    channels[7] = channels[7].map((sample) => 20 * sample);
    playLoop(t, server, channels, 'ring');
    const ports = Array.from({ length: 8 }, (_, i) => `ring:capture_${i + 1}`);
    await server.wired(inputs(ports));
    await client.statusWhen(({ wiring, array }) => wiring.microphones === 8 && array.running);
    const { clips } = await client.statusWhen((status) => check(status, 'input_8_clipping'));
    assert(clips.in_8 > 0 && clips.in_7 === 0);

    const wire = (/** @type {string[]} */ ...args) => daemon.gjbeam('wire', ...args);
    const three = ports.slice(4, 7);
    assert.match((await wire('--input', `${three}`)).stderr, /has 8 microphones, but 3 inputs/);
    assert.match((await wire('--array', 'respeaker')).stderr, /respeaker-usb/);
    assert.equal((await wire('--input', `${three}`, '--array', 'line:3:4')).code, 0);
    assert.match((await wire('--array', 'line:4:4')).stderr, /has 4 microphones, but 3 inputs/);
    await hasInputs(server, 3);
    await daemon.stop();
    client = await (await daemon.start([])).connect();
    await server.wired(inputs(three));
    await client.statusWhen(({ array }) => array.running === 'line:3:4');
    assert.match((await daemon.gjbeam('status')).stdout, /capture_7\nArray +line:3:4\n/);

    await server.run('jack_disconnect', three[2], 'gjbeam:in_3');
    await client.statusWhen((status) => check(status, 'input_3_unconnected'));
    await client.call('wire', { array: 'auto' });
    await misfit(/3 inputs are given, but no array/);
    await client.call('wire', { inputs: [null, null, ''] });
    await hasInputs(server, 2);
    await client.statusWhen((status) => !check(status, 'array_misfit'));
  });

  test('a ring may be steered to the back, and that is stored', async (t) => {
    const back = ['--set', 'steer_deg=150'];
    const tryOn = (/** @type {string} */ array) =>
      run(built('gjbeamd'), ['--check', '--state-dir', temporaryFolder(t), '--array', array, ...back]);
    assert.deepEqual([(await tryOn('ring:4:6')).code, (await tryOn('line:4:3')).code], [0, 2]);
    const daemon = await startDaemon(t, { args: ['--array', 'ring:4:6', ...back] });
    await daemon.stop();
    const client = await (await daemon.start([])).connect();
    const { steer_deg, mute } = await client.call('get');
    assert.deepEqual([steer_deg, mute], [150, false]);
  });

  test('the demo plays to the array that is given', async (t) => {
    const args = ['--demo', '--array', 'ring:4:6.5'];
    const client = await (await startDaemon(t, { server: await startJackd(t), args })).connect();
    await client.call('subscribe', { topics: ['meters'] });
    await client.notified(
      'meters',
      ({ input_db }) => input_db.length === 4 && input_db.every((db) => db > -50),
    );
  });

  test('a device that names itself gives only its microphones', { skip: noDesktop }, async (t) => {
    const desktop = await startDesktop(t);
    await desktop.source(t, { 'node.name': 'Desk', 'device.bus': 'usb' });
    const daemon = await startDaemon(t, { server: desktop, args: ['--microphone'] });
    const client = await daemon.connect();
    await client.call('subscribe', { topics: ['status', 'meters'] });
    const desk = inputs(['Desk:capture_FL', 'Desk:capture_FR']);
    await desktop.wired(desk);

    const name = 'ReSpeaker 4 Mic Array (UAC1.0) Multichannel';
    const plugIn = () =>
      desktop.source(t, { 'node.name': 'seeed', 'node.description': name }, 'FL,FR,FC,LFE,RL,RR');
    const ports = ['FR', 'FC', 'LFE', 'RL'].map((channel) => `${name}:capture_${channel}`);
    const runs = (/** @type {string | null} */ expected) =>
      client.statusWhen(({ array }) => array.running === expected);
    const device = await plugIn();
    await runs('respeaker-usb');
    await desktop.wired(inputs(ports));
    await hasInputs(desktop, 4);
    await device.stop();
    await runs(null);
    await desktop.wired(desk);
    await hasInputs(desktop, 2);

    await client.call('wire', { inputs: ports });
    await plugIn();
    await runs('respeaker-usb');
    await desktop.wired(inputs(ports));
    // New ports take the numbers of the links that have just gone, and must outlive them.
    for (let round = 0; round < 8; round++) {
      await client.call('wire', { inputs: ['Desk:capture_FL', 'Desk:capture_FR'] });
      await desktop.wired(desk);
      await client.call('wire', { inputs: ports });
      await desktop.wired(inputs(ports));
    }
    // Its mix and its loopback are not free for another daemon.
    await startDaemon(t, { server: desktop, args: ['--name', 'other'] });
    await desktop.wired(desk, 'other');
  });
});
