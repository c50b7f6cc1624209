// Routers and their manager on virtual time, as a game would wire them. The benchmark and the tests both play on it.
import type { Change, GroupManager, Router, RouterLink } from 'arborcast';
import { Heap } from 'mnemonist';

export const TICK_MS = 50;

export interface Wiring {
  /** Makes a node's router, when it starts or restarts. */
  readonly routerOf: (id: string) => Router;
  /** One way. A link takes one round trip to open. */
  readonly delayOf: (from: string, to: string) => number;
  /** When routes reach a node, after they were made. Each delay is one copy. */
  readonly routeDelaysOf: (id: string) => readonly number[];
  /** How long it takes to notice that the far end of a link has died, or that the link is cut. */
  readonly noticeMs: number;
  readonly onRecord?: (from: string, to: string, record: Uint8Array) => void;
}

interface Connection {
  readonly ends: readonly [string, string];
  readonly links: RouterLink[];
  /** Whether records still pass. */
  isOpen: boolean;
}

export class Overlay {
  now = 0;
  groups: GroupManager;
  readonly routers = new Map<string, Router>();
  /** Pairs, sorted and joined by a space, between which no link can be opened. */
  readonly blocked = new Set<string>();
  readonly #wiring: Wiring;
  readonly #connections = new Map<string, Connection>();
  readonly #events = new Heap<{ at: number; order: number; run: () => void }>(
    (a, b) => a.at - b.at || a.order - b.order,
  );
  #order = 0;

  constructor(groups: GroupManager, wiring: Wiring) {
    this.groups = groups;
    this.#wiring = wiring;
  }

  get linkCount(): number {
    return this.#connections.size;
  }

  after(ms: number, run: () => void): void {
    this.#events.push({ at: this.now + ms, order: this.#order++, run });
  }

  /** Runs now and then every so often, for as long as it does not return false. */
  every(ms: number, run: () => unknown): void {
    if (run() !== false) this.after(ms, () => this.every(ms, run));
  }

  run(ms: number): void {
    const end = this.now + ms;
    for (let next = this.#events.peek(); next && next.at <= end; next = this.#events.peek()) {
      this.#events.pop();
      this.now = next.at;
      next.run();
    }
    this.now = end;
  }

  /** Starts a node's router, which has no routes yet. Each ticks at a phase of its own. */
  start(id: string): Router {
    const router = this.#wiring.routerOf(id);
    const isAlive = (): boolean => this.routers.get(id) === router;
    this.routers.set(id, router);
    router.on('dial', (peer) => this.#dial(router, peer));
    router.on('hangUp', (peer) => this.#close(pairOf(id, peer), this.#wiring.delayOf(id, peer)));
    router.tick(this.now);
    this.after((7 * this.#order) % TICK_MS, () =>
      this.every(TICK_MS, () => isAlive() && router.tick(this.now)),
    );
    return router;
  }

  kill(id: string): void {
    this.routers.delete(id);
    for (const { ends } of [...this.#connections.values()])
      if (ends.includes(id)) this.cut(...ends);
  }

  /** Loses what is on its way between two nodes, and has both notice it later. */
  cut(a: string, b: string): void {
    const connection = this.#connections.get(pairOf(a, b));
    if (connection) connection.isOpen = false;
    this.#close(pairOf(a, b), this.#wiring.noticeMs);
  }

  /** Sends the routes that some changes call for. */
  tell(changes: Change | readonly Change[]): void {
    for (const [id, routes] of this.groups.routes(changes)) this.#deliver(id, routes);
  }

  tellAll(id: string): void {
    this.#deliver(id, this.groups.routesOf(id));
  }

  #deliver(id: string, routes: unknown): void {
    const [router, text] = [this.routers.get(id), JSON.stringify(routes)];
    for (const ms of this.#wiring.routeDelaysOf(id))
      this.after(ms, () => this.routers.get(id) === router && router?.apply(JSON.parse(text)));
  }

  #dial(router: Router, peer: string): void {
    const { delayOf, onRecord } = this.#wiring;
    const ends = [router.id, peer] as const;
    const pair = pairOf(...ends);
    this.after(delayOf(...ends) + delayOf(peer, router.id), () => {
      const routers = [router, this.routers.get(peer)];
      const isPossible = this.routers.get(router.id) === router && !this.blocked.has(pair);
      if (!isPossible || !routers[1] || this.#connections.has(pair)) return;
      const connection: Connection = { ends, links: [], isOpen: true };
      this.#connections.set(pair, connection);
      for (const [i, from] of ends.entries()) {
        const to = ends[1 - i];
        const ms = delayOf(from, to);
        const send = (record: Uint8Array): void => {
          onRecord?.(from, to, record);
          this.after(ms, () => connection.isOpen && connection.links[1 - i].receive(record));
        };
        connection.links[i] = (routers[i] as Router).link(to, { send });
      }
    });
  }

  #close(pair: string, ms: number): void {
    const connection = this.#connections.get(pair);
    if (!connection) return;
    this.#connections.delete(pair);
    this.after(ms, () => {
      connection.isOpen = false;
      for (const link of connection.links) link.close();
    });
  }
}

export function pairOf(a: string, b: string): string {
  return a < b ? `${a} ${b}` : `${b} ${a}`;
}
