// Which ports the daemon connects, and when.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startDaemon } from '../support/daemon.js';
import { startJackd } from '../support/jack.js';
import { until } from '../support/processes.js';
import { check, playLoop, saved } from './rig.js';

test('the inputs go to one device, a USB one for choice, and the output nowhere', async (t) => {
  const server = await startJackd(t);
  await startDaemon(t, { server });
  await server.wired({ in_1: ['system:capture_1'], in_2: ['system:capture_2'], out: [] });
  const usb = playLoop(t, server, undefined, 'Some USB Audio');
  await server.wired({ in_1: ['Some USB Audio:capture_1'], in_2: ['Some USB Audio:capture_2'] });
  await usb.stop();
  await server.wired({ in_1: ['system:capture_1'], in_2: ['system:capture_2'], out: [] });
});

test("a second daemon leaves the first one's microphones alone", async (t) => {
  const server = await startJackd(t);
  await startDaemon(t, { server });
  const first = { in_1: ['system:capture_1'], in_2: ['system:capture_2'] };
  await server.wired(first);
  const second = await (await startDaemon(t, { server, args: ['--name', 'another'] })).connect();
  await second.statusWhen((status) =>
    /that are free/.test(check(status, 'input_1_unconnected')?.text),
  );
  playLoop(t, server);
  await server.wired({ in_1: ['probe:capture_1'], in_2: ['probe:capture_2'] }, 'another');
  await server.wired(first);
});

test('picked ports are waited for, reconnected and remembered', async (t) => {
  const server = await startJackd(t);
  const daemon = await startDaemon(t, { server });
  const client = await daemon.connect();
  const inputs = ['probe:capture_2', 'probe:capture_1'];
  await client.call('wire', { inputs, outputs: ['system:playback_2'] });
  await server.wired({ in_1: [], in_2: [], out: ['system:playback_2'] });
  await client.statusWhen((status) =>
    /probe:capture_2.*candidates are system:capture_2, system:capture_1/.test(
      check(status, 'input_1_unconnected')?.text,
    ),
  );

  const picked = { in_1: [inputs[0]], in_2: [inputs[1]], out: ['system:playback_2'] };
  const interfaceOnce = playLoop(t, server);
  await server.wired(picked);
  await interfaceOnce.stop();
  await server.wired({ in_1: [] });
  playLoop(t, server);
  await server.wired(picked);

  await until(() => saved(daemon, 'wiring')?.outputs.length, 'the wiring to be saved');
  await daemon.stop('SIGKILL');
  await until(
    async () => !(await server.run('jack_lsp')).stdout.includes('gjbeam'),
    'jackd to notice',
  );
  await daemon.start();
  await server.wired(picked);
  await (await daemon.connect()).call('wire', { inputs: [], outputs: [] });
  await server.wired({ in_1: ['system:capture_1'], in_2: ['system:capture_2'], out: [] });
});

test('what the user unplugs with another tool stays unplugged', async (t) => {
  const server = await startJackd(t);
  const daemon = await startDaemon(t, { server, args: ['--output', 'system:playback_1'] });
  const client = await daemon.connect();
  await server.wired({ out: ['system:playback_1'] });
  await server.run('jack_disconnect', 'gjbeam:out', 'system:playback_1');
  playLoop(t, server);
  const status = await client.statusWhen(({ ports }) => ports.sources.includes('probe:capture_2'));
  assert(check(status, 'output_unconnected'));
  assert.deepEqual(
    [status.wiring.outputs, status.wiring.connected.out],
    [['system:playback_1'], []],
  );
  assert.deepEqual(await server.connections('gjbeam:out'), []);
  await client.call('wire', { outputs: ['system:playback_1'] });
  await server.wired({ out: ['system:playback_1'] });
});

test('one port is changed, and what was patched by hand to others stays', async (t) => {
  const server = await startJackd(t);
  const args = ['--output', 'dummy_pcm:dummy:in1', '--input', 'system:capture_1'];
  const client = await (await startDaemon(t, { server, args })).connect();
  await server.wired({ in_1: ['system:capture_1'], in_2: [], out: ['system:playback_1'] });
  const { wiring } = await client.statusWhen((status) => status.wiring.microphones === 1);
  assert.deepEqual(wiring.aliases, { 'dummy_pcm:dummy:in1': 'system:playback_1' });
  await assert.rejects(client.call('aim'), /no beam/);

  await server.run('jack_connect', 'gjbeam:out', 'system:playback_2');
  await server.run('jack_connect', 'system:capture_2', 'gjbeam:in_1');
  await client.call('wire', { remove_output: 'system:playback_1' });
  await client.call('wire', { inputs: [null, 'system:capture_2'] });
  await server.wired({
    in_2: ['system:capture_2'],
    in_1: ['system:capture_1', 'system:capture_2'],
    out: ['system:playback_2'],
  });
  await client.call('wire', { add_output: 'system:playback_1' });
  await server.wired({ out: ['system:playback_1', 'system:playback_2'] });
  await client.call('wire', { remove_output: 'system:playback_2' });
  await server.wired({ out: ['system:playback_1'] });
  assert.deepEqual((await client.call('status')).wiring.outputs, ['system:playback_1']);
});

test('ports that cannot be meant are refused, and nothing changes', async (t) => {
  const client = await (await startDaemon(t, { server: await startJackd(t) })).connect();
  const { wiring } = await client.statusWhen((status) => status.wiring.inputs[1]);
  for (const [request, message] of [
    [{ outputs: ['gjbeam:in_1'] }, /own ports/],
    [{ speakers: ['gjbeam:out'] }, /feedback=on/],
    [{ add_output: 'system:capture_1' }, /cannot take the output/],
    [{ outputs: ['system:capture_1'] }, /cannot take the output/],
    [{ inputs: ['system:playback_1', ''], outputs: ['system:playback_1'] }, /cannot feed/],
    [{ outputs: ['loudspeaker'] }, /not a port's name/],
  ])
    await assert.rejects(client.call('wire', request), { message });
  assert.deepEqual((await client.call('status')).wiring, wiring);
});
