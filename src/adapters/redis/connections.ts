import type { Cluster, Redis, RedisOptions } from 'ioredis';
import { listeningMs, startClock } from '../clock.js';

export type RedisClient = Redis | Cluster;

const PROBE_MS = 250;
/** A server that has said nothing for this long, while this process could listen, is taken for dead. */
const SILENCE_MS = 3000;

export function keyPrefixOf(client: RedisClient): string {
  const options = client.options as { keyPrefix?: string; redisOptions?: { keyPrefix?: string } };
  return options.keyPrefix || options.redisOptions?.keyPrefix || '';
}

/** A client with a server's settings, which is not yet connected and neither queues, repeats nor redials anything. */
export function duplicate(server: Redis, options: RedisOptions = {}): Redis {
  return server.duplicate({
    lazyConnect: true,
    enableOfflineQueue: false,
    keyPrefix: '',
    retryStrategy: () => null,
    sentinelRetryStrategy: () => null,
    ...options,
  });
}

/** Rejects with the cause, where the client would say only that the connection is closed. */
export async function connect(connection: Redis): Promise<void> {
  let cause: unknown;
  connection.on('error', (error) => {
    cause ??= error;
  });
  await connection.connect().catch((error) => Promise.reject(cause ?? error));
}

export function disconnect(connection: Redis): void {
  if (connection.status !== 'end') connection.disconnect();
}

/** The address of the primary that a server follows; undefined if it follows none, or the user may not ask. */
export async function primaryOf(connection: Redis): Promise<RedisOptions | undefined> {
  const info = await connection.info('replication').catch(() => '');
  const [, host, port] = /^master_host:(.+)\r\nmaster_port:(\d+)/m.exec(info) ?? [];
  return host === undefined ? undefined : { host, port: Number(port) };
}

/** One connection to publish and one to listen. They end together, also when their server falls silent or becomes a replica. */
export class Connections {
  readonly commands: Redis;
  readonly listener: Redis;
  #onEnd: ((connections: Connections, cause: string) => void) | undefined;
  readonly #stopClock = startClock();
  readonly #timer = setInterval(() => this.#probe(), PROBE_MS).unref();
  /** By connection: since when its probe has gone unanswered, and how much it had read by then. */
  readonly #awaited = new Map<Redis, { sinceMs: number; bytesRead: number }>();

  private constructor(server: Redis) {
    this.commands = duplicate(server).on('end', () => this.end());
    this.listener = duplicate(server).on('end', () => this.end());
  }

  static async open(
    server: Redis,
    onEnd: (connections: Connections, cause: string) => void,
  ): Promise<Connections> {
    const connections = new Connections(server);
    try {
      await Promise.all([connect(connections.commands), connect(connections.listener)]);
    } catch (error) {
      connections.end();
      throw error;
    }
    connections.#onEnd = onEnd;
    return connections;
  }

  end(cause = 'The connection to Redis was lost.'): void {
    const onEnd = this.#onEnd;
    this.#onEnd = undefined;
    clearInterval(this.#timer);
    this.#stopClock();
    for (const connection of [this.commands, this.listener]) disconnect(connection);
    onEnd?.(this, cause);
  }

  /** The client's own timeout would also count a pause of this process. */
  #probe(): void {
    this.#ask(this.listener, () => this.listener.ping());
    this.#ask(this.commands, async () => {
      // A demoted primary keeps its clients, and what they publish no longer reaches the new one's.
      if (await primaryOf(this.commands)) this.end('This Redis has become a replica.');
    });
  }

  #ask(connection: Redis, question: () => Promise<unknown>): void {
    const awaited = this.#awaited.get(connection);
    const bytesRead = connection.stream?.bytesRead;
    if (awaited && awaited.bytesRead === bytesRead) {
      if (listeningMs() - awaited.sinceMs > SILENCE_MS) this.end('Redis has gone silent.');
      return;
    }
    this.#awaited.set(connection, { sinceMs: listeningMs(), bytesRead });
    if (connection.status === 'ready') question().catch(() => {});
  }
}
