// Child processes and folders that end with their test, and waiting for conditions.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** @typedef {{after: (cleanUp: () => unknown) => void}} Scope A test's context, or `{after}`. */

export { sleep };

/** @param {string} name A program's path inside the build folder. */
export const built = (name) => resolve(process.env.GJBEAM_BUILD ?? 'build', name);

/** @type {WeakMap<Scope, Array<() => unknown>>} */
const cleanUps = new WeakMap();

/**
 * Runs `cleanUp` when the scope ends, the last one added first.
 * @param {Scope} scope
 * @param {() => unknown} cleanUp
 */
export function defer(scope, cleanUp) {
  if (!cleanUps.has(scope)) {
    cleanUps.set(scope, []);
    scope.after(async () => {
      const failures = [];
      for (const step of cleanUps.get(scope).reverse())
        await Promise.resolve()
          .then(step)
          .catch((failure) => failures.push(failure));
      if (failures.length > 0) throw failures[0];
    });
  }
  cleanUps.get(scope).push(cleanUp);
}

/** @param {Scope} scope */
export function temporaryFolder(scope) {
  const folder = mkdtempSync(join(tmpdir(), 'gjbeam-test-'));
  defer(scope, () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/**
 * Resolves to the first truthy result of `condition`.
 * @template T
 * @param {() => T | Promise<T>} condition
 * @param {string | (() => string)} what For the message when time runs out.
 */
export async function until(condition, what, timeoutMs = 60_000) {
  const deadline = Date.now() + timeoutMs;
  for (let pauseMs = 5; ; pauseMs = Math.min(2 * pauseMs, 50)) {
    const result = await condition();
    if (result) return result;
    if (Date.now() > deadline)
      throw new Error(`timed out waiting for ${typeof what === 'string' ? what : what()}`);
    await sleep(pauseMs);
  }
}

/**
 * Runs a program to its end. A failing exit code is a result, not an error.
 * @param {string} program
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env] Added to ours.
 * @returns {Promise<{code: number | string, stdout: string, stderr: string}>}
 */
export function run(program, args, env = {}) {
  const options = { env: { ...process.env, ...env }, timeout: 120_000, killSignal: 'SIGKILL' };
  return new Promise((done) => {
    execFile(program, args, options, (error, stdout, stderr) =>
      done({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
}

/** A program that runs beside the test. */
export class Child {
  /** All that it has written, to both streams. */
  log = '';

  /**
   * @param {string[]} command
   * @param {NodeJS.ProcessEnv} [env] Added to ours.
   */
  constructor(command, env = {}) {
    // The parent-death signal ends the child even if the test is killed.
    this.process = spawn('setpriv', ['--pdeathsig', 'TERM', ...command], {
      env: { ...process.env, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    this.pid = this.process.pid;
    for (const stream of [this.process.stdout, this.process.stderr])
      stream.setEncoding('utf8').on('data', (text) => (this.log += text));
    /** @type {Promise<number | string>} The exit code, or the signal's name. */
    this.exited = once(this.process, 'close').then(([code, signal]) => code ?? signal);
  }

  get running() {
    return this.process.exitCode === null && this.process.signalCode === null;
  }

  /** @param {RegExp} pattern */
  logged(pattern) {
    return until(
      async () => {
        if (!this.running) await this.exited;
        const match = pattern.exec(this.log);
        if (!match && !this.running) throw new Error(`ended without ${pattern}:\n${this.log}`);
        return match;
      },
      () => `${pattern} in:\n${this.log}`,
    );
  }

  /** @param {NodeJS.Signals} signal */
  async stop(signal = 'SIGTERM') {
    this.process.kill(signal);
    const lastResort = setTimeout(() => this.process.kill('SIGKILL'), 20_000);
    const result = await this.exited;
    clearTimeout(lastResort);
    return result;
  }
}
