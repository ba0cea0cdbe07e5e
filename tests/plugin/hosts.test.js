// The installed plug-ins, in hosts that others wrote.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { Installation, RATE, sanitized as skip } from '../library/installed.js';
import { noDesktop, startDesktop } from '../support/desktop.js';
import { until } from '../support/processes.js';
import { assertSamples, levelDb, noise } from '../tools/tool.js';

const box = new Installation({ after });

/** Hosts cut their blocks where they like, which changes the rounding. */
const ROUNDING = 1e-4;

/** @param {string} name A file that we ship, pointed at this installation. */
const shipped = (name) =>
  readFileSync(`${box.datadir}/${name}`, 'utf8').replace(
    /"[^"]*\/gjbeam\.so"/,
    `"${box.ladspadir}/gjbeam.so"`,
  );

/** @param {string} graph */
function ffmpeg(graph, input = 'in.wav') {
  box.succeeds(`ffmpeg -v error -y -i ${input} -af '${graph}' -f f32le out.f32`);
  return box.floats('out.f32');
}

test('ffmpeg runs LADSPA at the defaults, and with controls and its latency', { skip }, () => {
  assertSamples(ffmpeg('ladspa=gjbeam:gjbeam'), box.reference('--keep-delay'), ROUNDING);
  const inStep = ffmpeg('ladspa=gjbeam:gjbeam_stereo:latency=1:controls=c0=1|c10=20');
  const expected = box.reference('--set filter=fir --set delay_ms=20');
  for (const channel of [0, 1])
    assertSamples(inStep.filter((_, i) => i % 2 === channel), expected, ROUNDING);
});

test('ffmpeg feeds the loudspeakers to gjbeam_echo', { skip }, () => {
  const [far, silence] = [noise(4 * 16000, 1, 0.1), new Float32Array(4 * 16000)];
  const echo = (lag) => far.map((_, i) => far[i - lag] ?? 0);
  const leftDb = (feed) => {
    box.write('call.wav', [echo(300), echo(301), silence, feed]);
    return levelDb(ffmpeg('ladspa=gjbeam:gjbeam_echo:c=c1=1', 'call.wav').slice(3 * 16000));
  };
  const removedDb = leftDb(silence) - leftDb(far);
  assert(removedDb > 10, `${removedDb} dB`);
});

test('lv2apply runs both LV2 plug-ins', { skip }, () => {
  box.succeeds('lv2apply -i in.wav -o out.wav urn:gjbeam:mono');
  assertSamples(box.read('out.wav').channels[0], box.reference('--keep-delay'), ROUNDING);
  box.succeeds('lv2apply -i in.wav -o out.wav -c delay_ms 2 -c gain_db -6 urn:gjbeam:stereo');
  const expected = box.reference('--keep-delay --set delay_ms=2 --set gain_db=-6');
  assertSamples(box.read('out.wav').channels[1], expected, ROUNDING);
  assert.match(box.succeeds('lv2info urn:gjbeam:echo'), /Has latency: +yes, reported by port 5/);
});

test("ALSA's device records the voice", { skip }, () => {
  const card = `pcm.card { type file slave.pcm null file /dev/null infile "${box.path('in.f32')}" }`;
  writeFileSync(box.path('.asoundrc'), shipped('gjbeam-alsa.conf') + card);
  // The stand-in is not paced, and so overruns after its first buffer.
  box.succeeds(`env -u LADSPA_PATH HOME=$PWD arecord -q -D gjbeam:card -f FLOAT_LE -c 2 -r ${RATE} \
    --buffer-size ${RATE} -s ${RATE} -t raw out.f32`);
  const left = box.floats('out.f32').filter((_, i) => i % 2 === 0);
  assertSamples(left, box.reference('--keep-delay').slice(0, RATE), ROUNDING);
});

test("PipeWire's filter-chain makes a microphone", { skip: skip || noDesktop }, async (t) => {
  const chain = shipped('gjbeam-pipewire.conf').replace(
    'control = { }',
    'control = { bypass = 1 gain_db = -20 }',
  );
  const desktop = await startDesktop(t, (server) => server.configure('pipewire', 'gjbeam', chain));
  await desktop.source(t, { 'node.name': 'card' });
  await desktop.pactl('set-default-source', 'gjbeam-filter');

  const tone = (peak) => Float32Array.from({ length: 120 * 8000 }, (_, i) => peak * Math.sin(i));
  box.write('tone.wav', [tone(0.5), tone(0.3)], { rate: 8000 });
  desktop.client(t, 'pw-play', '-P', '{ node.name = tone }', '--target=0', box.path('tone.wav'));
  const format = ['--raw', '--format=float32le', '--channels=1', '--latency-msec=50'];
  desktop.client(t, 'parec', ...format, box.path('call.f32'));
  let peak;
  const hears = (expected) => async () => {
    await desktop.run('pw-link', 'tone', 'card-room');
    if (!existsSync(box.path('call.f32'))) return false;
    peak = Math.max(...Array.from(box.floats('call.f32').slice(-4000)));
    return Math.abs(peak - expected) < 0.001;
  };
  await until(hears(0.04), () => `a tenth of the channels' mean, not ${peak}`);
  await desktop.pactl('set-source-mute', 'gjbeam-filter', '1');
  await until(hears(0), () => `silence, not ${peak}`);
});
