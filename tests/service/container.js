// A throwaway container with systemd as PID 1; container.sh says what is in it.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Child, defer, run, temporaryFolder, until } from '../support/processes.js';

const script = fileURLToPath(new URL('container.sh', import.meta.url));

export class Container {
  /** @type {string} The process id of its systemd. */
  #init;

  /**
   * Boots one, or skips the test and gives undefined where that cannot be done.
   * @param {import('node:test').TestContext} t
   */
  static async boot(t) {
    const container = new Container();
    const folder = temporaryFolder(t);
    /** A folder that the container sees as /share. */
    container.share = join(folder, 'share');
    mkdirSync(container.share);

    const child = new Child(['unshare', '--mount', script, folder]);
    defer(t, () => child.stop());
    await until(async () => !child.running || (await container.#booted(folder)), 'systemd');
    if (child.running) return container;
    await child.exited;
    t.skip(`no container can be made here: ${child.log.trim().split('\n').at(-1)}`);
    return undefined;
  }

  /** @param {string} folder */
  async #booted(folder) {
    try {
      const nspawn = readFileSync(join(folder, 'nspawn.pid'), 'utf8').trim();
      this.#init = readFileSync(`/proc/${nspawn}/task/${nspawn}/children`, 'utf8').trim();
      // Until then, the process still has this machine's root and would answer for it.
      if (readFileSync(`/proc/${this.#init}/comm`, 'utf8') !== 'systemd\n') return false;
    } catch {
      return false;
    }
    return /running|degraded/.test((await this.try('systemctl is-system-running')).stdout);
  }

  /**
   * Runs shell commands inside, as root or in a user's session, up to the first that fails.
   * @param {string} commands
   * @param {number} uid
   */
  try(commands, uid = 0) {
    const session = uid ? ['HOME=/home/user', `XDG_RUNTIME_DIR=/run/user/${uid}`] : ['HOME=/root'];
    return run('nsenter', [
      ...['--target', this.#init, '--all', '--setuid', `${uid}`, '--setgid', `${uid}`],
      ...['env', '-i', 'PATH=/usr/local/bin:/usr/sbin:/usr/bin', ...session],
      ...['sh', '-ec', commands],
    ]);
  }

  /**
   * Likewise, but they must succeed. Gives their output.
   * @param {string} commands
   * @param {number} [uid]
   */
  async sh(commands, uid) {
    const { code, stdout, stderr } = await this.try(commands, uid);
    if (code !== 0) assert.fail(`${commands}\n${stdout}${stderr}${await this.#journal()}`);
    return stdout.trim();
  }

  /**
   * Repeats the commands until they succeed and their output fits.
   * @param {string} commands
   * @param {(output: string) => unknown} fits
   * @param {number} [uid]
   */
  async until(commands, fits = () => true, uid) {
    let last;
    const done = async () => (last = await this.try(commands, uid)).code === 0 && fits(last.stdout);
    await until(done, `${fits} from ${commands}`).catch(async ({ message }) =>
      assert.fail(`${message}\n${last.stdout}${last.stderr}${await this.#journal()}`),
    );
  }

  /**
   * Makes one call to the daemon that listens inside, and gives its result.
   * @param {string} token
   * @param {string} method
   * @param {object} params
   */
  async call(token, method, params) {
    const script = `import { RpcClient } from '${new URL('../support/rpc.js', import.meta.url)}';
      const client = await RpcClient.open('ws://127.0.0.1:8740/ws');
      await client.call('auth', { token: '${token}' });
      console.log(JSON.stringify(await client.call('${method}', ${JSON.stringify(params)})));
      client.close();`;
    const node = [process.execPath, '--input-type=module', '--eval', script];
    const { code, stdout, stderr } = await run('nsenter', ['-t', this.#init, '--net', ...node]);
    assert.equal(code, 0, stderr);
    return JSON.parse(stdout);
  }

  /**
   * Gives it an address on a network with no one else on it.
   * @param {string} address
   */
  async addNetwork(address) {
    await this.sh(`
      ip link add lan type veth peer name phone
      ip address add ${address}/24 dev lan
      ip link set lan up; ip link set phone up`);
  }

  async #journal() {
    return (await this.try('journalctl --lines 40')).stdout;
  }
}
