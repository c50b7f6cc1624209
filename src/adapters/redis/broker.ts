import type { Redis } from 'ioredis';
import { ArborcastError } from '../../errors.js';
import { encodeName } from '../../ids.js';
import type { Broker, BrokerLink } from '../../index.js';
import { checkOptions, checkValue, rule, TEXT } from '../../options.js';
import { listeningMs, startClock } from '../clock.js';

export interface RedisOptions {
  /** Begins every key and channel, so that several worlds can share a server. Default: `arborcast`. */
  readonly name?: string | undefined;
}

export interface Attachment {
  /** Closes the connections that were opened for it. The client that was passed in is left as it is. */
  close(): Promise<void>;
}

const CLIENT = rule(
  'an ioredis client of one server, not a cluster',
  (value) => typeof (value as Redis)?.duplicate === 'function' && !(value as Redis).isCluster,
);
/** The client's own default backs off to seconds, for which the players would wait. */
const RETRY_MS = 100;
/** A connection that is silent for this long after a command is taken for dead. */
const SILENCE_MS = 3000;
const BEAT_MS = 250;
/** What a server that has stopped reading may cost this process. */
const MAX_UNSENT_BYTES = 1 << 26;

/**
 * A broker on two Redis connections of its own, one to publish and one to listen. Neither queues or repeats anything
 * while the server is away: what is lost meanwhile is made good by a keyframe.
 */
export class RedisBroker implements Broker {
  readonly commands: Redis;
  readonly clock = listeningMs;
  onTick: (() => void) | undefined;
  /** Begins each of the world's keys and channels. It is escaped, so that no two worlds' can collide. */
  readonly prefix: string;
  #stopClock: (() => void) | undefined;
  readonly #listener: Redis;
  readonly #channels = new Set<string>();
  readonly #onError: (error: unknown) => void;
  /** Set while it is open. */
  #beat: NodeJS.Timeout | undefined;
  /** An outage is reported once, not on every retry. */
  #failure: unknown;

  constructor(client: Redis, options: RedisOptions, onError: (error: unknown) => void) {
    checkOptions('The Redis adapter', options, { name: TEXT });
    const { name = 'arborcast' } = options;
    encodeName('The name', name, Infinity);
    this.prefix = `${encodeURIComponent(name)}:`;
    checkValue('The Redis client', client, CLIENT);
    const open = (): Redis =>
      client
        .duplicate({
          lazyConnect: true,
          enableOfflineQueue: false,
          autoResendUnfulfilledCommands: false,
          autoResubscribe: false,
          socketTimeout: SILENCE_MS,
          retryStrategy: () => RETRY_MS,
        })
        .on('error', this.fail)
        .on('close', () =>
          this.fail(new ArborcastError('UNREACHABLE', 'The connection to Redis was lost.')),
        )
        .on('ready', () => {
          this.#failure = undefined;
        });
    this.#onError = onError;
    this.commands = open();
    this.#listener = open().on('ready', () => this.subscribe([...this.#channels], () => {}));
  }

  readonly fail = (error: unknown): void => {
    // What was under way is aborted only when the connection is back.
    if ((error as Error).name === 'AbortError') return;
    if (this.#beat && !this.#failure) this.#onError(error);
    this.#failure ??= error;
  };

  /** Connects, and listens on the link's own channel. `prepare` runs first. If any of it fails, nothing stays open. */
  async open(
    link: BrokerLink,
    { prepare, onBeat }: { prepare?: () => Promise<void> | undefined; onBeat?: () => void },
  ): Promise<void> {
    const listener = this.#listener;
    try {
      await Promise.all([this.commands.connect(), listener.connect()]).catch((error) => {
        const cause = this.#failure ?? error;
        throw new ArborcastError('UNREACHABLE', `Redis cannot be reached: ${cause.message}`, {
          cause,
        });
      });
      await prepare?.();
      listener.on('messageBuffer', (_, message) => link.receive(message));
      await listener.subscribe(this.prefix + link.channel);
    } catch (error) {
      link.close();
      this.close();
      throw error;
    }
    this.#channels.add(link.channel);
    this.#stopClock = startClock();
    this.#beat = setInterval(() => {
      // It sends nothing else, and so would never notice that the server has vanished.
      if (listener.status === 'ready') listener.ping().catch(this.fail);
      onBeat?.();
    }, BEAT_MS).unref();
  }

  get isReady(): boolean {
    return (
      this.commands.status === 'ready' && this.commands.stream.writableLength < MAX_UNSENT_BYTES
    );
  }

  /** All that is published in one turn of the event loop goes out in one write. */
  publish(channel: string, message: Uint8Array): void {
    if (!this.isReady) return;
    const { stream } = this.commands;
    if (!stream.writableCorked) {
      stream.cork();
      process.nextTick(() => stream.uncork());
    }
    const bytes = Buffer.from(message.buffer, message.byteOffset, message.length);
    this.commands.publish(this.prefix + channel, bytes).catch(this.fail);
  }

  /** `onSubscribed` is called when the server has confirmed, and not at all if it is away. */
  subscribe(channels: readonly string[], onSubscribed: () => void): void {
    for (const channel of channels) this.#channels.add(channel);
    if (channels.length > 0 && this.#listener.status === 'ready')
      this.#listener.call('subscribe', this.#withPrefix(channels)).then(onSubscribed, this.fail);
  }

  unsubscribe(channels: readonly string[]): void {
    const held = channels.filter((channel) => this.#channels.delete(channel));
    if (held.length > 0 && this.#listener.status === 'ready')
      this.#listener.call('unsubscribe', this.#withPrefix(held)).catch(this.fail);
  }

  close(): void {
    clearInterval(this.#beat);
    this.#beat = undefined;
    this.#stopClock?.();
    this.commands.disconnect();
    this.#listener.removeAllListeners('messageBuffer').disconnect();
  }

  #withPrefix(channels: readonly string[]): string[] {
    return channels.map((channel) => this.prefix + channel);
  }
}
