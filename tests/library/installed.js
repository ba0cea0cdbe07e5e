// The build, installed below a test's own folder, and a recording to try it on.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { built } from '../support/processes.js';
import { Workbench } from '../tools/tool.js';

/** Programs that we did not build cannot load code that needs a sanitizer's runtime. */
export const sanitized =
  /^CFLAGS = .*-fsanitize/m.test(readFileSync(built('Makefile'), 'utf8')) &&
  'this build has a sanitizer';

export const RATE = 48000;

/**
 * The fenced blocks of a page in docs/.
 * @param {string} page
 * @param {string} language
 */
export function examples(page, language) {
  const text = readFileSync(new URL(`../../docs/${page}`, import.meta.url), 'utf8');
  const fenced = [...text.matchAll(/^```(\w*)\n(.*?)^```$/gms)];
  return fenced.filter((block) => block[1] === language).map((block) => block[2]);
}

export class Installation extends Workbench {
  /** @param {import('../support/processes.js').Scope} scope */
  constructor(scope) {
    super(scope);
    const root = this.path('root');
    const make = `MAKEFLAGS= make -s -C '${built('.')}'`;
    this.succeeds(`${make} install DESTDIR='${root}' 2>&1`);
    const folders = this.succeeds(
      `${make} --no-print-directory --eval 'folders: ; @echo $(libdir):$(ladspadir):$(lv2dir):$(pkgdatadir):$(bindir):$(pythondir)' folders`,
    );
    [this.libdir, this.ladspadir, this.lv2dir, this.datadir, this.bindir, this.pythondir] = folders
      .trim()
      .split(':')
      .map((folder) => root + folder);
    Object.assign(this.env, {
      PKG_CONFIG_LIBDIR: `${this.libdir}/pkgconfig`,
      PKG_CONFIG_SYSROOT_DIR: root,
      LD_LIBRARY_PATH: this.libdir,
      LADSPA_PATH: this.ladspadir,
      LV2_PATH: this.lv2dir,
      PYTHONPATH: this.pythondir,
    });
    // As if they had been built for this place.
    const files = `'${this.datadir}'/*.conf '${this.bindir}/gjbeam-pipewire'`;
    const paths = [this.ladspadir, this.datadir].map((path) => path.slice(root.length));
    this.succeeds(`sed -i -E 's,(["\\x27])(${paths.join('|')}),\\1${root}\\2,' ${files}`);
    this.#record();
  }

  /** Speech from the front, and a rival from the side: in.wav, and in.f32 with no header. */
  #record() {
    const speech = (name) => {
      const path = `/usr/share/pocketsphinx/test/data/${name}.raw`;
      assert(existsSync(path), 'install pocketsphinx-testdata');
      const bytes = readFileSync(path);
      const at = (i) => (i >= 0 && 2 * i < bytes.length ? bytes.readInt16LE(2 * i) : 0);
      return (i) => [0, 1, 2].reduce((sum, k) => sum + at(Math.floor((i + k) / 3)), 0) / 3;
    };
    const [talker, rival] = [speech('goforward'), speech('numbers')];
    const channels = [0, 12].map((lag) =>
      Float32Array.from({ length: 2 * RATE }, (_, i) => Math.round(talker(i) + rival(i - lag)) / 32768),
    );
    this.write('in.wav', channels, { rate: RATE });
    const frames = Float32Array.from({ length: 4 * RATE }, (_, i) => channels[i % 2][i >> 1]);
    writeFileSync(this.path('in.f32'), frames);
  }

  /** @param {string} name */
  floats(name) {
    return new Float32Array(new Uint8Array(this.bytes(name)).buffer);
  }

  /**
   * What the file tool makes of the recording.
   * @param {string} options
   */
  reference(options) {
    this.succeeds(`gjbeam process ${options} in.wav reference.wav 2>&1`);
    const [samples] = this.read('reference.wav').channels;
    assert(Array.from(samples).some((x) => Math.abs(x) > 0.01));
    return samples;
  }
}
