// The installed units, under a real systemd.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { built, run, until } from '../support/processes.js';
import { Container } from './container.js';

const USER = 1000;
const TONE = 'input = jack_simple_client:output1,jack_simple_client:output2';
const configured = /^Environment=CONFIG=(.*)\/gjbeam.conf$/m;
const etc = configured.exec(readFileSync(built('systemd/gjbeam.service'), 'utf8'))[1];

/** @param {Container} box */
async function install(box) {
  const made = await run('make', ['-C', built('.'), 'install', `DESTDIR=${box.share}/files`], {
    MAKEFLAGS: '',
  });
  assert.equal(made.code, 0, made.stderr);
  await box.sh('cp -r /share/files/. /; systemd-sysusers; systemctl daemon-reload');
}

/**
 * There is no sound card, so the JACK unit gets a folder in place of /proc, and a jackd that
 * takes the dummy driver for the card.
 * @param {Container} box
 */
async function pretendCard(box) {
  const jackd = `#!/bin/sh
    [ "$*" = "--realtime -d alsa --device hw:USB --rate 48000 --period 128 --nperiods 3" ] &&
      exec /usr/bin/jackd --realtime --timeout 5000 -d dummy --period 1024`;
  writeFileSync(join(box.share, 'jackd'), jackd);
  await box.sh(`
    install /share/jackd /usr/local/bin/
    mkdir -p /run/cards/asound /etc/systemd/system/gjbeam-jack@.service.d
    printf '[Service]\\nBindPaths=/run/cards:/proc\\n' \\
      >/etc/systemd/system/gjbeam-jack@.service.d/card.conf`);
}

/** One daemon in the container, as its administrator sees it. */
class Service {
  /**
   * @param {Container} box
   * @param {number} uid
   */
  constructor(box, uid) {
    this.sh = (commands) => box.sh(commands, uid);
    this.until = (commands, fits) => box.until(commands, fits, uid);
    this.stateDir = uid ? '~/.local/state/gjbeam' : '/var/lib/gjbeam';
    this.systemctl = uid ? 'systemctl --user' : 'systemctl';
  }

  /** @param {string} name */
  property(name) {
    return this.sh(`${this.systemctl} show gjbeam --value --property ${name}`);
  }

  /** Waits until the tone at the inputs comes out. */
  async sounds() {
    await this.until('gjbeam set wanted=any');
    const heard = (lines) => JSON.parse(lines.trim().split('\n').at(-1)).meters.output_db > -40;
    return this.until('timeout 10 gjbeam watch --json --count 1', heard);
  }

  async survivesKill() {
    await this.sh('gjbeam set mu=0.25 postfilter_db=7; gjbeam preset save hall');
    await this.until(`cd ${this.stateDir}; grep hall presets.json; grep 'db": 7' settings.json`);
    const [pid, token] = [await this.property('MainPID'), await this.sh('gjbeam pair --token')];
    await this.sh(`kill -9 ${pid}`);
    await this.until(`test ! -e /proc/${pid}; ${this.systemctl} is-active gjbeam`);
    await this.sounds();
    assert.equal(await this.sh('gjbeam get mu postfilter_db'), 'mu=0.25\npostfilter_db=7');
    assert.match(await this.sh('gjbeam preset list'), /hall/);
    assert.equal(await this.sh('gjbeam pair --token'), token);
  }
}

/**
 * @param {import('node:test').TestContext} t
 * @param {Container} box
 */
async function systemUnit(t, box) {
  const service = new Service(box, 0);
  const status = async () => JSON.parse(await box.sh('gjbeam status --json'));
  const playTone = () =>
    box.sh('systemd-run --collect --uid gjbeam -p Restart=always -u tone jack_simple_client');

  await t.test('the system unit is ready before JACK and its card are', async () => {
    await box.sh(`echo '${TONE}' >>${etc}/gjbeam.conf`);
    await box.sh('systemctl enable --now gjbeam gjbeam-jack@USB');
    assert.equal((await status()).jack.connected, false);
    assert.match(await service.property('StatusText'), /JACK/);
    await box.until('journalctl -u gjbeam-jack@USB', (log) => log.includes('Waiting for the card'));
  });

  await t.test('it processes audio, with realtime priority, once the card is there', async () => {
    // A user has tried the demo before.
    const demo = '/usr/bin/jackd -n demo -r -d dummy & jack_wait -s demo -w -t 50; kill $!; wait';
    await box.sh(demo, USER);
    await box.sh('touch /run/cards/asound/USB');
    await box.until('gjbeam status --json', (text) => JSON.parse(text).jack.connected);
    await playTone();
    await service.sounds();
    const possible = (await box.try('chrt --fifo 5 true')).code === 0;
    assert.equal((await status()).jack.realtime, possible);
  });

  await t.test('it pairs over the network, and only for root', async () => {
    await box.addNetwork('192.0.2.1');
    await box.until('gjbeam pair', (text) => text.includes('http://192.0.2.1:8740/#token='));
    const metrics = 'curl -sf http://192.0.2.1:8740/metrics';
    assert.match(await box.sh(`${metrics} --oauth2-bearer $(gjbeam pair --token)`), /xruns/);
    assert.notEqual((await box.try(metrics)).code, 0);
    const stranger = await box.try('gjbeam pair', USER);
    assert.match(stranger.stderr, /sudo/);
    assert.equal(stranger.code, 4);
  });

  await t.test(
    "it comes back after kill -9 with its settings, also after that user's logout",
    async () => {
      // What logind does under RemoveIPC.
      await box.sh(`find /dev/shm -mindepth 1 -user ${USER} -delete`);
      await box.try('ipcrm --all', USER);
      await service.survivesKill();
    },
  );

  await t.test('a dropout of the card, however short, restarts JACK', async () => {
    const jackd = () => box.sh('systemctl show gjbeam-jack@USB --value --property InvocationID');
    const before = await jackd();
    await box.sh('rm /run/cards/asound/USB; touch /run/cards/asound/USB');
    await box.until('journalctl -u gjbeam-jack@USB', (log) => log.includes('dropped out'));
    await until(async () => (await jackd()) !== before, 'a new server');
    await box.until('gjbeam status --json', (text) => JSON.parse(text).jack.connected);
  });

  await t.test('it comes back after the card was unplugged', async () => {
    const pid = await service.property('MainPID');
    await box.sh('rm /run/cards/asound/USB; systemctl stop tone');
    await box.until('gjbeam status --json', (text) => !JSON.parse(text).jack.connected);
    await box.sh('touch /run/cards/asound/USB');
    await box.until('gjbeam status --json', (text) => JSON.parse(text).jack.connected);
    await playTone();
    await service.sounds();
    assert.equal(await service.property('MainPID'), pid);
  });

  await t.test('a reload takes a good configuration and refuses a bad one', async () => {
    await box.sh(`echo 'ouput = system:playback_1' >>${etc}/gjbeam.conf`);
    assert.notEqual((await box.try('systemctl reload gjbeam')).code, 0);
    await box.until('journalctl -u gjbeam', (log) => /gjbeam.conf:\d+.*'output'/.test(log));
    await service.sounds();
    await box.sh(`sed -i s/ouput/output/ ${etc}/gjbeam.conf; systemctl reload gjbeam`);
    await box.until('gjbeam status', (text) => /Outputs +system:playback_1/.test(text));
  });

  await t.test('a second instance has its own settings', async () => {
    await box.sh(`
      printf 'http = 127.0.0.1:8750\\nosc = 127.0.0.1:8751\\n' >${etc}/stage.conf
      systemctl start gjbeam@stage`);
    await box.until('gjbeam status --name stage', (text) => text.includes('48000 Hz'));
    await box.sh('gjbeam set --name stage mu=0.5');
    assert.equal(await box.sh('gjbeam get mu; gjbeam get mu --name stage'), '0.25\n0.5');
  });

  await t.test('the watchdog restarts a daemon that is stuck, and no other', async () => {
    const pid = await service.property('MainPID');
    await box.sh('systemctl kill --signal STOP gjbeam@stage');
    await box.until('systemctl show gjbeam@stage -P NRestarts', (count) => count === '1\n');
    await box.until('gjbeam status --name stage');
    assert.equal(await service.property('MainPID'), pid);
  });

  await t.test('a token revoked while it is stopped is one that it can read', async () => {
    const old = await box.sh('systemctl stop gjbeam@stage gjbeam; gjbeam pair --token');
    const token = await box.sh('gjbeam pair --revoke --token');
    assert.notEqual(token, old);
    await box.sh('systemctl start gjbeam; gjbeam status');
    assert.equal(await box.sh('gjbeam pair --token'), token);
  });

  await t.test('the journal never sees the token', async () => {
    assert(!(await box.sh('journalctl')).includes(await box.sh('gjbeam pair --token')));
  });

  await t.test("under another account, it joins that account's jackd", async () => {
    await box.sh(`
      systemctl stop gjbeam gjbeam-jack@USB tone
      systemd-run -u own-jack --uid user -E JACK_NO_AUDIO_RESERVATION=1 /usr/bin/jackd -r -d dummy
      mkdir /etc/systemd/system/gjbeam.service.d
      printf '[Service]\\nUser=user\\n' >/etc/systemd/system/gjbeam.service.d/account.conf
      systemctl daemon-reload; systemctl start gjbeam`);
    await box.until('gjbeam status --json', (text) => JSON.parse(text).jack.connected);
    assert.equal(await box.sh('gjbeam get mu'), '0.25');
  });

  await box.sh('systemctl stop gjbeam own-jack; rm -r /var/lib/gjbeam*');
}

/**
 * @param {import('node:test').TestContext} t
 * @param {Container} box
 */
async function userUnit(t, box) {
  if ((await box.try('command -v pw-jack')).code !== 0) return t.skip('PipeWire is not installed');
  const service = new Service(box, USER);
  // logind 257 refuses a caller that is in none of its units.
  await box.sh('systemd-run --wait --pipe loginctl enable-linger user');
  await service.until('systemctl --user is-active default.target');
  await service.sh(`
    mkdir -p ~/.config/gjbeam
    echo 'input = metro:600_bpm,metro:600_bpm' >~/.config/gjbeam/gjbeam.conf
    systemd-run --user -p Restart=always pw-jack jack_metro --bpm 600 --duration 90`);
  const enabled = () => service.sh('systemctl --user is-enabled gjbeam || true');
  await box.sh('mv /usr/bin/pw-jack /usr/bin/pw-jack.away');
  assert.match((await box.try('gjbeam desktop on', USER)).stderr, /install pipewire-jack/);
  assert.deepEqual([await enabled(), await service.property('ActiveState')], ['disabled', 'inactive']);
  await box.sh('mv /usr/bin/pw-jack.away /usr/bin/pw-jack');
  assert.match(await service.sh('gjbeam desktop on'), /Pick gjbeam-voice/);
  assert.equal(await enabled(), 'enabled');
  await service.until('pw-link -o | grep gjbeam-voice:');
  await service.sounds();
  assert.match(await service.sh('gjbeam pair'), /http:\/\/127.0.0.1:8740\/#token=/);
  await service.survivesKill();

  // The page's switch, from within the unit's sandbox.
  const token = await service.sh('gjbeam pair --token');
  for (const on of [false, true]) {
    assert.equal(await box.call(token, 'autostart', { on }), true);
    assert.equal(await enabled(), on ? 'enabled' : 'disabled');
    assert.equal(JSON.parse(await service.sh('gjbeam status --json')).autostart, on);
  }

  await service.sh('systemctl --user stop gjbeam; pw-link -o | grep gjbeam-voice:');
  await service.sh('gjbeam desktop off');
  assert.equal(await enabled(), 'disabled');
  assert.equal(await service.property('ActiveState'), 'inactive');
  assert.doesNotMatch(await service.sh('pw-link -o'), /gjbeam-voice/);

  // The launcher starts it, and leads a browser to the paired page.
  writeFileSync(join(box.share, 'xdg-open'), '#!/bin/sh\ncurl -so /dev/null -D ~/answer "$1"');
  await box.sh('install /share/xdg-open /usr/local/bin/');
  await service.sh('eval "$(sed -n s/^Exec=//p $(find /usr -maxdepth 4 -name gjbeam.desktop))"');
  await service.until('cat ~/answer', (answer) => answer.includes(`:8740/#token=${token}`));
}

test('under systemd', async (t) => {
  if (!/^(\/usr\/local)?\/etc\//.test(etc)) return t.skip('systemd does not look in this prefix');
  const box = await Container.boot(t);
  if (!box) return;
  await box.sh(`useradd --create-home --uid ${USER} --user-group user`);
  await pretendCard(box);
  await install(box);
  await systemUnit(t, box);
  await t.test('the user unit runs on PipeWire, and comes back after kill -9', (t) =>
    userUnit(t, box),
  );
});
