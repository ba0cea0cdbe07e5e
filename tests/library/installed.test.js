// The library as its users get it: by `make install` and pkg-config.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { built } from '../support/processes.js';
import { assertSamples } from '../tools/tool.js';
import { Installation, RATE, examples, sanitized as skip } from './installed.js';

const example = (name) => fileURLToPath(new URL(`../../docs/examples/${name}`, import.meta.url));
const box = new Installation({ after });
const PYTHON = '/usr/bin/python3 -B'; // which has the system's NumPy
const library = `${box.libdir}/libgjbeam.so`;

test('it exports what its header declares, and needs only FFTW and libm', { skip }, () => {
  const header = box.succeeds('echo "#include <gjbeam.h>" | cpp $(pkg-config --cflags gjbeam)');
  const exported = box.succeeds(`nm -D --defined-only --format=just-symbols ${library}`);
  assert.deepEqual(new Set(exported.match(/\S+/g)), new Set(header.match(/gjbeam_\w+(?=\()/g)));
  const dynamic = box.succeeds(`readelf -d ${library}`);
  assert.match(dynamic, /soname: \[libgjbeam\.so\.0\]/);
  for (const [, needed] of dynamic.matchAll(/Shared library: \[(.*?)\.so/g))
    assert.match(needed, /^(libfftw3f|libfftw3f_threads|libm|libc|libatomic|ld-.*)$/);
});

test('the C example gives exactly the output of process --keep-delay', { skip }, () => {
  box.succeeds(`cc -std=c99 -pedantic -Wall -Wextra -Werror ${example('clean.c')} \
    $(pkg-config --cflags --libs gjbeam) -o clean`);
  for (const values of [{}, { filter: 'fir', taps: 64, delay_ms: 10, gain_db: -3, steer_deg: 5 }]) {
    const pairs = Object.entries(values);
    box.succeeds(`./clean ${RATE} ${pairs.flat().join(' ')} <in.f32 >out.f32`);
    const options = pairs.map(([name, value]) => `--set ${name}=${value}`).join(' ');
    assertSamples(box.floats('out.f32'), box.reference(`--keep-delay ${options}`));
  }
  box.fails(`./clean ${RATE} mu 99 <in.f32`, 1, /mu must be from/);
});

test('the Python module takes arrays', { skip }, () => {
  const options = '--keep-delay --set filter=fir --set taps=64 --set gain_db=-3';
  writeFileSync(box.path('kept.f32'), box.reference(options));
  const script = fileURLToPath(new URL('test_module.py', import.meta.url));
  const { status, stderr } = box.run(`${PYTHON} ${script}`);
  assert.equal(status, 0, stderr);
});

test("the manual's examples build and run", { skip }, () => {
  box.succeeds(`cp ${example('clean.c')} . && cp in.f32 noisy.f32`);
  box.succeeds(examples('library.md', 'sh').join(''));
  writeFileSync(box.path('manual.py'), examples('library.md', 'python').join(''));
  box.succeeds(`${PYTHON} manual.py`);
  writeFileSync(
    box.path('manual.c'),
    `#include <gjbeam.h>\n#include <stdio.h>
    enum { frames = 64 }; float left[frames], right[frames], voice[frames];
    int main(void) { ${examples('library.md', 'c')} }`,
  );
  assert.equal(box.succeeds('cc manual.c $(pkg-config --cflags --libs gjbeam) && ./a.out'), '');
});

test('a locale with a decimal comma changes no value', { skip }, () => {
  const script = `
import ctypes, locale
locale.setlocale(locale.LC_NUMERIC, "de_DE")
assert locale.str(0.5) == "0,5"
lib = ctypes.CDLL("libgjbeam.so.0")
lib.gjbeam_create.restype, lib.gjbeam_get.restype = ctypes.c_void_p, ctypes.c_char_p
beam = ctypes.c_void_p(lib.gjbeam_create(ctypes.c_double(16000)))
print(lib.gjbeam_set(beam, b"gain_db", b"-1.5"), lib.gjbeam_get(beam, b"gain_db").decode())`;
  box.succeeds('localedef -i de_DE -f ISO-8859-1 ./de_DE');
  assert.equal(box.succeeds(`LOCPATH=. python3 -c '${script}'`), '0 -1.5\n');
});

test('another user of FFTW may plan meanwhile, and after the library is unloaded', () => {
  box.succeeds(`${built('tests/library/fftw_neighbour')} ${library}`);
});

test("the planner is locked beside FFTW's OpenMP library too", { skip }, () => {
  box.succeeds(`LD_PRELOAD=libfftw3f_omp.so.3 ${built('tests/library/fftw_neighbour')} ${library}`);
});
