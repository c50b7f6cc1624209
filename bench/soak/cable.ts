import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/** A TCP proxy on loopback that can be cut, or go silent without telling either end. */
export class Cable {
  url = '';
  readonly #sockets = new Set<Socket>();
  readonly #server = createServer({ noDelay: true }, (socket) => this.#accept(socket));
  readonly #target: () => string;
  #state: 'whole' | 'cut' | 'silent' = 'whole';

  constructor(target: () => string) {
    this.#target = target;
  }

  async lay(): Promise<this> {
    await once(this.#server.listen(0, '127.0.0.1').unref(), 'listening');
    this.url = `ws://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    return this;
  }

  set(state: 'whole' | 'cut' | 'silent'): void {
    this.#state = state;
    for (const socket of this.#sockets)
      socket[({ whole: 'resume', cut: 'destroy', silent: 'pause' } as const)[state]]();
  }

  #accept(near: Socket): void {
    const far = connect({
      port: Number(new URL(this.#target()).port),
      host: '127.0.0.1',
      noDelay: true,
    });
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      this.#sockets.add(from);
      from.on('data', (bytes) => to.write(bytes)).on('error', () => {});
      from.on('close', () => {
        this.#sockets.delete(from);
        to.destroy();
      });
    }
    this.set(this.#state);
  }
}
