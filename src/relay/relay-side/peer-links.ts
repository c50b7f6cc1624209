import type { PeerLink } from '../../wire/status.js';
import { PROBE_MS, RoundTrip } from '../round-trip.js';
import type { Clock } from '../transport.js';

interface Peer {
  readonly clock: Clock | undefined;
  readonly roundTrip: RoundTrip;
  /** When its last ping was sent, and whether that is unanswered. */
  pingedMs: number;
  isAwaited: boolean;
}

/** Measures a relay's links to other relays. A link without a clock is timed by the origin's ticks. */
export class PeerLinks {
  /** Whether a round trip has changed since the last `list`. */
  hasChanged = false;
  readonly #peers = new Map<string, Peer>();
  #lastTickMs = Infinity;
  #elapsedMs = 0;

  open(id: string, clock: Clock | undefined): void {
    this.#peers.set(id, {
      clock,
      roundTrip: new RoundTrip(),
      pingedMs: -Infinity,
      isAwaited: false,
    });
  }

  close(id: string): void {
    this.#peers.delete(id);
  }

  /** The links that have been measured. Trees use no other. */
  list(): PeerLink[] {
    this.hasChanged = false;
    return [...this.#peers].flatMap(([relay, { clock, roundTrip }]) =>
      roundTrip.ms === undefined ? [] : { relay, roundTripMs: roundTrip.ms, isCoarse: !clock },
    );
  }

  roundTripTo(id: string): number | undefined {
    return this.#peers.get(id)?.roundTrip.ms;
  }

  /** Returns the relays to be pinged now. */
  onTickHeard(timeMs: number): string[] {
    this.#elapsedMs += Math.max(0, timeMs - this.#lastTickMs);
    this.#lastTickMs = timeMs;
    const due: string[] = [];
    for (const [id, peer] of this.#peers) {
      const nowMs = this.#now(peer);
      if (peer.isAwaited) this.#update(peer, () => peer.roundTrip.onWaiting(nowMs - peer.pingedMs));
      else if (nowMs - peer.pingedMs >= PROBE_MS) {
        Object.assign(peer, { pingedMs: nowMs, isAwaited: true });
        due.push(id);
      }
    }
    return due;
  }

  onPong(id: string): void {
    const peer = this.#peers.get(id);
    if (!peer?.isAwaited) return;
    peer.isAwaited = false;
    this.#update(peer, () => peer.roundTrip.add(Math.max(0, this.#now(peer) - peer.pingedMs)));
  }

  #now({ clock }: Peer): number {
    return clock?.() ?? this.#elapsedMs;
  }

  #update({ roundTrip }: Peer, change: () => void): void {
    const { ms } = roundTrip;
    change();
    this.hasChanged ||= roundTrip.ms !== ms;
  }
}
