// Private sound servers with no sound card: jackd, and PipeWire behind its JACK layer.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Child, defer, run, temporaryFolder, until } from './processes.js';

/** @typedef {import('./processes.js').Scope} Scope */
/**
 * @typedef {object} Clock
 * @property {number} [rate]
 * @property {number} [period]
 * @property {boolean} [sync] jackd waits for late clients, so no sample is lost. It then stalls for
 *   seconds when a client is killed, or when several come and go at once.
 */

class SoundServer {
  /** @type {NodeJS.ProcessEnv} What a client needs to find this server. */
  env = {};
  /** @type {string[]} What goes before a client's command. */
  prefix = [];
  /** @type {Child | undefined} */
  child;

  /** @param {string[]} command A JACK client, run to its end. */
  run(...command) {
    const [program, ...args] = [...this.prefix, ...command];
    return run(program, args, this.env);
  }

  /**
   * @param {Scope} scope
   * @param {string[]} command A JACK client, left running.
   */
  client(scope, ...command) {
    const child = new Child([...this.prefix, ...command], this.env);
    defer(scope, () => child.stop());
    return child;
  }

  /** @param {string} port */
  async connections(port) {
    const { stdout } = await this.run('jack_lsp', '-c', port);
    return [...stdout.matchAll(/^ +(.+)$/gm)].map((match) => match[1]).sort();
  }

  /**
   * Waits until the server itself shows these connections of a daemon's ports.
   * @param {Record<string, string[]>} expected
   */
  async wired(expected, client = 'gjbeam') {
    for (const [port, peers] of Object.entries(expected)) {
      let seen;
      await until(
        async () => isDeepStrictEqual((seen = await this.connections(`${client}:${port}`)), peers),
        () => `${port} to be connected to [${peers}], not [${seen}]`,
      );
    }
  }

  /** @param {NodeJS.Signals} [signal] */
  async stop(signal) {
    await this.child?.stop(signal);
  }
}

/**
 * A machine has room for eight JACK servers, and a killed one keeps its place until its name is
 * used again. So tests share a few names, each held by listening on an abstract socket.
 * @param {Scope} scope
 */
function claimServerName(scope) {
  const claim = (/** @type {string} */ name) =>
    new Promise((done) => {
      const holder = createServer().unref();
      holder.on('error', () => done(undefined));
      holder.listen(`\0${name}`, () => {
        defer(scope, () => holder.close());
        done(name);
      });
    });
  return until(
    async () => {
      for (let i = 0; i < 6; i++) if (await claim(`gjbeam-test-${i}`)) return `gjbeam-test-${i}`;
      return undefined;
    },
    'a free JACK server name',
    300_000,
  );
}

export class Jackd extends SoundServer {
  /**
   * A server that is not started yet.
   * @param {Scope} scope
   */
  static async create(scope) {
    const jackd = new Jackd();
    jackd.env = {
      JACK_DEFAULT_SERVER: await claimServerName(scope),
      JACK_NO_AUDIO_RESERVATION: '1',
      JACK_NO_START_SERVER: '1',
      PIPEWIRE_REMOTE: 'absent',
    };
    defer(scope, () => jackd.stop());
    return jackd;
  }

  /** @param {Clock} clock */
  async start({ rate = 48000, period = 1024, sync = false } = {}) {
    const mode = sync ? ['--sync', '--timeout', '1000'] : [];
    const server = ['-n', this.env.JACK_DEFAULT_SERVER, '--no-realtime', ...mode];
    const driver = ['-d', 'dummy', '-r', `${rate}`, '-p', `${period}`];
    this.child = new Child(['jackd', ...server, ...driver], this.env);
    await until(async () => {
      assert(this.child.running, `jackd ended:\n${this.child.log}`);
      return (await this.run('jack_lsp')).stdout.includes('system:capture_1');
    }, 'jackd');
    return this;
  }
}

/**
 * @param {Scope} scope
 * @param {Clock} [clock]
 */
export const startJackd = async (scope, clock) => (await Jackd.create(scope)).start(clock);

export class PipeWire extends SoundServer {
  prefix = ['pw-jack'];

  static async installed() {
    return (await run('sh', ['-c', 'command -v pipewire && command -v pw-jack'])).code === 0;
  }

  /**
   * A server that is not started yet.
   * @param {Scope} scope
   */
  static async create(scope) {
    const pipewire = new this();
    const folder = temporaryFolder(scope);
    pipewire.env = { XDG_RUNTIME_DIR: folder, XDG_CONFIG_HOME: folder, XDG_STATE_HOME: folder };
    // The JACK layer of PipeWire 0.3.65 never frees a client's ports.
    const knownLeaks = join(folder, 'leaks');
    writeFileSync(knownLeaks, 'leak:pipewire-0.3\n');
    pipewire.env.LSAN_OPTIONS = `suppressions=${knownLeaks}`;
    for (const program of ['pipewire', 'jack', 'client', 'client-rt'])
      pipewire.configure(program, 'headless', 'context.properties = { support.dbus = false }');
    defer(scope, () => pipewire.stop());
    return pipewire;
  }

  /**
   * Writes a drop-in file, which the next start reads.
   * @param {string} program
   * @param {string} name
   * @param {string} text
   */
  configure(program, name, text) {
    const folder = join(this.env.XDG_CONFIG_HOME, 'pipewire', `${program}.conf.d`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${name}.conf`), text);
  }

  /** @param {Clock & {leastPeriod?: number}} clock */
  async start({ rate = 48000, period = 1024, leastPeriod = period } = {}) {
    const properties = `default.clock.rate = ${rate} default.clock.allowed-rates = [ ${rate} ]
      default.clock.quantum = ${period} default.clock.min-quantum = ${leastPeriod}`;
    this.configure('pipewire', 'clock', `context.properties = { ${properties} }`);
    const socket = join(this.env.XDG_RUNTIME_DIR, 'pipewire-0');
    rmSync(socket, { force: true });
    this.child = new Child(['pipewire'], this.env);
    await until(() => {
      assert(this.child.running, `pipewire ended:\n${this.child.log}`);
      return existsSync(socket);
    }, 'pipewire');
    return this;
  }
}
