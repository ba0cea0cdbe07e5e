// Files of several tracks, as cameras, phones and broadcasters make them.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { defer, until } from '../support/processes.js';
import { FFMPEG, PLAIN, probe } from './media.js';
import { assertNear, assertSamples, noise, Workbench } from './tool.js';

const PICTURE = '-f lavfi -i testsrc=s=32x32:d=3:r=10';

const loudestAt = (sound) =>
  sound.reduce((at, x, i) => (Math.abs(x) > Math.abs(sound[at]) ? i : at), 0);

/** clap.wav lasts 2 s, with a clap at 1.5 s. */
function benchWithClap(scope) {
  const bench = new Workbench(scope);
  const clap = Float32Array.from({ length: 96000 }, (_, i) => {
    const from = (i - 72000) / 12;
    return 0.8 * Math.exp(-from * from);
  });
  bench.write('clap.wav', [clap, clap], { rate: 48000 });
  writeFileSync(bench.path('words.srt'), '1\n00:00:00,500 --> 00:00:01,000\nHello\n');
  return bench;
}

/** Each track's codec, channels, language and flags. */
const tracksOf = (bench, name) =>
  probe(bench, name).streams.map((s) =>
    [s.codec_name, s.channels, s.tags?.language?.replace('und', '')]
      .concat(Object.keys(s.disposition).filter((flag) => s.channels && s.disposition[flag]))
      .filter(Boolean)
      .join(' '),
  );

/** The picture's packets, and how long after its start a player sounds the loudest sample. */
function watch(bench, name) {
  const frames = bench.succeeds(
    `${FFMPEG} -copyts -i ${name} -map 0:v -c copy -copyts -f framemd5 - -map 0:a:0 -ac 1 ` +
      '-af aresample=48000:async=1:min_hard_comp=0.01:first_pts=0 -c:a pcm_f32le heard.wav',
  );
  const packets = frames.split('\n').filter((line) => line.startsWith('0,'));
  const start = Math.min(...packets.map((line) => Number(line.split(',')[2])));
  const startS = start / Number(/#tb 0: 1\/(\d+)/.exec(frames)?.[1]);
  const sound = bench.read('heard.wav').channels[0];
  return { picture: packets.map((line) => line.slice(-32)), clapS: loudestAt(sound) / 48000 - startS };
}

test('a video keeps its picture untouched and in sync, and its other tracks', (t) => {
  const bench = benchWithClap(t);
  // The sound starts late, and in the WebM it has a hole, as a browser's recordings do.
  bench.succeeds(
    `${FFMPEG} -f lavfi -i testsrc=s=32x32:d=3:r=10 -itsoffset 0.3 -i clap.wav -i words.srt ` +
      '-map 0 -map 1 -map 1 -map 2 -c:s mov_text -metadata title=Talk ' +
      '-metadata:s:a:0 language=deu talk.mp4 ' +
      "-map 0 -map 1 -af 'aselect=not(between(t\\,0.8\\,1.2))' -c:v libvpx talk.webm " +
      '-map 0 -map 1 -c:a pcm_s24le talk.mov -map 0 -map 1 -c:v libx264 -c:a ac3 talk.ts',
  );
  for (const [input, output] of [
    ['talk.mp4', 'clean.mp4'],
    ['talk.mp4', 'clean.mkv'],
    ['talk.webm', 'clean.webm'],
    ['talk.mov', 'clean.mov'],
    ['talk.ts', 'clean.ts'],
  ]) {
    bench.succeeds(`gjbeam process ${input} ${output} ${PLAIN}`);
    const [before, after] = [watch(bench, input), watch(bench, output)];
    assert.equal(before.picture.length, 30);
    assert.deepEqual(after.picture, before.picture, output);
    // FFmpeg 5 counts Opus's own 6.5 ms twice in Matroska.
    const tolerance = /mkv|webm/.test(output) ? 0.008 : 0.002;
    assertNear(after.clapS, before.clapS, tolerance, `the clap in ${output}`);
  }
  const { streams, tags } = probe(bench, 'clean.mp4');
  assert.deepEqual(
    streams.map((s) => s.channels ?? s.codec_type),
    ['video', 1, 2, 'subtitle'],
  );
  assert.deepEqual([tags.title, streams[1].tags.language], ['Talk', 'deu']);
  assert.equal(probe(bench, 'clean.mov').streams[1].codec_name, 'pcm_s24le');
  bench.fails('gjbeam process talk.mp4 x.webm', 1, /cannot write x\.webm: Only VP8/);
  bench.fails('cat talk.webm | gjbeam process - x.webm', 1, /cannot be kept from a pipe/);
  bench.succeeds(`${FFMPEG} -i talk.mp4 -map 0:v -c copy mute.mp4`);
  bench.fails('gjbeam process mute.mp4 x.mp4', 1, /holds no sound/);
});

test('a broadcast whose sound starts before its picture stays in sync', (t) => {
  const bench = benchWithClap(t);
  bench.succeeds(
    `${FFMPEG} -itsoffset 0.6 ${PICTURE} -i clap.wav -c:v libx264 -fps_mode vfr -c:a mp2 tv.ts`,
  );
  const before = watch(bench, 'tv.ts');
  assertNear(before.clapS, 0.9, 0.02);
  for (const output of ['clean.ts', 'clean.mp4']) {
    bench.succeeds(`gjbeam process tv.ts ${output} ${PLAIN}`);
    assertNear(watch(bench, output).clapS, before.clapS, 0.002, `the clap in ${output}`);
  }
});

test('sound that changes from stereo to 5.1 keeps its length and its centre', (t) => {
  const bench = benchWithClap(t);
  bench.succeeds(
    `${FFMPEG} -i clap.wav -af volume=0.1 a.ac3 -af 'pan=5.1|FC=c0' b.ac3; ` +
      `cat a.ac3 b.ac3 | ${FFMPEG} ${PICTURE} -i - -c:v libx264 -c:a copy tv.ts`,
  );
  bench.succeeds(`gjbeam process tv.ts out.wav ${PLAIN}; gjbeam process b.ac3 b.wav ${PLAIN}`);
  const [sound, surround] = ['out.wav', 'b.wav'].map((name) => bench.read(name).channels[0]);
  assertNear(sound.length / 48000, 4.03, 0.01);
  assertNear(loudestAt(sound) / 48000, 3.52, 0.01);
  assertNear(surround[loudestAt(surround)], 0.8 * Math.SQRT1_2, 0.03);
});

test('further tracks keep their places, languages and flags in another kind of file', (t) => {
  const bench = benchWithClap(t);
  bench.succeeds(
    `${FFMPEG} ${PICTURE} -i clap.wav -i words.srt -map 0 -map 1 -map 1 -map 1 -map 2 ` +
      '-c:v libx264 -c:a ac3 -c:a:0 flac -disposition:a:0 comment -disposition:a:1 default ' +
      '-metadata:s:a:0 language=eng -metadata:s:a:1 language=deu film.mkv ' +
      '-map 1 -metadata:s:a language=fra book.m4b',
  );
  assert.match(bench.run(`gjbeam process film.mkv a.mp4 ${PLAIN}`).stderr, /track 2 of 3 was/);
  assert.deepEqual(tracksOf(bench, 'a.mp4'), [
    'h264',
    'aac 2 eng comment',
    'aac 1 deu default',
    'ac3 2',
    'mov_text',
  ]);
  bench.succeeds(`gjbeam process film.mkv b.mkv --stream 1 ${PLAIN}`);
  assert.deepEqual(tracksOf(bench, 'b.mkv').slice(1, 3), [
    'flac 1 eng comment',
    'ac3 2 deu default',
  ]);
  bench.succeeds(`gjbeam process book.m4b c.m4b ${PLAIN}`);
  assert.deepEqual(tracksOf(bench, 'c.m4b'), ['aac 1 fra default']);
  bench.fails('gjbeam process film.mkv x.mkv --stream 4', 1, /no sound track 4, only 3/);
  bench.fails('gjbeam process clap.wav x.wav --stream 2', 1, /no sound track 2, only 1/);
});

test("a phone's video stays upright, and what is left out of it is named", (t) => {
  const bench = benchWithClap(t);
  bench.succeeds(
    `${FFMPEG} ${PICTURE} -i clap.wav -map 0 -map 1 -map 1 -c:a aac -c:a:0 pcm_s16le a.mov`,
  );
  const bytes = bench.bytes('a.mov');
  bytes.write('zzzz', bytes.lastIndexOf('sowt'));
  // The matrix of a phone held upright.
  const matrix = bytes.indexOf('tkhd') + 44;
  [0, 1, 0, -1, 0].forEach((value, i) => bytes.writeInt32BE(value << 16, matrix + 4 * i));
  writeFileSync(bench.path('phone.mov'), bytes);
  const { status, stderr } = bench.run(`gjbeam process phone.mov clean.mov ${PLAIN}`);
  assert.equal(status, 0, stderr);
  assert.match(stderr, /no place for sound track 1 \(zzzz\)\. \[left_out\]/);
  assert.deepEqual(tracksOf(bench, 'clean.mov'), ['h264', 'aac 1 default']);
  assert.equal(probe(bench, 'clean.mov').streams[0].side_data_list[0].rotation, -90);
  assert.match(bench.run(`gjbeam process phone.mov x.avi ${PLAIN}`).stderr, /rotation of picture/);
  bench.fails('gjbeam process phone.mov x.mov --stream 1', 1, /cannot decode sound track 1/);
});

test("a camera's mono tracks are the channels of one recording", (t) => {
  const bench = new Workbench(t);
  const tracks = [1, 2, 3, 4].map((seed) => noise(48000, seed));
  tracks.forEach((track, i) => bench.write(`${i}.wav`, [track], { rate: 48000, bits: 16 }));
  bench.succeeds(
    `${FFMPEG} -i 0.wav -i 1.wav -i 2.wav -i 3.wav -f lavfi -i testsrc=s=32x32:d=1:r=25 ` +
      '-map 4 -map 0 -map 1 -map 2 -map 3 camera.mxf',
  );
  const mean = (a, b) => tracks[a].map((x, i) => (x + tracks[b][i]) / 2);
  bench.succeeds(`gjbeam process camera.mxf out.wav ${PLAIN} --format float`);
  assertSamples(bench.read('out.wav').channels[0], mean(0, 1), 1e-6);
  bench.succeeds(
    `gjbeam process camera.mxf out.mxf --channels 3,4 ${PLAIN} && ` +
      `${FFMPEG} -i out.mxf -filter_complex amerge=3 -c:a pcm_f32le all.wav`,
  );
  const { channels } = bench.read('all.wav');
  [tracks[0], tracks[1], mean(2, 3)].forEach((x, i) => assertSamples(channels[i], x, 2e-5));
});

test('a playlist is refused under any name', (t) => {
  const bench = benchWithClap(t);
  bench.succeeds(`${FFMPEG} -i clap.wav private.ts`);
  const hls = '#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nprivate.ts\n#EXT-X-ENDLIST\n';
  for (const [name, text] of [
    ['a.m3u8', hls],
    ['b.mp4', hls],
    ['c.mp4', 'ffconcat version 1.0\nfile private.ts\nfile c.mp4\n'],
  ]) {
    writeFileSync(bench.path(name), text);
    bench.fails(`gjbeam process ${name} x.mp4`, 1, /it is a playlist/);
  }
  bench.fails('cat c.mp4 | gjbeam process - x.wav', 1, /it is a playlist/);
});

test('FFmpeg ends when gjbeam does', async (t) => {
  const bench = new Workbench(t);
  const child = spawn(bench.env.G, ['process', '-', 'out.wav'], { cwd: bench.folder });
  defer(t, () => child.stdin.destroy());
  defer(t, () => child.kill('SIGKILL'));
  // Node closes its end of the pipe when the child exits, so another process holds it open.
  const holder = spawn('sleep', ['60'], { stdio: ['ignore', child.stdin, 'ignore'] });
  defer(t, () => holder.kill());
  child.stdin.write('fLaC and then nothing more');
  const children = () => readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8');
  await until(children, 'FFmpeg to start');
  const program = `/proc/${parseInt(children())}/exe`;
  child.kill('SIGTERM');
  await until(() => !existsSync(program), 'FFmpeg to end');
});
