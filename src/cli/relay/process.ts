import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Attachment } from '../../adapters/redis/index.js';
import { checkIsReachable, listenOn, NodeServer } from '../../adapters/ws/node-server.js';
import { ADDRESS, Tickets } from '../../adapters/ws/tickets.js';
import { printable, show } from '../../errors.js';
import { Relay } from '../../index.js';
import { LinkDialer } from './dialer.js';
import { type Health, healthCheck, monitoring } from './monitoring.js';
import { joinRedis } from './redis.js';

export interface RelayFlags {
  readonly id: string;
  readonly origin: string;
  readonly originId: string;
  readonly name?: string;
  readonly cluster?: boolean;
  readonly host: string;
  readonly port: number;
  readonly metricsHost: string;
  readonly metricsPort?: number;
  readonly url?: string;
  /** Addresses by id. */
  readonly peer?: ReadonlyMap<string, string>;
  readonly drainMs: number;
  readonly capToLink: boolean;
}

/** A relay that has completed no tick for this long has lost its origin. */
const MAX_TICK_GAP_MS = 3000;
const POLL_MS = 50;
/** A relay without clients still forwards to others, until the origin has heard of its drain and its last packets have come. */
const DRAIN_TICKS = 10;

/** Runs a relay until `stopped` resolves, and then until its clients have moved. */
export async function runRelay(
  flags: RelayFlags,
  secret: string,
  stopped: Promise<unknown>,
): Promise<void> {
  const { id, host, originId } = flags;
  const tickets = new Tickets(secret);
  checkIsReachable(host, flags.url, '--url');

  let isDraining = false;
  let lastTick = { tick: 0, atMs: -Infinity };
  const isFed = (): boolean => {
    const { tick } = relay.stats();
    if (tick !== lastTick.tick) lastTick = { tick, atMs: performance.now() };
    return performance.now() - lastTick.atMs < MAX_TICK_GAP_MS;
  };
  const health = (): Health => (isDraining ? 'draining' : isFed() ? 'ok' : 'no ticks');
  const server = new NodeServer({
    id,
    tickets,
    onRequest: healthCheck(health),
    capToLink: flags.capToLink,
  });
  const metrics = createServer();
  const address = await server.listen(host, flags.port);
  const relay = new Relay({ origin: originId, address: flags.url ?? address });
  let redis: Attachment | undefined;
  let dialer: LinkDialer | undefined;
  // A tick is timed from when it is first seen, so it must be looked for all the time.
  const watch = setInterval(isFed, 5 * POLL_MS);
  try {
    relay.on('error', (error, from) => console.error(`${show(from)}: ${printable(String(error))}`));
    server.serve(relay);
    if (flags.metricsPort !== undefined) {
      const read = () => ({ ...relay.stats(), health: health(), refusals: server.refusals });
      await listenOn(metrics.on('request', monitoring(read)), flags.metricsHost, flags.metricsPort);
    }
    if (ADDRESS.accepts(flags.origin)) dialer = dialOriginAndPeers(relay, flags, tickets);
    else redis = await joinRedis(relay, flags);
    console.log(`The relay ${show(id)} listens on ${address}`);

    await stopped;
    isDraining = true;
    await drain(relay, flags.drainMs, isFed);
  } finally {
    clearInterval(watch);
    metrics.close().closeAllConnections();
    relay.removeAllListeners('peers');
    dialer?.setTargets(new Map());
    await Promise.all([server.close(), redis?.close()]);
  }
}

async function drain(relay: Relay, timeoutMs: number, isFed: () => boolean): Promise<void> {
  const endMs = performance.now() + timeoutMs;
  const lastTick = relay.stats().tick + DRAIN_TICKS;
  relay.drain();
  while (isFed() && performance.now() < endMs) {
    const { connections, pendingInputs, tick } = relay.stats();
    if (connections + pendingInputs === 0 && tick >= lastTick) return;
    await sleep(POLL_MS);
  }
}

/** Dials the origin and the peers. Between two relays, the one whose id sorts first dials. */
function dialOriginAndPeers(
  relay: Relay,
  { id, origin, peer }: RelayFlags,
  tickets: Tickets,
): LinkDialer {
  const dialer = new LinkDialer(relay, id, tickets);
  const toOrigin = [relay.origin, origin] as const;
  dialer.setTargets(new Map([toOrigin]));
  relay.on('peers', (peers) => {
    const toPeers = peers
      .map((other) => [other.id, peer?.get(other.id) ?? other.address] as const)
      .filter(([other, address]) => id < other && ADDRESS.accepts(address));
    dialer.setTargets(new Map([toOrigin, ...toPeers]));
  });
  return dialer;
}
