// The installed plug-ins, in hosts that others wrote.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { Installation, RATE, examples, sanitized as skip } from '../library/installed.js';
import { noDesktop, startDesktop } from '../support/desktop.js';
import { run, until } from '../support/processes.js';
import { assertSamples, levelDb, noise } from '../tools/tool.js';

const box = new Installation({ after });

/** Hosts cut their blocks where they like, which changes the rounding. */
const ROUNDING = 1e-4;

const QUIETLY = 'control = { bypass = 1 gain_db = -20 }';

const [fileCommands, pipewireCommands, alsaCommands, ...untried] = examples('plugins.md', 'sh');
assert.deepEqual(untried, []);

/** @param {string} graph */
function ffmpeg(graph, input = 'in.wav') {
  box.succeeds(`ffmpeg -v error -y -i ${input} -af '${graph}' -f f32le out.f32`);
  return box.floats('out.f32');
}

test('ffmpeg runs LADSPA at the defaults, and with controls and its latency', { skip }, () => {
  assertSamples(ffmpeg('ladspa=gjbeam:gjbeam'), box.reference('--keep-delay'), ROUNDING);
  const inStep = ffmpeg('ladspa=gjbeam:gjbeam_stereo:latency=1:controls=c0=1|c10=20');
  const late = box.reference('--keep-delay --set filter=fir --set delay_ms=20');
  const expected = late.slice(0.02 * RATE);
  assert.equal(inStep.length, 2 * late.length);
  for (const channel of [0, 1]) {
    const samples = inStep.filter((_, i) => i % 2 === channel);
    assertSamples(samples.slice(0, expected.length), expected, ROUNDING);
  }
});

test("the manual's commands give the whole sound, in step", { skip }, () => {
  box.write('mono.wav', box.read('in.wav').channels.slice(0, 1), { rate: RATE });
  const { status, stderr } = box.run(`set -e; cp in.wav pair.wav; ${fileCommands}`);
  assert.equal(status, 0, stderr);
  const delay = Math.floor(4.95e-3 * RATE);
  const late = box.reference('--keep-delay --set width_deg=90');
  assertSamples(box.read('late-pair.wav').channels[0], late, ROUNDING);
  box.succeeds('lv2apply -i mono.wav -o late-mono.wav urn:gjbeam:single');
  for (const name of ['pair.wav', 'mono.wav']) {
    const [clean, kept] = ['clean', 'late'].map((how) => box.read(`${how}-${name}`).channels[0]);
    assert(clean.length === 2 * RATE && levelDb(clean) > -45);
    assertSamples(clean.slice(0, -delay), kept.slice(delay), ROUNDING);
  }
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

test('lv2apply runs the LV2 plug-ins', { skip }, () => {
  box.succeeds('lv2apply -i in.wav -o out.wav urn:gjbeam:mono');
  assertSamples(box.read('out.wav').channels[0], box.reference('--keep-delay'), ROUNDING);
  box.succeeds('lv2apply -i in.wav -o out.wav -c delay_ms 2 -c gain_db -6 urn:gjbeam:stereo');
  const expected = box.reference('--keep-delay --set delay_ms=2 --set gain_db=-6');
  assertSamples(box.read('out.wav').channels[1], expected, ROUNDING);
  assert.match(box.succeeds('lv2info urn:gjbeam:echo'), /Has latency: +yes, reported by port 5/);
});

test("ALSA's device records the voice", { skip }, () => {
  const card = `pcm.card { type file slave.pcm null file /dev/null infile "${box.path('in.f32')}" }\n`;
  writeFileSync(box.path('.asoundrc'), card);
  const commands = alsaCommands.replace('/usr/share/gjbeam', box.datadir).replace('hw:USB', 'card');
  box.succeeds(`export HOME=$PWD; ${commands.replace('arecord', '$& -q')}`);
  assert.equal(box.read('voice.wav').channels[0].length, RATE);
  // The stand-in is not paced, and so overruns after its first buffer.
  box.succeeds(`env -u LADSPA_PATH HOME=$PWD arecord -q -D gjbeam:card -f FLOAT_LE -c 2 -r ${RATE} \
    --buffer-size ${RATE} -s ${RATE} -t raw out.f32`);
  const left = box.floats('out.f32').filter((_, i) => i % 2 === 0);
  assertSamples(left, box.reference('--keep-delay').slice(0, RATE), ROUNDING);
});

/**
 * Records `source`, and gives a function that waits until its peak is as expected.
 * @param {import('../support/processes.js').Scope} scope
 * @param {import('../support/desktop.js').Desktop} desktop
 * @param {string} source
 */
function listen(scope, desktop, source, channels = 1) {
  const format = ['--raw', '--format=float32le', `--channels=${channels}`, '--latency-msec=50'];
  desktop.client(scope, 'parec', ...format, `--device=${source}`, box.path(`${source}.f32`));
  let peak;
  return (/** @type {number} */ expected) =>
    until(
      () => {
        if (!existsSync(box.path(`${source}.f32`))) return false;
        peak = Math.max(...Array.from(box.floats(`${source}.f32`).slice(-4000)));
        return Math.abs(peak - expected) < 0.001;
      },
      () => `a peak of ${expected} in ${source}, not ${peak}`,
    );
}

test('PipeWire gets a microphone and a sink', { skip: skip || noDesktop }, async (t) => {
  const card = 'card A|B & co';
  const addDevices = async (scope, desktop) => {
    await desktop.source(scope, { 'node.name': card, 'priority.session': 1000 });
    await desktop.source(scope, { 'node.name': 'webcam', 'priority.session': 2000 }, 'MONO');
    await desktop.sink('headphones');
  };
  const chains = {};

  await t.test('the set-up fits the chains to the devices', async (t) => {
    const desktop = await startDesktop(t);
    await addDevices(t, desktop);
    await desktop.pactl('set-default-source', card);
    await until(async () => (await desktop.pactl('get-default-source')).includes(card), card);
    const env = { ...desktop.env, PATH: `${box.bindir}:${process.env.PATH}` };
    const shell = (line) => run('sh', ['-ec', `systemctl() { :; }; ${line}`], env);
    const folder = `${env.XDG_CONFIG_HOME}/pipewire/pipewire.conf.d`;
    const read = (name) => readFileSync(`${folder}/gjbeam-pipewire${name}`, 'utf8');

    const refused = await shell('gjbeam-pipewire microphone absent');
    assert.match(refused.stderr, /'absent' is not a capture device[^]*\n {2}webcam/);
    assert(refused.code === 1 && !existsSync(`${folder}/gjbeam-pipewire.conf`));
    await shell('gjbeam-pipewire microphone webcam');
    assert.match(read('.conf'), /gjbeam_single[^]*channels = 1\s+audio.position = \[ MONO/);

    const { code, stderr } = await shell(pipewireCommands);
    assert.equal(code, 0, stderr);
    assert.match(read('.conf.old'), /"webcam"/);
    for (const name of ['.conf', '-speakers.conf']) chains[name] = read(name);
    const unit = `${env.XDG_CONFIG_HOME}/systemd/user/pipewire.service.d/gjbeam.conf`;
    assert(readFileSync(unit, 'utf8').includes(`LADSPA_PATH=${box.ladspadir}:`));
    await shell('gjbeam-pipewire remove');
    assert(![unit, `${folder}/gjbeam-pipewire.conf`].some((path) => existsSync(path)));
  });

  const desktop = await startDesktop(t, (server) => {
    for (const [name, text] of Object.entries(chains))
      server.configure('pipewire', `gjbeam${name}`, text.replace('control = { }', QUIETLY));
  });
  await addDevices(t, desktop);
  const tone = (peak) => Float32Array.from({ length: 120 * 8000 }, (_, i) => peak * Math.sin(i));

  await t.test('the microphone stays with its device when it is made the default', async (t) => {
    await desktop.pactl('set-default-source', 'gjbeam-filter');
    box.write('tone.wav', [tone(0.5), tone(0.3)], { rate: 8000 });
    desktop.client(t, 'pw-play', '-P', '{ node.name = tone }', '--target=0', box.path('tone.wav'));
    const hears = listen(t, desktop, 'gjbeam-filter');
    const link = (side) =>
      desktop.run('pw-link', `tone:output_${side}`, `${card}-room:input_${side}`);
    for (const side of ['FL', 'FR']) await until(async () => (await link(side)).code === 0, side);
    await hears(0.04);
    await desktop.pactl('set-source-mute', 'gjbeam-filter', '1');
    await hears(0);
  });

  await t.test('what is played into the sink comes out of the plug-in', async (t) => {
    await desktop.pactl('set-default-sink', 'headphones');
    box.write('far.wav', [tone(0.6), tone(0.4)], { rate: 8000 });
    desktop.client(t, 'pw-play', '--target=gjbeam-other-side', box.path('far.wav'));
    await listen(t, desktop, 'headphones.monitor', 2)(0.05);
  });

  await t.test('with nobody listening, the chains rest', async () => {
    for (const name of ['gjbeam-filter', 'gjbeam-other-side'])
      await until(async () => (await desktop.node(name)).state !== 'running', `${name} to rest`);
  });
});
