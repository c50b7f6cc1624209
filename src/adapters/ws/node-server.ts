import { once } from 'node:events';
import {
  createServer,
  type IncomingMessage,
  type RequestListener,
  type Server,
  ServerResponse,
} from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { type WebSocket, WebSocketServer } from 'ws';
import { ArborcastError } from '../../errors.js';
import { MAX_MESSAGE_BYTES, type Origin, type Relay } from '../../index.js';
import { report } from '../../listeners.js';
import { attach, sendSignsOfLife } from './clients.js';
import { attachLink } from './links.js';
import type { Claims, Tickets } from './tickets.js';

/** No world takes a longer input, so a longer message is refused before it is read. */
const MAX_CLIENT_MESSAGE_BYTES = 65_535;
/** A socket that does not answer a goodbye is cut after this long. */
const GOODBYE_MS = 1000;
const GOING_AWAY = 1001;

interface NodeServerOptions {
  readonly id: string;
  readonly tickets: Tickets;
  readonly capToLink: boolean | undefined;
  /** Answers the requests that are not for a WebSocket. */
  readonly onRequest?: RequestListener;
}

/** The port of an origin or a relay. It attaches the clients and the other nodes that show a ticket for it. */
export class NodeServer {
  /** Connections that had no valid ticket. */
  refusals = 0;
  readonly #options: NodeServerOptions;
  readonly #http: Server;
  readonly #sockets = {
    client: new WebSocketServer({ noServer: true, maxPayload: MAX_CLIENT_MESSAGE_BYTES }),
    link: new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES }),
  };

  constructor(options: NodeServerOptions) {
    this.#options = options;
    this.#http = createServer(
      options.onRequest ?? ((_, response) => response.writeHead(426).end()),
    );
  }

  /** Returns its address. */
  async listen(host: string, port: number): Promise<string> {
    return `ws://${await listenOn(this.#http, host, port)}`;
  }

  serve(node: Origin | Relay): void {
    this.#http.on('upgrade', (request, stream, head) =>
      this.#onUpgrade(node, request, stream, head),
    );
  }

  async close(): Promise<void> {
    const closed = once(this.#http.close(), 'close');
    this.#http.closeAllConnections();
    for (const { clients } of Object.values(this.#sockets))
      for (const socket of clients) sayGoodbye(socket);
    await closed;
  }

  #onUpgrade(node: Origin | Relay, request: IncomingMessage, stream: Duplex, head: Buffer): void {
    if (request.headers.upgrade?.toLowerCase() !== 'websocket') {
      this.#answerWithoutUpgrade(request, stream as Socket);
      return;
    }
    const claims = this.#options.tickets.check(request.url ?? '', this.#options.id);
    if (claims) {
      this.#sockets[claims.role].handleUpgrade(request, stream, head, (socket) =>
        accept(node, claims, socket, this.#options.capToLink),
      );
      return;
    }
    this.refusals++;
    stream.on('error', () => {}).end('HTTP/1.1 401 Unauthorized\r\n\r\n', () => stream.destroy());
  }

  /** A client may offer HTTP/2 as an upgrade, and then expects an ordinary answer from a server that declines. */
  #answerWithoutUpgrade(request: IncomingMessage, socket: Socket): void {
    const response = new ServerResponse(request);
    response.shouldKeepAlive = false;
    response.assignSocket(socket.on('error', () => {}));
    response.on('finish', () => socket.destroySoon());
    this.#http.emit('request', request, response);
  }
}

/** Returns the host and the port, as they stand in an address. */
export async function listenOn(server: Server, host: string, port: number): Promise<string> {
  await once(server.listen(port, host), 'listening').catch((cause) => {
    throw new ArborcastError('UNREACHABLE', `Cannot listen: ${cause.message}`, { cause });
  });
  return `${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
}

function accept(
  node: Origin | Relay,
  { role, id, key }: Claims,
  socket: WebSocket,
  capToLink: boolean | undefined,
): void {
  socket.on('error', () => {});
  try {
    if (role === 'link') attachLink(node, id, socket);
    else attach(node, id, socket, { key, capToLink });
    sendSignsOfLife(socket);
  } catch (error) {
    socket.terminate();
    report(node, error, id);
  }
}

export function sayGoodbye(socket: WebSocket): void {
  socket.close(GOING_AWAY);
  setTimeout(() => socket.terminate(), GOODBYE_MS).unref();
}

/** Throws for a host that stands for all interfaces, unless the address that others should use is given. */
export function checkIsReachable(host: string, url: string | undefined, remedy: string): void {
  if (url === undefined && ['0.0.0.0', '::', ''].includes(host))
    throw new ArborcastError(
      'INVALID_OPTION',
      `Nobody can connect to "${host}". Give the public address as ${remedy}.`,
    );
}
