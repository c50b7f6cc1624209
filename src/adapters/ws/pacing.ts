import type { Client } from '../../index.js';
import { BOOLEAN, POSITIVE, type Rules } from '../../options.js';
import { listeningMs, pausedMs, startClock } from '../clock.js';
import { LinkRate, type Mark } from './link-rate.js';
import { Pinger } from './pinger.js';
import { MAX_TIMER_MS, onEnd, type Socket, TIMER_MS } from './socket.js';

export interface PacingOptions {
  /** How often the client must acknowledge, and how long it may take. Default: 1,000. */
  readonly ackMs?: number | undefined;
  /** How long it may stall before it is closed. Default: 30,000. */
  readonly maxStallMs?: number | undefined;
  /** Whether the client is capped at what its link is found to carry. Default: true. */
  readonly capToLink?: boolean | undefined;
}

export const PACING_RULES: Rules<PacingOptions> = {
  ackMs: POSITIVE,
  maxStallMs: TIMER_MS,
  capToLink: BOOLEAN,
};

/** Pings come this often while a link's rate is searched for, and whenever this many bytes have been sent. */
const SHORTEST_PING_MS = 95;
const BYTES_PER_PING = 16_000;
/** A frame's headers for WebSocket over TCP and IPv4. */
const HEADER_BYTES = 56;
/** An answer says nothing of the link if this process was paused for longer than this while it was awaited. */
const MAX_PAUSE_MS = 50;
/** The weight of the latest answer in a client's smoothed round trip. */
const SMOOTHING = 0.25;

interface Ping extends Mark {
  /** What the process's clocks showed when the ping was sent. */
  readonly listeningMs: number;
  readonly pausedMs: number;
}

/** The client that a socket serves at present. */
export interface PacedClient {
  readonly client: Client;
  readonly options: PacingOptions;
  onStalledTooLong(): void;
}

/**
 * Sends a socket's frames, fits its client's rate to its link, and stalls the client while an acknowledgement
 * is long overdue. It lasts as long as the socket, which may serve one client after another.
 */
export class Pacer {
  readonly #socket: Socket;
  readonly #link = new LinkRate();
  readonly #pinger: Pinger<Ping>;
  #served: PacedClient | undefined;
  #ackMs = 0;
  #sentBytes = 0;
  #lastPing: Mark = { atMs: 0, sentBytes: 0 };
  #stallTimer: NodeJS.Timeout | undefined;
  /** Fires only while no frames are sent. */
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(socket: Socket) {
    this.#socket = socket;
    this.#pinger = new Pinger(socket, (ping) => this.#onAnswer(ping));
    const stopClock = startClock();
    onEnd(socket, () => {
      this.release();
      stopClock();
    });
  }

  serve(served: PacedClient): void {
    this.release();
    this.#served = served;
    this.#ackMs = served.options.ackMs ?? 1000;
    this.#idleTimer = setInterval(
      () => this.#onIdle(),
      Math.min(MAX_TIMER_MS, 2 * this.#ackMs),
    ).unref();
    // Nothing is queued yet, so this one shows the shortest round trip.
    this.#ping(performance.now());
    this.#adjust(performance.now());
  }

  release(): void {
    clearTimeout(this.#stallTimer);
    clearInterval(this.#idleTimer);
    this.#served = this.#idleTimer = undefined;
  }

  /** Pings ride along with frames: a timer for each would wake the process far more often. */
  send(frame: Uint8Array): void {
    const nowMs = performance.now();
    const isBusy =
      this.#link.isSearching || this.#sentBytes - this.#lastPing.sentBytes >= BYTES_PER_PING;
    // Ahead of the frame, so that it waits only for what was queued already.
    if (nowMs - this.#lastPing.atMs >= Math.min(this.#ackMs, isBusy ? SHORTEST_PING_MS : Infinity))
      this.#ping(nowMs);
    this.#socket.send(frame);
    this.#sentBytes += frame.length + HEADER_BYTES;
    if (this.#pinger.oldest) this.#adjust(nowMs);
  }

  #onIdle(): void {
    if (this.#pinger.oldest) this.#adjust(performance.now());
    else this.#ping(performance.now());
  }

  #ping(atMs: number): void {
    const ping = {
      atMs,
      sentBytes: this.#sentBytes,
      listeningMs: listeningMs(),
      pausedMs: pausedMs(),
    };
    this.#lastPing = ping;
    this.#idleTimer?.refresh();
    this.#pinger.ping(ping);
  }

  #onAnswer(ping: Ping): void {
    const nowMs = performance.now();
    if (pausedMs() - ping.pausedMs <= MAX_PAUSE_MS) {
      this.#link.onAnswer(ping, nowMs);
      const [client, sampleMs] = [this.#served?.client, nowMs - ping.atMs];
      if (client)
        client.roundTripMs =
          SMOOTHING * sampleMs + (1 - SMOOTHING) * (client.roundTripMs ?? sampleMs);
    }
    clearTimeout(this.#stallTimer);
    if (this.#served) this.#served.client.isStalled = false;
    this.#adjust(nowMs);
  }

  #adjust(nowMs: number): void {
    if (!this.#served) return;
    const { client, options } = this.#served;
    const { oldest } = this.#pinger;
    const waitedMs = oldest ? nowMs - oldest.atMs - (pausedMs() - oldest.pausedMs) : 0;
    if (options.capToLink ?? true) client.bytesPerSecond = this.#link.rateAfter(waitedMs);
    const limitMs = this.#ackMs + Math.min(this.#ackMs, this.#link.roundTripMs);
    if (!oldest || client.isStalled || listeningMs() - oldest.listeningMs < limitMs) return;
    client.isStalled = true;
    this.#awaitAnswer(listeningMs() + (options.maxStallMs ?? 30_000));
  }

  #awaitAnswer(untilMs: number): void {
    const leftMs = untilMs - listeningMs();
    if (leftMs > 0) this.#stallTimer = setTimeout(() => this.#awaitAnswer(untilMs), leftMs).unref();
    else this.#served?.onStalledTooLong();
  }
}
