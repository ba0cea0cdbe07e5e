// Files as recorders and editors leave them. FFmpeg makes them, and judges the results.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { FFMPEG, PLAIN, probe } from './media.js';
import { assertNear, assertSamples, encodeWav, levelDb, noise, Workbench } from './tool.js';

const [left, right] = [noise(32000, 1), noise(32000, 2)];
const sum = left.map((x, i) => (x + right[i]) / 2);

function benchWithInput(scope, format = { bits: 16 }) {
  const bench = new Workbench(scope);
  bench.write('in.wav', [left, right], format);
  return bench;
}

/** Cleans a file by the plain sum, and returns the sound. */
function cleaned(bench, input) {
  bench.succeeds(`gjbeam process ${input} out.wav ${PLAIN} --format float`);
  const { rate, channels } = bench.read('out.wav');
  return { samples: channels[0], seconds: channels[0].length / rate };
}

function chunk(id, body) {
  const head = Buffer.from(`${id}....`);
  head.writeUInt32LE(body.length, 4);
  return Buffer.concat([head, body]);
}

function withChunks(wav, ...chunks) {
  const bytes = Buffer.concat([wav, ...chunks]);
  bytes.writeUInt32LE(bytes.length - 8, 4);
  return bytes;
}

test('other kinds of file are written and read, and known when cut short', (t) => {
  const bench = new Workbench(t);
  const kinds = { FLAC: 'fLaC', aiff: 'FORM', w64: 'riff', rf64: 'RF64', au: '.snd', ogg: 'OggS' };
  for (const [ending, magic] of Object.entries({ ...kinds, wav: 'RIFF' })) {
    bench.succeeds(`gjbeam simulate in.${ending} --jammer uniform --seconds 3 --rate 16000`);
    const bytes = bench.bytes(`in.${ending}`);
    assert.equal(bytes.toString('latin1', 0, 4), magic);
    bench.succeeds(`gjbeam process in.${ending} out.wav`);
    assert.equal(bench.read('out.wav').channels[0].length, 48000);
    writeFileSync(bench.path(`cut.${ending}`), bytes.subarray(0, bytes.length * 0.7));
    bench.fails(`gjbeam process cut.${ending} x.wav`, 1, /truncated/);
  }
});

test('a file whose length is only a guess or a placeholder is read whole', (t) => {
  const bench = new Workbench(t);
  bench.succeeds('gjbeam simulate in.mp3 --jammer uniform,start=1 --seconds 3');
  const mp3 = bench.bytes('in.mp3');
  writeFileSync(bench.path('no-index.mp3'), mp3.subarray(mp3.indexOf('fffb', 100, 'hex')));
  bench.succeeds('gjbeam process no-index.mp3 out.wav');
  assertNear(bench.read('out.wav').channels[0].length, 144000, 2400);

  bench.succeeds('gjbeam simulate in.aiff --jammer uniform --seconds 3 --format pcm16');
  const aiff = bench.bytes('in.aiff');
  aiff.writeUInt32BE(0x7f000008, aiff.indexOf('SSND') + 4);
  writeFileSync(bench.path('streamed.aiff'), aiff);
  bench.succeeds('gjbeam process streamed.aiff out.wav');
  assert.equal(bench.read('out.wav').channels[0].length, 144000);
});

test('an MP3 of variable bit rate with no index comes out whole', (t) => {
  const bench = new Workbench(t);
  // Its first frames are the largest, so a length from the bit rate is far too short.
  const fading = (x, i) => (i < 4000 ? x : x / 5000);
  bench.write('in.wav', [left.map(fading), right.map(fading)]);
  bench.succeeds(`${FFMPEG} -i in.wav -q:a 0 -write_xing 0 in.mp3`);
  assertNear(cleaned(bench, 'in.mp3').seconds, 2.05, 0.07);
});

test('files that were joined with cat come out whole', (t) => {
  const bench = benchWithInput(t);
  const endings = ['opus', 'ogg', 'mp3', 'flac'];
  const outputs = (name) => endings.map((ending) => `${name}.${ending}`).join(' ');
  bench.succeeds(`${FFMPEG} -i in.wav ${outputs('a')} ${outputs('b')}`);
  for (const ending of endings) bench.succeeds(`cat a.${ending} b.${ending} >both.${ending}`);
  // FLAC is not made to be joined so: FFmpeg 5 loses a frame, and that is said.
  assert.deepEqual(bench.checks(`gjbeam process both.flac x.wav ${PLAIN}`), ['undecodable']);
  assertNear(bench.read('x.wav').channels[0].length / 16000, 3.9, 0.11);
  for (const ending of endings.slice(0, -1)) {
    const { samples, seconds } = cleaned(bench, `both.${ending}`);
    assertNear(seconds, 4.05, 0.1, ending);
    assertNear(levelDb(samples.subarray(-8000)), levelDb(sum), 4, `the end of ${ending}`);
  }
  bench.succeeds(`${FFMPEG} -i in.wav -ar 24000 fast.mp3; cat a.mp3 fast.mp3 >rates.mp3`);
  assertNear(cleaned(bench, 'rates.mp3').seconds, 4.05, 0.1, 'at two rates');
  bench.succeeds('cat in.wav in.wav >both.wav');
  bench.fails('gjbeam process both.wav x.wav', 1, /two WAV files end to end/);
});

test('a header that a crashed recorder left too short, or at zero, hides nothing', (t) => {
  const bench = benchWithInput(t, { bits: 24 });
  for (const promised of [0, 6, 6000]) {
    const bytes = bench.bytes('in.wav');
    bytes.writeUInt32LE(promised && promised + 36, 4);
    bytes.writeUInt32LE(promised, 40);
    writeFileSync(bench.path('crashed.wav'), Buffer.concat([bytes, Buffer.from('a')]));
    assertSamples(cleaned(bench, 'crashed.wav').samples, sum, 1e-6);
    assertSamples(cleaned(bench, '<(cat crashed.wav)').samples, sum, 1e-6);
  }
  // The header of a short file on the samples of a long one.
  for (const ending of ['aiff', 'rf64', 'w64', 'caf', 'au']) {
    const make = (name, seconds) =>
      `gjbeam simulate ${name}.${ending} --jammer uniform,delay=0 --keep-level ` +
      `--rate 8000 --format pcm16 --seconds ${seconds}`;
    bench.succeeds(`${make('short', 1)}; ${make('long', 2)}`);
    const [short, long] = ['short', 'long'].map((name) => bench.bytes(`${name}.${ending}`));
    const crashed = Buffer.concat([short, long.subarray(short.length)]);
    writeFileSync(bench.path(`crashed.${ending}`), crashed);
    const expected = cleaned(bench, `long.${ending}`).samples;
    assertSamples(cleaned(bench, `crashed.${ending}`).samples, expected);
  }
});

test('tags after the samples are never taken for sound', (t) => {
  const bench = benchWithInput(t);
  const wav = bench.bytes('in.wav');
  const text = Buffer.alloc(3000, 'words ');
  for (const bytes of [
    withChunks(wav, chunk('iXML', text)),
    withChunks(wav, chunk('id3 ', text)),
    Buffer.concat([wav, Buffer.from('ID3\x03\0\0\0\0\x17\x38'), text]),
    Buffer.concat([wav, Buffer.from('TAG'), text.subarray(0, 125)]),
  ]) {
    writeFileSync(bench.path('tagged.wav'), bytes);
    assertSamples(cleaned(bench, 'tagged.wav').samples, sum, 1e-6);
    assertSamples(cleaned(bench, '<(cat tagged.wav)').samples, sum, 1e-6);
  }
});

test('compressed files keep their length, tags and cover, and are known when cut short', (t) => {
  const bench = benchWithInput(t);
  const title = 'Küche, "take" 2; $HOME';
  const tags = `-metadata 'title=${title}' -metadata artist=Ann`;
  const cover = `-map 0 -map 1 -c:v copy -disposition:v attached_pic ${tags}`;
  bench.succeeds(`${FFMPEG} -f lavfi -i color=s=16x16 -frames 1 cover.png`);
  bench.succeeds(
    `${FFMPEG} -i in.wav -i cover.png ${cover} in.mp3 ${cover} in.flac ` +
      `${cover} -movflags faststart in.m4a -map 0 ${tags} in.opus -map 0 ${tags} in.webm`,
  );
  for (const ending of ['mp3', 'flac', 'm4a', 'opus', 'webm']) {
    bench.succeeds(`gjbeam process in.${ending} out.${ending} ${PLAIN}`);
    const { streams, tags: kept } = probe(bench, `out.${ending}`);
    assert.deepEqual([kept.title, kept.artist], [title, 'Ann'], ending);
    const expected = ['opus', 'webm'].includes(ending) ? [1] : [1, 'png'];
    assert.deepEqual(streams.map((s) => s.channels ?? s.codec_name).sort(), expected, ending);
    assertNear(cleaned(bench, `in.${ending}`).seconds, 2, ending === 'm4a' ? 0.064 : 0.001, ending);
    assert.ok(bench.bytes('out.wav').includes(title), ending);
    const bytes = bench.bytes(`in.${ending}`);
    writeFileSync(bench.path(`cut.${ending}`), bytes.subarray(0, bytes.length * 0.6));
    bench.fails(`gjbeam process cut.${ending} x.wav`, 1, /truncated/);
  }
  assertSamples(cleaned(bench, 'in.flac').samples, sum, 1e-6);
  assertSamples(cleaned(bench, '<(cat in.flac)').samples, sum, 1e-6);
  assertNear(cleaned(bench, '- <in.m4a').seconds, 2, 0.064);
});

test("a field recorder's title, time code, notes and markers are kept", (t) => {
  const bench = benchWithInput(t);
  bench.succeeds(
    `${FFMPEG} -i in.wav -write_bext 1 -metadata time_reference=5000000000 ` +
      '-metadata originator=F6 -metadata title=Scene12 bwf.wav',
  );
  const notes = chunk('iXML', Buffer.from('<BWFXML><TAKE>03</TAKE></BWFXML>'));
  const cue = Buffer.alloc(28);
  [1, 1, 16000, 0x61746164, 0, 0, 16000].forEach((word, i) => cue.writeUInt32LE(word, 4 * i));
  const label = Buffer.concat([Buffer.from('adtl'), chunk('labl', Buffer.from('\x01\0\0\0bus\0'))]);
  const extras = [notes, chunk('cue ', cue), chunk('LIST', label)];
  writeFileSync(bench.path('take.wav'), withChunks(bench.bytes('bwf.wav'), ...extras));

  assertSamples(cleaned(bench, 'take.wav').samples, sum, 1e-6);
  const { tags, chapters } = probe(bench, 'out.wav');
  assert.deepEqual(
    [tags.title, tags.time_reference, tags.encoded_by],
    ['Scene12', '5000000000', 'F6'],
  );
  assert.deepEqual([chapters[0].start_time, chapters[0].tags.title], ['1.000000', 'bus']);
  assert.ok(bench.bytes('out.wav').includes(notes));

  bench.succeeds(`gjbeam process take.wav fast.wav --rate 48000 ${PLAIN}`);
  const fast = probe(bench, 'fast.wav');
  assert.deepEqual(
    [fast.tags.time_reference, fast.chapters[0].start_time],
    ['15000000000', '1.000000'],
  );

  bench.succeeds(`${FFMPEG} -i take.wav take.flac; gjbeam process - out.flac ${PLAIN} <take.wav`);
  cleaned(bench, 'take.flac');
  for (const name of ['out.flac', 'out.wav']) {
    const kept = probe(bench, name).tags;
    assert.deepEqual([kept.title, kept.time_reference], ['Scene12', '5000000000'], name);
  }
});

test('a forgotten folder does not cost the second take', (t) => {
  const bench = benchWithInput(t);
  bench.succeeds(`mkdir takes; cp in.wav takes/1.wav; cp in.wav takes/2.wav`);
  bench.succeeds(`${FFMPEG} -i in.wav two.m4a; head -c 9000 in.wav >cut.wav`);
  for (const operands of ['takes/*.wav', 'in.wav two.m4a', 'in.wav cut.wav'])
    bench.fails(`gjbeam process ${operands}`, 2, /recording of 2 channels.*--force/);
  assert.deepEqual(bench.bytes('takes/2.wav'), bench.bytes('in.wav'));
  bench.succeeds('gjbeam process takes/*.wav --force; gjbeam process takes/*.wav');
  assert.equal(bench.read('takes/2.wav').channels.length, 1);
});

test('nor a mono take, though an earlier result is replaced', (t) => {
  const bench = new Workbench(t);
  for (const name of ['1.wav', '2.wav']) bench.write(name, [left]);
  bench.fails('gjbeam process *.wav', 2, /2\.wav may be a recording like 1\.wav.*--force/);
  for (const name of ['out.wav', 'out.m4a', 'out.mka', 'out.mp3'])
    bench.succeeds(`gjbeam process 1.wav ${name} && gjbeam process 2.wav ${name}`);
});

test('bare samples go in and out', (t) => {
  const bench = new Workbench(t);
  const bare = (channels, bits) => encodeWav({ rate: 16000, bits, channels }).subarray(44);
  for (const [samples, bits] of Object.entries({ pcm16: 16, pcm24: 24, float: 32 })) {
    writeFileSync(bench.path('in.raw'), bare([left, right, left], bits));
    const options = `--raw-in ${samples},16000,3 --channels 1,3 ${PLAIN}`;
    bench.succeeds(`cat in.raw | gjbeam process - - --raw-out ${options} | cat >piped`);
    bench.succeeds(`gjbeam process in.raw ${samples}.raw ${options}`);
    assert.deepEqual(bench.bytes('piped'), bench.bytes(`${samples}.raw`));
    assert.ok(bench.bytes('piped').equals(bare([left], bits)), samples);
  }
  writeFileSync(bench.path('in.raw'), bare([left, right], 16));
  assertSamples(cleaned(bench, 'in.raw --raw-in PCM16,16000').samples, sum, 1e-6);
  bench.fails('gjbeam process in.raw pcm16.raw --raw-in pcm16,16000', 2, /--force/);
  for (const layout of ['pcm16', 's16,8000', 'auto,8000', 'float,8000,2.5', 'float,8000,2,1'])
    bench.fails(`gjbeam process in.raw x.wav --raw-in ${layout}`, 2, /such as pcm16,48000,2/);
});

test('uncompressed files need no FFmpeg, and others say that they do', (t) => {
  const bench = benchWithInput(t);
  bench.succeeds(`PATH=/none gjbeam process in.wav out.aiff; ${FFMPEG} -i in.wav in.flac`);
  for (const operands of ['in.flac x.wav', 'in.wav x.mp3'])
    bench.fails(`PATH=/none gjbeam process ${operands}`, 1, /from the package ffmpeg/);
});

test("a file's name is never an option or an address", (t) => {
  const bench = benchWithInput(t);
  bench.succeeds(`${FFMPEG} -i in.wav in.flac; mkdir out`);
  const names = ['-i 100%d.flac', 'concat:a|b.flac'];
  for (const name of names) writeFileSync(bench.path(name), bench.bytes('in.flac'));
  bench.succeeds(`gjbeam process -- '${names.join("' '")}' out`);
  assert.deepEqual(bench.files('out'), names);
});
