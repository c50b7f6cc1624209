import type { Fleet } from './fleet.js';
import type { RelayState } from './relay-progress.js';
import type { RemoteViewers } from './remote-viewers.js';

export interface OriginStats {
  /** What the origin has sent to relays and to the clients that it serves itself, overhead included. */
  readonly bytes: number;
  readonly relays: readonly {
    readonly id: string;
    /** The address that the relay has given; undefined if it has given none. */
    readonly address: string | undefined;
    readonly state: RelayState;
    readonly isUp: boolean;
    readonly isDraining: boolean;
    readonly viewers: number;
    readonly bytes: number;
    /** How long ago the oldest tick that it has not completed was sent, or how long it has been down. */
    readonly lagMs: number;
    /** One for its start, and one for each time that it has fallen behind or lost its link. */
    readonly keyframes: number;
    readonly roundTripMs: number | undefined;
  }[];
  /** Who feeds whom: the origin's link to each relay, and each link on which one relay has forwarded ticks to another. */
  readonly links: readonly {
    readonly from: string;
    readonly to: string;
    /** The bytes since the link opened, overhead included. Between relays the count is up to 20 ticks behind. */
    readonly bytes: number;
    readonly roundTripMs: number | undefined;
  }[];
}

export function linkStats(origin: string, fleet: Fleet): OriginStats['links'] {
  const linked = [...fleet.feeds.values()].filter(({ progress }) => progress.state !== 'offline');
  return linked.flatMap(({ id, fedBytes, roundTrip, peers, forwardedBytes }) => [
    { from: origin, to: id, bytes: fedBytes, roundTripMs: roundTrip.ms },
    ...peers.flatMap(({ relay, roundTripMs }) => {
      const bytes = forwardedBytes.get(relay);
      return bytes ? { from: id, to: relay, bytes, roundTripMs } : [];
    }),
  ]);
}

export function relayStats(fleet: Fleet, viewers: RemoteViewers): OriginStats['relays'] {
  return [...fleet.feeds.values()].map(
    ({ id, address, progress, isDraining, sent, roundTrip }) => ({
      id,
      address: address || undefined,
      state: progress.state,
      isUp: progress.isUp,
      isDraining,
      viewers: viewers.at(id).size,
      bytes: sent.bytes,
      lagMs: Math.max(progress.lagMs, progress.downMs),
      keyframes: progress.keyframes,
      roundTripMs: roundTrip.ms,
    }),
  );
}
