// Three to eight microphones in process, simulate and measure.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertSamples, noise, Workbench } from './tool.js';

test("--array takes a device's microphones, and none of its other channels", (t) => {
  const bench = new Workbench(t);
  const channels = [1, 3, 5, 7, 11, 13].map((seed) => noise(8000, seed));
  bench.write('six.wav', channels);
  bench.write('four.wav', channels.slice(1, 5));
  const output = (operands) => {
    bench.succeeds(`gjbeam process ${operands} out.wav`);
    return bench.read('out.wav').channels[0];
  };
  const places = '--array=-3.2,0/0,-3.2/3.2,0/0,3.2';
  const expected = output(`four.wav ${places}`);
  assertSamples(output('six.wav --array ReSpeaker-USB'), expected);
  assertSamples(output('four.wav --array respeaker-usb'), expected);
  assertSamples(output(`six.wav ${places} --channels 2,3,4,5`), expected);
  assert.notDeepEqual(output(`six.wav ${places}`), expected);
  output('six.wav --array respeaker-usb --speakers 6 --set steer_deg=-150');

  for (const { options, code, message } of [
    { options: '--channels 1,2,3', code: 2, message: /3 microphones need --array/ },
    { options: '--array ring:4:7 --channels 1,2', code: 2, message: /4 microphones, but 2 inputs/ },
    { options: '--array line:3:4 --channels 1,2,1', code: 2, message: /1 cannot be two micro/ },
    { options: '--array ring:6:9', code: 1, message: /four\.wav: the array has 6 microphones/ },
    { options: '--array ring:4:7 --speakers 4', code: 1, message: /both a microphone and/ },
    { options: '--array respeker-usb', code: 2, message: /did you mean 'respeaker-usb'/ },
    { options: '--array line:4:3 --set steer_deg=-150', code: 2, message: /-90 to 90/ },
  ])
    bench.fails(`gjbeam process four.wav x.wav ${options}`, code, message);
});
