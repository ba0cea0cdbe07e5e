// The real daemon, on free ports and with a state folder of its own.
//
//     const daemon = await startDaemon(t, { server: await startJackd(t), args: ['--demo'] });
//     const client = await daemon.connect();
//     await client.call('set', { mu: 0.1 });
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { OscClient } from './osc.js';
import { Child, built, defer, run, temporaryFolder } from './processes.js';
import { RpcClient } from './rpc.js';

/**
 * @typedef {object} DaemonOptions
 * @property {{env: NodeJS.ProcessEnv, prefix: string[]}} [server] From jack.js. None if left out.
 * @property {string[]} [args] Added to the command line, where later options win.
 * @property {NodeJS.ProcessEnv} [env]
 * @property {string} [stateDir]
 */

export class Daemon {
  program = built('gjbeamd');
  httpPort = 0;
  oscPort = 0;
  /** @type {Child} The latest run. */
  child;
  #listening = false;

  /**
   * A daemon that is not started yet.
   * @param {import('./processes.js').Scope} scope
   * @param {DaemonOptions} options
   */
  constructor(scope, { server, args = [], env = {}, stateDir = temporaryFolder(scope) } = {}) {
    this.scope = scope;
    this.args = args;
    this.stateDir = stateDir;
    this.prefix = server?.prefix ?? [];
    this.env = {
      XDG_CONFIG_HOME: stateDir, // not the user's own configuration
      ...(server?.env ?? { JACK_DEFAULT_SERVER: 'gjbeam-test-absent', PIPEWIRE_REMOTE: 'absent' }),
      ...env,
    };
    defer(scope, () => this.stop());
  }

  /**
   * Starts it and waits until it listens; a later start takes the same ports.
   * @param {string[]} args
   */
  async start(args = this.args) {
    const own = ['--state-dir', this.stateDir];
    own.push('--http', `127.0.0.1:${this.httpPort}`, '--osc', `127.0.0.1:${this.oscPort}`);
    this.child = new Child([...this.prefix, this.program, ...own, ...args], this.env);
    const ready = await this.child.logged(/page at (https?):\S+:(\d+)\/, OSC at \S+:(\d+)/);
    this.#listening = true;
    this.httpPort = Number(ready[2]);
    this.oscPort = Number(ready[3]);
    this.url = `${ready[1]}://127.0.0.1:${this.httpPort}`;
    return this;
  }

  /**
   * Fails unless SIGTERM gives a clean exit, which also catches a crash or a sanitizer's report.
   * @param {NodeJS.Signals} signal
   */
  async stop(signal = 'SIGTERM') {
    const child = this.child;
    if (!child) return;
    const judged = signal === 'SIGTERM' && this.#listening;
    this.#listening = false;
    const result = await child.stop(signal);
    if (judged) assert.equal(result, 0, `gjbeamd ended badly:\n${child.log}`);
  }

  /** @param {NodeJS.Signals} [signal] */
  async restart(signal) {
    await this.stop(signal);
    return this.start();
  }

  get token() {
    return readFileSync(join(this.stateDir, 'token'), 'utf8').trim();
  }

  /** @param {{auth?: boolean} & import('ws').ClientOptions} options */
  async connect({ auth = true, ...options } = {}) {
    const client = await RpcClient.open(`${this.url.replace('http', 'ws')}/ws`, options);
    const { child } = this;
    client.explain = () => `; the log ends:\n${child.log.slice(-1000)}`;
    defer(this.scope, () => client.close());
    if (auth) await client.call('auth', { token: this.token });
    return client;
  }

  osc() {
    return OscClient.open(this.scope, this.oscPort);
  }

  /** @param {string[]} args For `gjbeam`, aimed at this daemon. */
  gjbeam(...args) {
    return run(built('gjbeam'), [...args, '--state-dir', this.stateDir]);
  }
}

/**
 * @param {import('./processes.js').Scope} scope
 * @param {DaemonOptions} [options]
 */
export const startDaemon = (scope, options) => new Daemon(scope, options).start();
