// Each way to install, from the last commit: the demo and the file tool run with the sources gone.
import assert from 'node:assert/strict';
import { chmodSync, rmSync } from 'node:fs';
import { test } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { Child, defer, run, temporaryFolder, until } from '../support/processes.js';
import { Container } from './container.js';
import { succeeded } from './outcome.js';

const checkout = fileURLToPath(new URL('../..', import.meta.url));

/**
 * Runs the commands in a fresh clone, which is then removed. They leave their products in $SHARE.
 * @param {import('node:test').TestContext} t
 * @param {Container} box
 * @param {string} commands
 */
async function buildInClone(t, box, commands) {
  const folder = temporaryFolder(t);
  const script = `cd "$0"; git clone -q "$1" gjbeam; cd gjbeam; ${commands}`;
  const env = { SHARE: box.share, MAKEFLAGS: '' };
  const build = new Child(['sh', '-ec', script, folder, pathToFileURL(checkout).href], env);
  defer(t, () => build.stop());
  assert.equal(await build.exited, 0, build.log.slice(-5000));
  rmSync(folder, { recursive: true });
}

/** @param {Container} box */
async function checkInstalled(box) {
  await box.sh(`
    systemd-run -E JACK_NO_AUDIO_RESERVATION=1 jackd --no-realtime -d dummy
    systemd-run -E HOME gjbeamd --demo`);
  await box.until('timeout 10 gjbeam watch --json --count 1', (lines) => {
    const { meters } = JSON.parse(lines.trim().split('\n').at(-1));
    return meters.gain_exact && meters.weighted_gain_db > 3;
  });
  assert.match(await box.sh('curl -sf http://127.0.0.1:8740/'), /<html/);

  await box.sh('gjbeam record start 2');
  await box.until('gjbeam record list', (list) => /2\.0 s .* MB$/m.test(list));
  const bytes = await box.sh(`
    gjbeam record download "$(gjbeam record list --names)" /tmp/in.wav
    gjbeam process --format pcm16 /tmp/in.wav /tmp/out.wav; stat -c %s /tmp/out.wav`);
  assert(Math.abs(bytes - 2 * 2 * 48000) < 5000, `two seconds in ${bytes} bytes`);
}

/** @param {Container} box */
async function checkLibrary(box) {
  await box.sh(`
    cd /tmp; cc /usr/share/doc/gjbeam/docs/examples/clean.c $(pkg-config --cflags --libs gjbeam)
    head -c 8000 /dev/zero | ./a.out 48000 | wc -c | grep -x 4000
    ffmpeg -v error -i in.wav -af 'pan=stereo|c0=c0|c1=c1,ladspa=gjbeam:gjbeam' ladspa.wav
    lv2ls | grep -x urn:gjbeam:mono`);
}

test('from a clone, by way of ./quickstart demo --lan', async (t) => {
  const box = await Container.boot(t);
  if (!box) return;
  await buildInClone(t, box, 'cp -a . $SHARE/gjbeam');
  await box.addNetwork('192.0.2.1');
  // Signals go to the script alone, so that whatever it leaves behind can be seen.
  await box.sh('systemd-run -u demo -E HOME -p KillMode=process /share/gjbeam/quickstart demo --lan');
  const waitsOrFailed = 'journalctl -u demo -o cat | grep -E "Ctrl-C|demo.service: "';
  await until(async () => (await box.try(waitsOrFailed)).code === 0, 'the build', 1_800_000);
  assert.match(await box.sh('journalctl -u demo -o cat'), /http:\/\/192.0.2.1:8740\/#token=/);
  await box.until('/share/gjbeam/build/gjbeam status --check');
  await box.sh('systemctl kill --kill-who main --signal INT demo');
  await box.until('systemctl show demo -P ActiveState', (state) => state === 'inactive\n');
  assert.doesNotMatch(await box.sh('cat /proc/[0-9]*/comm || true'), /jackd|gjbeamd/);

  await box.sh('make -C /share/gjbeam/build install; rm -r /share/gjbeam');
  await checkInstalled(box);
});

test('from the tarball', async (t) => {
  const box = await Container.boot(t);
  if (!box) return;
  const commands = `
    autoreconf -i; ./configure; make dist
    tar -C .. -xf gjbeam-*.tar.gz; cd ..; rm -rf gjbeam; cd gjbeam-*
    ./configure; make -j$(nproc); make install DESTDIR=$SHARE/files`;
  await buildInClone(t, box, commands);
  await box.sh('cp -r /share/files/. /');
  await checkInstalled(box);
});

test('from the Debian package', async (t) => {
  const box = await Container.boot(t);
  if (!box) return;
  await buildInClone(t, box, 'dpkg-buildpackage -b --no-sign; cp ../gjbeam_*.deb $SHARE');
  // Both are this machine's: one names accounts that the container lacks, one may forbid starts.
  await box.sh('rm -f /var/lib/dpkg/statoverride /usr/sbin/policy-rc.d');
  await box.sh('dpkg --install /share/gjbeam_*.deb');
  assert.equal((await box.try('systemctl is-active gjbeam')).stdout, 'inactive\n');
  await box.sh('systemctl start gjbeam; gjbeam status; systemctl stop gjbeam');
  await checkInstalled(box);
  await checkLibrary(box);

  await box.sh(`
    printf 'http = 127.0.0.1:8750\\nosc = 127.0.0.1:8751\\n' >/etc/gjbeam/second.conf
    systemctl start gjbeam@second`);
  const instance = 'systemctl is-active gjbeam@second; systemctl show -P MainPID gjbeam@second';
  const beforeUpgrade = await box.sh(instance);
  await box.sh('dpkg --install /share/gjbeam_*.deb');
  assert.notEqual(await box.sh(instance), beforeUpgrade);
  await box.sh('systemctl stop gjbeam@second; rm /etc/gjbeam/second.conf');

  await box.sh('dpkg --purge gjbeam; test ! -e /etc/gjbeam; test ! -e /usr/bin/gjbeamd');
});

/**
 * Runs the commands in a clone, in a minimal Debian 13.
 * @param {import('node:test').TestContext} t
 * @param {string} commands
 */
async function inFreshDebian(t, commands) {
  if (process.getuid() !== 0 || (await run('debootstrap', ['--version'])).code !== 0)
    return t.skip('this needs root and debootstrap');
  const root = temporaryFolder(t);
  chmodSync(root, 0o755);
  await succeeded(run('git', ['clone', '-q', pathToFileURL(checkout).href, `${root}/opt/gjbeam`]));
  const script = fileURLToPath(new URL('fresh-root.sh', import.meta.url));
  const debian = new Child([script, 'trixie', root, `cd /opt/gjbeam; ${commands}`]);
  defer(t, () => debian.stop('SIGKILL'));
  assert.equal(await debian.exited, 0, debian.log.slice(-20000));
}

// Port 0 is any free one, since the network is this machine's.
test('both of the commands in the README, on Debian 13', (t) =>
  inFreshDebian(
    t,
    `./quickstart demo --http 127.0.0.1:0 --osc 127.0.0.1:0 >demo.log 2>&1 &
    until grep -qs Ctrl-C demo.log; do kill -0 $! || { cat demo.log; exit 1; }; sleep 1; done
    timeout 60 sh -c 'until build/gjbeam status --check; do sleep 1; done'
    kill $!; wait $!
    ./quickstart test`,
  ));

// ARMv6, as in the 32-bit Raspberry Pi OS, has no 64-bit atomics.
test('a cross build for 32-bit ARM, under emulation', (t) =>
  inFreshDebian(
    t,
    `dpkg --add-architecture armhf; apt-get update
    apt-get install -y --no-install-recommends gcc-arm-linux-gnueabihf qemu-user
    apt-get build-dep -y --no-install-recommends -a armhf .
    autoreconf -i; mkdir build; cd build
    ../configure --host=arm-linux-gnueabihf --enable-werror CFLAGS='-O2 -marm -march=armv6+fp'
    make -j$(nproc) check VERBOSE=1 LOG_COMPILER=qemu-arm \\
      TESTS='tests/library/test_denormals tests/library/test_library tests/plugin/test_plugin'`,
  ));
