// OSC over UDP on loopback.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { defer, until } from './processes.js';

/** @param {string} text */
function padded(text) {
  const bytes = Buffer.from(text);
  return Buffer.concat([bytes], (bytes.length & ~3) + 4);
}

const numberTypes = {
  i: { size: 4, name: 'Int32BE' },
  f: { size: 4, name: 'FloatBE' },
  d: { size: 8, name: 'DoubleBE' },
  h: { size: 8, name: 'BigInt64BE' },
};

/**
 * @param {string} address
 * @param {string} types As for oscsend: T and F take no value.
 * @param {Array<number | bigint | string>} values
 */
export function encodeOsc(address, types = '', ...values) {
  const parts = [...types.replace(/[TF]/g, '')].map((type, i) => {
    if (type === 's') return padded(`${values[i]}`);
    const bytes = Buffer.alloc(numberTypes[type].size);
    bytes[`write${numberTypes[type].name}`](values[i]);
    return bytes;
  });
  return Buffer.concat([padded(address), padded(`,${types}`), ...parts]);
}

/** @param {Buffer} packet One message. */
export function decodeOsc(packet) {
  let at = 0;
  const text = () => {
    const end = packet.indexOf(0, at);
    const value = packet.toString('utf8', at, end);
    at = (end & ~3) + 4;
    return value;
  };
  const address = text();
  const types = text().slice(1);
  const values = [...types].map((type) => {
    if (type === 's') return text();
    if (type === 'T' || type === 'F') return type === 'T';
    const { size, name } = numberTypes[type];
    at += size;
    return packet[`read${name}`](at - size);
  });
  return { address, types, values };
}

export class OscClient {
  /** @type {Array<ReturnType<typeof decodeOsc>>} Those not yet taken by `received`. */
  messages = [];

  /**
   * @param {import('./processes.js').Scope} scope
   * @param {number} port The daemon's.
   */
  static async open(scope, port) {
    const client = new OscClient(port);
    defer(scope, () => client.socket.close());
    await once(client.socket.bind(0, '127.0.0.1'), 'listening');
    return client;
  }

  /** @param {number} port */
  constructor(port) {
    this.port = port;
    this.socket = createSocket('udp4', (packet) => this.messages.push(decodeOsc(packet)));
  }

  /** @param {Buffer} packet */
  sendPacket(packet) {
    this.socket.send(packet, this.port, '127.0.0.1');
  }

  /** @param {Parameters<typeof encodeOsc>} message */
  send(...message) {
    this.sendPacket(encodeOsc(...message));
  }

  /**
   * Takes the oldest message to that address, waiting for one if need be; gives its values.
   * @param {string} address
   */
  async received(address) {
    const take = () => {
      const index = this.messages.findIndex((message) => message.address === address);
      return index >= 0 && this.messages.splice(index, 1)[0];
    };
    return (await until(take, `OSC at ${address}`)).values;
  }
}
