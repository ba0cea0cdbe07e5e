// A desktop's sound with no screen and no card: PipeWire, WirePlumber and the Pulse layer.
//
//     const desktop = await startDesktop(t);
//     await desktop.source(t, { 'node.name': 'usb', 'device.bus': 'usb' });
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PipeWire } from './jack.js';
import { Child, defer, run, until } from './processes.js';

/** @typedef {import('./processes.js').Scope} Scope */
/** @typedef {Record<string, string | number | boolean>} Properties */

const programs = ['pipewire', 'pw-jack', 'pw-loopback', 'wireplumber', 'pipewire-pulse', 'pactl'];
const found = await run('sh', ['-c', programs.map((name) => `command -v ${name}`).join(' && ')]);

/** A reason to skip, or false. */
export const noDesktop = found.code !== 0 && `one of ${programs.join(', ')} is not installed`;

// WirePlumber must leave the machine's real devices and its session bus alone.
const wireplumber04 = {
  'bluetooth.lua.d/90-enable-all.lua': '',
  'main.lua.d/90-enable-all.lua': `load_module("metadata")
    device_defaults.enable() stream_defaults.enable() load_script("suspend-node.lua")`,
};
const wireplumber05 = {
  'wireplumber.conf.d/headless.conf': `context.properties = { support.dbus = false }
    wireplumber.profiles = { main = {
      hardware.audio = disabled hardware.bluetooth = disabled hardware.video-capture = disabled
      support.dbus = disabled support.logind = disabled support.portal-permissionstore = disabled
      support.reserve-device = disabled } }`,
};

export class Desktop extends PipeWire {
  #configureWirePlumber() {
    const shipped = '/usr/share/wireplumber';
    const files = existsSync(join(shipped, 'main.lua.d'))
      ? {
          ...wireplumber04,
          'wireplumber.conf': readFileSync(join(shipped, 'wireplumber.conf'), 'utf8').replace(
            'context.properties = {',
            '$& support.dbus = false',
          ),
        }
      : wireplumber05;
    for (const [name, text] of Object.entries(files)) {
      const path = join(this.env.XDG_CONFIG_HOME, 'wireplumber', name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text);
    }
  }

  /** @param {Scope} scope */
  async startSession(scope) {
    this.#configureWirePlumber();
    this.configure('pipewire-pulse', 'headless', 'context.properties = { support.dbus = false }');
    this.env.PULSE_SERVER = `unix:${join(this.env.XDG_RUNTIME_DIR, 'pulse', 'native')}`;
    await this.start({ period: 1024, leastPeriod: 32 });
    const children = ['wireplumber', 'pipewire-pulse'].map((name) => new Child([name], this.env));
    for (const child of children) defer(scope, () => child.stop());
    await until(async () => {
      for (const child of children) assert(child.running, child.log);
      const metadata = await this.run('pw-metadata', '-n', 'default');
      return metadata.stdout.includes('default') && (await this.run('pactl', 'info')).code === 0;
    }, 'the session');
    return this;
  }

  /** @param {string[]} args */
  async pactl(...args) {
    const { code, stdout, stderr } = await this.run('pactl', ...args);
    assert.equal(code, 0, stderr);
    return stdout;
  }

  /**
   * What `pw-dump` says of a node; undefined if it is not there.
   * @param {string} name
   */
  async node(name) {
    const { stdout } = await this.run('pw-dump');
    // Objects that go meanwhile come as further arrays, before the whole list or after it.
    const objects = JSON.parse(`[${stdout.replace(/^\]\s+\[/gm, '],[')}]`).flat();
    const isIt = ({ type, info }) => type?.endsWith(':Node') && info?.props['node.name'] === name;
    return objects.find(isIt)?.info;
  }

  /**
   * A capture device, which records whatever is played into the stream NAME-room.
   * @param {Scope} scope
   * @param {Properties} properties
   */
  async source(scope, properties, positions = 'FL,FR') {
    const name = `${properties['node.name']}`;
    const room = { 'node.name': `${name}-room`, 'node.description': `${name}-room` };
    const device = { 'media.class': 'Audio/Source', 'node.virtual': false, ...properties };
    const child = this.client(
      scope,
      ...['pw-loopback', '-c', `${positions.split(',').length}`, '-m', `[${positions}]`],
      ...['-i', JSON.stringify({ ...room, 'node.autoconnect': false, 'node.passive': true })],
      ...['-o', JSON.stringify({ 'node.description': name, ...device })],
    );
    const port = `${name}:capture_${positions.split(',').at(-1)}`;
    await until(async () => {
      assert(child.running, child.log);
      return (await this.run('pw-link', '-o')).stdout.includes(port);
    }, port);
    return child;
  }

  /** @param {string} name A playback device. */
  async sink(name) {
    const properties = `sink_properties=device.description=${name}`;
    await this.pactl('load-module', 'module-null-sink', `sink_name=${name}`, properties);
  }
}

/**
 * @param {Scope} scope
 * @param {(desktop: Desktop) => void} [configure] Before anything starts.
 */
export async function startDesktop(scope, configure) {
  const desktop = /** @type {Desktop} */ (await Desktop.create(scope));
  configure?.(desktop);
  return desktop.startSession(scope);
}
