import type { Redis } from 'ioredis';
import { ArborcastError } from '../../errors.js';
import { encodeName } from '../../ids.js';
import type { Broker, BrokerLink } from '../../index.js';
import { checkOptions, checkValue, rule, TEXT } from '../../options.js';
import { listeningMs, startClock } from '../clock.js';
import { Connections, keyPrefixOf, type RedisClient } from './connections.js';
import { explain, replyCode } from './errors.js';
import { PrimaryFinder } from './primary.js';

export interface RedisOptions {
  /** Begins every key and channel, after the client's `keyPrefix`, so that several worlds can share a server. Default: `arborcast`. */
  readonly name?: string | undefined;
}

export interface Attachment {
  /** Closes the connections that were opened for it. The client that was passed in is left as it is. */
  close(): Promise<void>;
}

const CLIENT = rule(
  'a Redis or a Cluster of ioredis',
  (value) => typeof (value as Redis)?.duplicate === 'function',
);
/** A cluster would copy an ordinary message to all its nodes. A sharded one stays on the node that has its channel. */
const COMMANDS = {
  ordinary: {
    publish: 'publish',
    subscribe: 'subscribe',
    unsubscribe: 'unsubscribe',
    event: 'messageBuffer',
  },
  sharded: {
    publish: 'spublish',
    subscribe: 'ssubscribe',
    unsubscribe: 'sunsubscribe',
    event: 'smessageBuffer',
  },
} as const;
/** The client's own default backs off to seconds, for which the players would wait. */
const RETRY_MS = 100;
const BEAT_MS = 250;
/** A refusal of one kind is reported at most this often. */
const REFUSAL_QUIET_MS = 60_000;
/** What a server that has stopped reading may cost this process. */
const MAX_UNSENT_BYTES = 1 << 26;

/** A broker on Redis. Nothing is queued while the server is away: what is lost meanwhile is made good by a keyframe. */
export class RedisBroker implements Broker {
  readonly clock = listeningMs;
  onTick: (() => void) | undefined;
  /** Begins each of the world's keys and channels. In a cluster its braces put them all on one node, which keeps their order. */
  readonly prefix: string;
  readonly #client: RedisClient;
  readonly #finder: PrimaryFinder;
  readonly #commands: (typeof COMMANDS)[keyof typeof COMMANDS];
  readonly #onError: (error: unknown) => void;
  /** The handlers by channel, prefix included. Any other channel's messages go to the link. */
  readonly #handlers = new Map<string, (message: Buffer) => void>();
  readonly #channels = new Set<string>();
  readonly #refusedAtMs = new Map<string, number>();
  #link: BrokerLink | undefined;
  /** Undefined while the server is away. */
  #connections: Connections | undefined;
  /** Runs on each new connection. Until it has finished, the link's messages neither come nor go. */
  #prepare: ((isFirst: boolean) => Promise<void>) | undefined;
  #isPrepared = false;
  /** The timer of the heartbeat, which is set while the broker is open. */
  #beat: NodeJS.Timeout | undefined;
  #stopClock: (() => void) | undefined;

  constructor(client: RedisClient, options: RedisOptions, onError: (error: unknown) => void) {
    checkOptions('The Redis adapter', options, { name: TEXT });
    const { name = 'arborcast' } = options;
    encodeName('The name', name, Infinity);
    checkValue('The Redis client', client, CLIENT);
    const escaped = encodeURIComponent(name);
    this.prefix = keyPrefixOf(client) + (client.isCluster ? `{${escaped}}:` : `${escaped}:`);
    this.#client = client;
    this.#finder = new PrimaryFinder(client, this.prefix);
    this.#commands = client.isCluster ? COMMANDS.sharded : COMMANDS.ordinary;
    this.#onError = onError;
  }

  /** Undefined while the server is away, or is not reading. */
  get connection(): Redis | undefined {
    const commands = this.#connections?.commands;
    return commands?.status === 'ready' && commands.stream.writableLength < MAX_UNSENT_BYTES
      ? commands
      : undefined;
  }

  /** Whether it has a connection on which `prepare` has finished. */
  get isPrepared(): boolean {
    return this.#isPrepared;
  }

  /** Takes the error of a command. One that has failed with its connection is part of an outage, which is reported once. */
  readonly fail = (error: unknown): void => {
    const code = replyCode(error);
    if (code === undefined || !this.#beat) return;
    if (code === 'MOVED' && this.#client.isCluster) {
      this.#connections?.end();
    } else if (performance.now() - (this.#refusedAtMs.get(code) ?? -Infinity) > REFUSAL_QUIET_MS) {
      this.#refusedAtMs.set(code, performance.now());
      this.#onError(explain(error, this.prefix));
    }
  };

  /** Connects, runs `prepare`, and listens on the link's own channel. If any of it fails, nothing stays open. */
  async open(
    link: BrokerLink,
    { prepare, onBeat }: { prepare?: (isFirst: boolean) => Promise<void>; onBeat?: () => void },
  ): Promise<void> {
    this.#prepare = prepare;
    this.#link = link;
    try {
      await this.#use(await this.#connect(), true);
      await this.listen(link.channel, (message) => this.#isPrepared && link.receive(message));
    } catch (error) {
      link.close();
      this.close();
      throw explain(error, this.prefix);
    }
    this.#stopClock = startClock();
    this.#beat = setInterval(() => onBeat?.(), BEAT_MS).unref();
  }

  /** Ends the broker for good, and reports why. */
  abort(error: unknown): void {
    this.#link?.close();
    this.close();
    this.#onError(error);
  }

  /** Subscribes to a channel that has a handler of its own. */
  async listen(channel: string, handler: (message: Buffer) => void): Promise<void> {
    if (!this.#connections) throw new Error('The connection was lost.');
    this.#handlers.set(this.prefix + channel, handler);
    this.#channels.add(channel);
    await this.#connections.listener.call(this.#commands.subscribe, this.prefix + channel);
  }

  publish(channel: string, message: Uint8Array, onUnheard?: () => void): void {
    if (!this.#isPrepared) return;
    this.publishAndCount(channel, message)?.then(
      (count) => count === 0 && onUnheard?.(),
      this.fail,
    );
  }

  /** Resolves to the number of subscribers. All that is published in one turn of the event loop goes out in one write. */
  publishAndCount(channel: string, message: Uint8Array): Promise<number> | undefined {
    const { connection } = this;
    if (!connection) return undefined;
    const { stream } = connection;
    if (!stream.writableCorked) {
      stream.cork();
      process.nextTick(() => stream.uncork());
    }
    const bytes = Buffer.from(message.buffer, message.byteOffset, message.length);
    return connection[this.#commands.publish](this.prefix + channel, bytes) as Promise<number>;
  }

  /** `onSubscribed` is called when the server has confirmed, and not at all if it is away. */
  subscribe(channels: readonly string[], onSubscribed: () => void): void {
    for (const channel of channels) this.#channels.add(channel);
    this.#callListener(this.#commands.subscribe, channels)?.then(onSubscribed, this.fail);
  }

  unsubscribe(channels: readonly string[]): void {
    const held = channels.filter((channel) => this.#channels.delete(channel));
    this.#callListener(this.#commands.unsubscribe, held)?.catch(this.fail);
  }

  close(): void {
    const connections = this.#connections;
    clearInterval(this.#beat);
    this.#beat = this.#connections = undefined;
    this.#stopClock?.();
    this.#isPrepared = false;
    connections?.end();
  }

  #callListener(command: string, channels: readonly string[]): Promise<unknown> | undefined {
    if (channels.length === 0) return undefined;
    return this.#connections?.listener.call(
      command,
      channels.map((channel) => this.prefix + channel),
    );
  }

  async #connect(): Promise<Connections> {
    return Connections.open(await this.#finder.find(), (ended, cause) => {
      if (ended !== this.#connections) return;
      this.#connections = undefined;
      this.#isPrepared = false;
      if (!this.#beat) return;
      this.#redial();
      this.#onError(new ArborcastError('UNREACHABLE', cause));
    });
  }

  async #use(connections: Connections, isFirst: boolean): Promise<void> {
    this.#connections = connections;
    connections.listener.on(this.#commands.event, (channel: Buffer, message: Buffer) => {
      if (connections !== this.#connections) return;
      const handler = this.#handlers.get(String(channel));
      if (handler) handler(message);
      else this.#link?.receive(message);
    });
    this.subscribe([...this.#channels], () => {});
    await this.#prepare?.(isFirst);
    if (connections === this.#connections) this.#isPrepared = true;
  }

  #redial(): void {
    const retry = async (): Promise<void> => {
      const connections = this.#beat && (await this.#connect().catch(this.fail));
      if (!connections) this.#redial();
      else if (!this.#beat) connections.end();
      else
        await this.#use(connections, false).catch((error) => {
          this.fail(error);
          connections.end();
        });
    };
    if (this.#beat) setTimeout(retry, RETRY_MS);
  }
}
