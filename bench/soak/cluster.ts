import type { ChildProcess } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Network, Origin, type World } from 'arborcast';
import { type Attachment, attachOrigin } from 'arborcast/redis';
import { listen, type OriginServer } from 'arborcast/ws';
import { Redis } from 'ioredis';
import { spawnRelay } from '../../examples/relays/spawn.js';
import { RedisServer } from '../redis-server.js';
import { Cable } from './cable.js';

export const RELAYS = ['near', 'far', 'redis-1', 'redis-2'];

/** Prices that make `far` cheapest to feed through `near`. */
const NETWORK = Network.fromLinks([
  { source: 'origin', target: 'near', delay: 40 },
  { source: 'near', target: 'far', delay: 40 },
  { source: 'origin', target: 'far', delay: 75 },
]);

export async function until(isDone: () => boolean, timeoutMs = 20_000): Promise<boolean> {
  const deadline = performance.now() + timeoutMs;
  while (!isDone() && performance.now() < deadline) await sleep(10);
  return isDone();
}

/**
 * An origin in this process, and four `arborcast relay` processes: two in a chain over WebSocket, and two on a Redis server.
 * No client is capped: bots that are short of CPU would pass for slow links, and a capped view cannot be checked tick for tick.
 */
export class Cluster {
  readonly redis = new RedisServer();
  /** Follows `redis` until it takes over. */
  readonly #standby = new RedisServer();
  readonly #folder = mkdtempSync(join(tmpdir(), 'arborcast-'));
  /** From `far` to the origin, and to `near`. */
  readonly uplink = new Cable(() => this.#url);
  readonly crosslink = new Cable(() => this.#relays.get('near')?.url as string);
  /** Undefined while it is stopped. */
  #running: { origin: Origin; server: OriginServer; attachment: Attachment } | undefined;
  #url = '';
  readonly #secret = randomBytes(32).toString('hex');
  readonly #relays = new Map<string, { child: ChildProcess; url: string }>();

  async start(world: World): Promise<this> {
    await Promise.all([this.startRedis(), this.uplink.lay(), this.crosslink.lay()]);
    await this.startOrigin(world);
    for (const id of RELAYS) await this.startRelay(id);
    return this;
  }

  /** A replica writes what it is sent to a file, and this one may become one. */
  startRedis(): Promise<unknown> {
    return this.redis.start('--dir', this.#folder);
  }

  /** It keeps its port through restarts. */
  async startOrigin(world: World): Promise<void> {
    // On loopback every detour doubles the delay, which the default stretch would rule out.
    const origin = new Origin(world, { network: NETWORK, maxStretch: 1000 });
    origin.on('error', (error, id) => console.error(`origin: ${id}: ${error}`));
    const port = this.#url ? Number(new URL(this.#url).port) : 0;
    const server = await listen(origin, { secret: this.#secret, port, capToLink: false });
    const attachment = await attachOrigin(origin, new Redis(this.redis.url, { lazyConnect: true }));
    this.#url = server.url;
    this.#running = { origin, server, attachment };
  }

  async stopOrigin(): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    await Promise.all([running?.server.close(), running?.attachment.close()]);
  }

  async startRelay(id: string): Promise<void> {
    const args = {
      near: ['--origin', this.#url],
      far: ['--origin', this.uplink.url, `--peer=near=${this.crosslink.url}`],
    }[id] ?? ['--origin', this.redis.url];
    this.#relays.set(id, await spawnRelay(id, [...args, '--cap-to-link=false'], this.#secret));
    const isReady = (relay: { id: string; isUp: boolean; isDraining: boolean }): boolean =>
      relay.id === id && relay.isUp && !relay.isDraining;
    await until(() => this.#running?.origin.stats().relays.some(isReady) === true);
  }

  async stopRelay(id: string): Promise<void> {
    const child = this.#relays.get(id)?.child;
    if (child?.kill()) await once(child, 'exit');
  }

  /** Starts a replica of Redis, and waits until it is in step. Resolves to the call that swaps their roles. */
  async prepareFailover(): Promise<() => Promise<void>> {
    const primary = new Redis(this.redis.url);
    await primary.config('SET', 'repl-diskless-sync-delay', 0);
    await this.#standby.start(
      '--dir',
      this.#folder,
      '--replicaof',
      '127.0.0.1',
      String(this.redis.port),
    );
    while (!(await primary.info('replication')).includes('state=online')) await sleep(50);
    return async () => {
      await primary.failover();
      while (!(await primary.info('replication')).includes('role:slave')) await sleep(10);
      primary.disconnect();
    };
  }

  drain(id: string): void {
    this.#running?.origin.drain(id);
  }

  signal(id: string, signal: NodeJS.Signals): void {
    this.#relays.get(id)?.child.kill(signal);
  }

  /** What a game's login does. Each player is near one relay. */
  ticket(player: string, onAdded: () => void): string {
    if (!this.#running) throw new Error('The origin is down.');
    const { origin, server } = this.#running;
    if (!origin.world.viewer(player)) {
      const pings = Object.fromEntries(
        RELAYS.map((id, i) => [id, Number(player) % 4 === i ? 0 : 200]),
      );
      origin.addViewer(player, { follow: player, pings });
      onAdded();
    }
    return server.ticket(player);
  }

  /** Whether the players have spread over all relays, as they do by themselves. */
  isBalanced(players: readonly string[]): boolean {
    return players.every((id) => this.#running?.origin.homeOf(id) === RELAYS[Number(id) % 4]);
  }

  async stop(): Promise<void> {
    await Promise.all(RELAYS.map((id) => this.stopRelay(id)));
    await this.stopOrigin();
    await Promise.all([this.redis.stop(), this.#standby.stop()]);
    rmSync(this.#folder, { recursive: true });
  }
}
