// The manual's virtual microphone, under a headless PipeWire.
import assert from 'node:assert/strict';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startDaemon } from '../support/daemon.js';
import { PipeWire } from '../support/jack.js';
import { temporaryFolder, until } from '../support/processes.js';
import { peak, playLoop, readWav } from './rig.js';

const skip = !(await PipeWire.installed()) && 'PipeWire is not installed';

test('a program that knows nothing of JACK hears the voice', { skip }, async (t) => {
  const manual = readFileSync(new URL('../../docs/daemon.md', import.meta.url), 'utf8');
  const server = await PipeWire.create(t);
  server.configure('pipewire', 'gjbeam-mic', /```pipewire\n(.*?)```/s.exec(manual)[1]);
  await server.start();
  await startDaemon(t, { server, args: /^pw-jack gjbeamd (.*)$/m.exec(manual)[1].split(' ') });
  playLoop(t, server);

  const nodes = JSON.parse((await server.run('pw-dump')).stdout).map(({ info }) => info?.props);
  const microphone = nodes.find((node) => node?.['node.name'] === 'gjbeam-mic');
  assert.match(microphone['media.class'], /^Audio\/Source/);

  // With no session manager, the test makes the stream's ports and its link.
  const file = join(temporaryFolder(t), 'call.wav');
  const stream =
    '{ node.name = call adapter.auto-port-config = { mode = dsp position = preserve } }';
  const call = server.client(t, 'pw-record', '-P', stream, '--format=f32', '--channels=1', file);
  const link = () => server.run('pw-link', 'gjbeam-mic:capture_MONO', 'call:input_MONO');
  await until(async () => (await link()).code === 0, 'the link');
  await until(async () => (await server.connections('gjbeam:in_2')).length > 0, 'the inputs');
  const size = statSync(file).size;
  await until(() => statSync(file).size > size + 4 * 48000, 'a second of the call');
  await call.stop();
  assert(peak(readWav(file)[0]) > 0.05);
});
