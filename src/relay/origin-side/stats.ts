import type { Fleet } from './fleet.js';
import type { RelayState } from './relay-progress.js';
import type { RemoteViewers } from './remote-viewers.js';

export interface OriginStats {
  /** What the origin has sent to relays and to the clients that it serves itself, overhead included. */
  readonly bytes: number;
  readonly relays: readonly {
    readonly id: string;
    /** As it has given it; undefined if it has not. */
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
