// Debian's Firefox and WebKitGTK, which Playwright cannot drive, behind one small interface. Both take
// WebDriver's commands: Firefox over its Marionette socket, and WebKit over HTTP.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { freePort } from '../protocol/web.js';
import { Child, defer, temporaryFolder, until } from '../support/processes.js';

/**
 * @typedef {import('../support/processes.js').Scope} Scope
 * @typedef {(command: keyof typeof PATHS, parameters: object) => Promise<any>} Send
 */

const PATHS = {
  Navigate: 'url',
  Refresh: 'refresh',
  ExecuteScript: 'execute/sync',
  PerformActions: 'actions',
  SetWindowRect: 'window/rect',
  TakeScreenshot: 'screenshot',
};

/** @type {(scope: Scope, command: (home: string) => string[], env: object) => Child} */
function startInOwnHome(scope, command, env) {
  const home = temporaryFolder(scope);
  const child = new Child(command(home), { ...env, HOME: home, XDG_RUNTIME_DIR: home });
  // A browser's helpers keep its pipes open after it has gone.
  child.process.on('exit', () => child.process.stdio.forEach((pipe) => pipe?.destroy()));
  defer(scope, () => child.stop());
  return child;
}

/** @type {(scope: Scope, env: object) => Promise<Send>} */
export async function startFirefox(scope, env) {
  const port = await freePort();
  const command = (home) => {
    writeFileSync(join(home, 'user.js'), `user_pref("marionette.port", ${port});\n`);
    return ['firefox-esr', '--marionette', '--no-remote', '--profile', home];
  };
  await startInOwnHome(scope, command, env).logged(/Listening on port/);
  const socket = connect(port, '127.0.0.1').setEncoding('latin1');
  defer(scope, () => socket.destroy());
  let unread = '';
  socket.on('data', (text) => (unread += text));

  // Each message is LENGTH:JSON.
  async function receive() {
    const start = () => unread.indexOf(':') + 1;
    while (!start() || unread.length < start() + parseInt(unread)) await once(socket, 'data');
    const text = unread.slice(start(), start() + parseInt(unread));
    unread = unread.slice(start() + text.length);
    return JSON.parse(Buffer.from(text, 'latin1').toString());
  }
  async function send(name, parameters) {
    const text = JSON.stringify([0, 1, `WebDriver:${name}`, parameters]);
    socket.write(`${Buffer.byteLength(text)}:${text}`);
    const [, , error, result] = await receive();
    if (error) throw new Error(`${name}: ${error.message}`);
    return result?.value;
  }
  await receive(); // its greeting
  await send('NewSession', {});
  return send;
}

/** @type {typeof startFirefox} */
export async function startWebKit(scope, env) {
  const port = await freePort();
  startInOwnHome(scope, () => ['WebKitWebDriver', `--port=${port}`], env);
  async function request(method, path, body) {
    const url = `http://127.0.0.1:${port}/${path}`;
    const { value } = await (await fetch(url, { method, body: JSON.stringify(body) })).json();
    if (value?.error) throw new Error(`${path}: ${value.error} ${value.message}`);
    return value;
  }
  await until(() => request('GET', 'status').catch(() => false), 'WebKitWebDriver');
  const { sessionId } = await request('POST', 'session', { capabilities: {} });
  defer(scope, () => request('DELETE', `session/${sessionId}`));
  return (name, parameters) =>
    name === 'TakeScreenshot'
      ? request('GET', `session/${sessionId}/${PATHS[name]}`)
      : request('POST', `session/${sessionId}/${PATHS[name]}`, parameters);
}

/** A page, worked with a real pointer and real keys. Things in it are named by CSS selectors. */
export class Tab {
  /** @param {Send} send */
  constructor(send) {
    this.send = send;
  }

  /** @type {(code: Function, ...args: unknown[]) => Promise<any>} */
  evaluate(code, ...args) {
    return this.send('ExecuteScript', { script: `return (${code})(...arguments)`, args });
  }

  /** @type {(selector: string, pattern: RegExp) => Promise<unknown>} while it is in sight */
  shows(selector, pattern) {
    let text;
    const read = (selector) => {
      const node = document.querySelector(selector);
      return node?.getClientRects().length ? node.value || node.innerText : null;
    };
    return until(
      async () => (text = await this.evaluate(read, selector)) !== null && pattern.test(text),
      () => `${pattern} in ${selector}: "${text}"`,
    );
  }

  /** @param {object[]} actions */
  point(...actions) {
    return this.send('PerformActions', { actions: [{ type: 'pointer', id: 'mouse', actions }] });
  }

  /** @type {(selector: string, dx?: number, dy?: number) => Promise<void>} presses, then drags */
  async press(selector, dx = 0, dy = 0) {
    const middle = (selector) => {
      const node = document.querySelector(selector);
      if (!node?.getClientRects().length) return null;
      node.scrollIntoView({ block: 'nearest' });
      const { x, y, width, height } = node.getBoundingClientRect();
      return [x + width / 2, y + height / 2].map(Math.round);
    };
    const [x, y] = await until(() => this.evaluate(middle, selector), selector);
    const moveBy = (share) => ({ type: 'pointerMove', x: x + share * dx, y: y + share * dy });
    const drag = dx || dy ? [moveBy(0.5), moveBy(1)] : [];
    await this.point(moveBy(0), { type: 'pointerDown', button: 0 }, ...drag);
  }

  release() {
    return this.point({ type: 'pointerUp', button: 0 });
  }

  /** @type {Tab['press']} */
  async click(...where) {
    await this.press(...where);
    await this.release();
  }

  /** @param {string} text in which \n is Enter */
  type(text) {
    const actions = [...text.replace('\n', '\ue006')].flatMap((value) =>
      ['keyDown', 'keyUp'].map((type) => ({ type, value })),
    );
    return this.send('PerformActions', { actions: [{ type: 'key', id: 'keys', actions }] });
  }
}
