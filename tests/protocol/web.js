// Plain HTTP requests and TCP connections to a daemon on loopback.
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { connect, createServer } from 'node:net';
import { defer } from '../support/processes.js';

/**
 * Resolves once the head has come; the body is left unread.
 * @param {string} url
 * @param {import('node:https').RequestOptions} [options]
 * @returns {Promise<import('node:http').IncomingMessage>}
 */
export async function request(url, options = {}) {
  const { request: send } = url.startsWith('https') ? https : http;
  const [response] = await once(send(url, { agent: false, ...options }).end(), 'response');
  return response;
}

/** @param {Parameters<typeof request>} what */
export async function get(...what) {
  const response = await request(...what);
  const parts = [];
  for await (const part of response) parts.push(part);
  const body = Buffer.concat(parts);
  return { status: response.statusCode, headers: response.headers, body, text: `${body}` };
}

/** @param {{token: string}} daemon */
export const bearer = ({ token }) => ({ headers: { authorization: `Bearer ${token}` } });

/**
 * A connection that says nothing.
 * @param {import('../support/processes.js').Scope} scope
 * @param {number} port
 */
export async function idleSocket(scope, port) {
  const socket = connect(port, '127.0.0.1').on('error', () => {});
  defer(scope, () => socket.destroy());
  await once(socket, 'connect');
  return socket.resume();
}

/** For a program that cannot pick its own. */
export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}
