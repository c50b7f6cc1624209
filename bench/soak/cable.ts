import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

type State = 'whole' | 'cut' | 'silent' | 'slow';

/** Each way. */
const SLOW_MS = 700;

/** A TCP proxy on loopback that can be cut, turn slow, or go silent without telling either end. */
export class Cable {
  url = '';
  /** Carried in both directions. */
  bytes = 0;
  readonly #sockets = new Set<Socket>();
  readonly #server = createServer({ noDelay: true }, (socket) => this.#accept(socket));
  readonly #target: () => string;
  #state: State = 'whole';

  constructor(target: () => string) {
    this.#target = target;
  }

  async lay(): Promise<this> {
    await once(this.#server.listen(0, '127.0.0.1').unref(), 'listening');
    this.url = `ws://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    return this;
  }

  set(state: State): void {
    this.#state = state;
    for (const socket of this.#sockets)
      socket[
        ({ whole: 'resume', slow: 'resume', cut: 'destroy', silent: 'pause' } as const)[state]
      ]();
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
      let written = Promise.resolve();
      from.on('error', () => {});
      from.on('data', (bytes) => {
        this.bytes += bytes.length;
        const arrived = this.#state === 'slow' ? sleep(SLOW_MS) : undefined;
        written = Promise.all([written, arrived]).then(() => void to.write(bytes));
      });
      from.on('close', () => {
        this.#sockets.delete(from);
        to.destroy();
      });
    }
    this.set(this.#state);
  }
}
