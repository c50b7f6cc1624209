// Who may connect. The library authenticates nobody: here, each connection shows a ticket signed with a shared secret.
import { createHmac, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { MAX_MESSAGE_BYTES } from 'arborcast';
import { WebSocket, WebSocketServer } from 'ws';

const TICKET_MS = 30_000;
const REDIAL_MS = 200;

export class Door {
  #secret;
  #http = createServer((_, response) => response.writeHead(426).end());
  #servers = {
    link: new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES }),
    player: new WebSocketServer({ noServer: true, maxPayload: 1024 }),
  };
  #dialled = new Set();
  #isClosed = false;

  constructor(id, secret) {
    if (!(secret?.length >= 16)) throw new Error('The secret must have at least 16 characters.');
    this.id = id;
    this.#secret = secret;
  }

  /** The address at which `id` may soon enter the node `to`, in a role. */
  invite(to, url, role, id) {
    const claims = JSON.stringify({ to, role, id, until: Date.now() + TICKET_MS });
    return `${url}/?${new URLSearchParams({ claims, signature: this.#sign(claims) })}`;
  }

  /** `handlers` has a function of the id and the socket for each role. Returns the address. */
  async listen(host, port, handlers) {
    this.#http.on('upgrade', (request, stream, head) => {
      const { role, id } = this.#check(request.url) ?? {};
      if (!handlers[role]) {
        stream
          .on('error', () => {})
          .end('HTTP/1.1 401 Unauthorized\r\n\r\n', () => stream.destroy());
        return;
      }
      const server = role === 'link' ? this.#servers.link : this.#servers.player;
      server.handleUpgrade(request, stream, head, (socket) => {
        socket.on('error', () => {});
        try {
          handlers[role](id, socket);
        } catch (error) {
          console.error(error.message);
          socket.close(1008);
        }
      });
    });
    await once(this.#http.listen(port, host), 'listening');
    return `ws://${host.includes(':') ? `[${host}]` : host}:${this.#http.address().port}`;
  }

  /** Keeps a link to another node open. */
  dial(to, url, onOpen, isRetry = false) {
    if (this.#isClosed) return;
    const address = this.invite(to, url, 'link', this.id);
    const socket = new WebSocket(address, {
      maxPayload: MAX_MESSAGE_BYTES,
      handshakeTimeout: 1500,
    });
    this.#dialled.add(socket);
    let hasFailed = false;
    socket.on('open', () => onOpen(socket));
    socket.on('error', ({ message }) => {
      if (!isRetry && !this.#isClosed)
        console.error(`${this.id} cannot reach ${to}, and keeps trying: ${message}`);
      hasFailed = true;
    });
    socket.on('close', () => {
      this.#dialled.delete(socket);
      setTimeout(() => this.dial(to, url, onOpen, hasFailed), REDIAL_MS).unref();
    });
  }

  /** Says goodbye on every socket, and cuts those that do not answer within a second. */
  close() {
    this.#isClosed = true;
    this.#http.close();
    this.#http.closeAllConnections();
    for (const socket of [
      ...this.#servers.link.clients,
      ...this.#servers.player.clients,
      ...this.#dialled,
    ]) {
      socket.close(1001);
      setTimeout(() => socket.terminate(), 1000).unref();
    }
  }

  #sign(claims) {
    return createHmac('sha256', this.#secret).update(claims).digest('hex');
  }

  #check(path) {
    const query = new URLSearchParams(path.slice(path.indexOf('?')));
    const claims = query.get('claims') ?? '';
    const [shown, right] = [query.get('signature') ?? '', this.#sign(claims)].map((text) =>
      Buffer.from(text),
    );
    if (shown.length !== right.length || !timingSafeEqual(shown, right)) return undefined;
    const ticket = JSON.parse(claims);
    return ticket.to === this.id && Date.now() < ticket.until ? ticket : undefined;
  }
}
