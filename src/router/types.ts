// What a router, its memberships and a `Thinning` share.
import type { Membership } from './membership.js';

/** The time of the tick that follows something. Until that tick, it is the time of the last. */
export interface Moment {
  at: number;
}

/** Something that had this `age` when it came to this node. An age is thus never too high. */
export interface Aged {
  readonly moment: Moment;
  readonly age: number;
}

/** The messages of one sender in one group, numbered from 1. A sender that restarts begins another. */
export interface Stream {
  readonly id: number;
  readonly sender: string;
  readonly owner: Membership;
  /** The highest number that this node has accepted, and the highest that has left its history. */
  mark: Entry;
  gone: Entry;
  /** The last sign that its sender was there, and the number of its last heartbeat. */
  heard: Aged;
  beat: number;
  /** The moment in which its messages wait for the next tick. */
  heldIn?: Moment;
}

/** A message; or without a payload, word that all up to this number are gone. */
export interface Entry extends Aged {
  readonly id: number;
  readonly number: number;
  payload?: Uint8Array | undefined;
  /** The next in the history, while it is in that. */
  next?: Entry | undefined;
}

/** The latest state of a key. Without a payload it has been removed. */
export interface State extends Aged {
  readonly stream: Stream;
  readonly key: string;
  readonly version: number;
  /** The farthest tier that is due to get it. */
  readonly tier: number;
  readonly payload: Uint8Array | undefined;
  /** How often this node has raised its version. */
  readonly raises?: number;
}

/** This node's end of one edge of the tree, on one link. */
export interface Edge {
  readonly peer: string;
  /** Drawn by each end. Records are taken only once the peer has echoed ours, since it replays from our marks then. */
  token: number;
  peerToken: number;
  isConfirmed: boolean;
  /** The peer's marks when it said hello. Nothing is sent before that. */
  marks?: Map<number, number>;
  /** The nearest tier of a member behind the peer, if it has told of one. */
  tier?: number;
  /** When the routes stopped naming the peer. */
  droppedAt: number;
  /** The replays that it has asked for since the last sweep. */
  replays: number;
}

/** What a `Thinning` does for a router. */
export interface Pacer {
  /** Takes over a new state, or without a payload a removal, and has the membership publish it when it is due. */
  publish(membership: Membership, key: string, payload: Uint8Array | undefined): void;
  tick(nowMs: number): void;
  /** Before the node gives up its part in a group. */
  onLeave(membership: Membership): void;
  /** After the group's route, its edges or their tiers have changed. */
  onEdges(membership: Membership, host: Host): void;
  /** Before a state of so many bytes goes on to the edges that are due. */
  onState(
    membership: Membership,
    state: State,
    known: State | undefined,
    bytes: number,
    from?: Edge,
  ): void;
  onSent(bytes: number): void;
}

/** What a member is told: a payload, or the name of an event that has none. */
export type News = Uint8Array | 'lost' | 'removed';

/** What a membership needs of its router. */
export interface Host {
  readonly id: string;
  readonly historyMs: number;
  readonly streams: Map<number, Stream>;
  /** The time of the last tick, the moment of all that happens until the next, and what waits for that. */
  now: number;
  moment: Moment;
  readonly held: (() => void)[];
  send(peer: string, record: Uint8Array): void;
  tell(news: News, source: Source): void;
  readonly pacer: Pacer | undefined;
}

/** Where a message or a state comes from. */
export interface Source {
  readonly group: string;
  readonly sender: string;
  /** Undefined for a message. */
  readonly key?: string | undefined;
}
