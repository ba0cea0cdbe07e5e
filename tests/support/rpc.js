// A JSON-RPC client for the daemon's WebSocket.
import { once } from 'node:events';
import WebSocket from 'ws';
import { until } from './processes.js';

export class RpcClient {
  /** @type {Array<{method: string, params: any}>} Those not yet taken by `notified`. */
  notifications = [];
  /** @type {Buffer[]} */
  binaryFrames = [];
  /** What a failure's message adds when the socket closes under a call. */
  explain = () => '';
  #lastId = 0;
  #calls = new Map();

  /**
   * @param {string} url
   * @param {import('ws').ClientOptions} [options]
   */
  static async open(url, options) {
    const client = new RpcClient(new WebSocket(url, options));
    await once(client.socket, 'open');
    return client;
  }

  /** @param {WebSocket} socket */
  constructor(socket) {
    this.socket = socket;
    socket.on('message', (data, isBinary) =>
      isBinary ? this.binaryFrames.push(data) : this.#receive(JSON.parse(data)),
    );
    socket.on('error', () => {}); // a close follows
    /** @type {Promise<number>} The close code. */
    this.closed = new Promise((done) => socket.on('close', done));
  }

  #receive(message) {
    if (this.#calls.has(message.id)) this.#calls.get(message.id)(message);
    else this.notifications.push(message);
  }

  /**
   * Resolves to the result. A refusal rejects with an Error that has its `code` and `data`.
   * @param {string} method
   * @param {unknown} [params]
   */
  call(method, params) {
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      const settle = ({ result, error }) => {
        this.#calls.delete(id);
        this.socket.off('close', onClose);
        if (error) reject(Object.assign(new Error(error.message), error));
        else resolve(result);
      };
      const onClose = () =>
        settle({ error: { message: `closed during ${method}${this.explain()}` } });
      this.#calls.set(id, settle);
      this.socket.setMaxListeners(0).on('close', onClose);
      this.socket.send(JSON.stringify({ jsonrpc: '2.0', id, method, params }), (failure) => {
        if (failure) onClose();
      });
    });
  }

  /**
   * Takes the oldest notification that fits, waiting for one if need be; gives its parameters.
   * @param {string} method
   * @param {(params: any) => unknown} [fits]
   */
  async notified(method, fits = () => true) {
    const take = () => {
      const index = this.notifications.findIndex((n) => n.method === method && fits(n.params));
      return index >= 0 && this.notifications.splice(index, 1)[0];
    };
    return (await until(take, `a notification "${method}" that fits ${fits}`)).params;
  }

  /**
   * Asks for the status until it fits.
   * @param {(status: any) => unknown} fits
   */
  statusWhen(fits) {
    let status;
    return until(
      async () => fits((status = await this.call('status'))) && status,
      () => `${fits} in ${JSON.stringify(status)}`,
    );
  }

  close() {
    this.socket.terminate();
    return this.closed;
  }
}
