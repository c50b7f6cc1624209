// What a router, its memberships and a `Thinning` share.

/** The time of the tick that follows something. Until that tick, it is the time of the last. */
export interface Moment {
  at: number;
}

/** Something that had this `age` when it came to this node. An age is thus never too high. */
export interface Aged {
  readonly moment: Moment;
  readonly age: number;
}

/** A message; or without a payload, word that all up to this number are gone. */
export interface Entry extends Aged {
  readonly id: number;
  readonly number: number;
  payload?: Uint8Array | undefined;
  /** The next in the history, while it is in that. */
  next?: Entry | undefined;
}

/** This node's end of one edge of the tree, on one link. */
export interface Edge {
  readonly peer: string;
  /** Drawn by each end. Records are taken only once the peer has echoed ours, since it replays from our marks then. */
  token: number;
  peerToken: number;
  isConfirmed?: boolean;
  /** The peer's marks when it said hello. Nothing is sent before that. */
  marks?: Map<number, number>;
  /** The nearest tier of a member behind the peer, if it has told of one. */
  tier?: number;
  /** When the routes stopped naming the peer. */
  droppedAt: number;
  /** The replays that it has asked for since the last sweep. */
  replays: number;
}

/** What a member is told: a payload, or the name of an event that has none. */
export type News = Uint8Array | 'lost' | 'removed';

/** Where a message or a state comes from. */
export interface Source {
  readonly group: string;
  readonly sender: string;
  /** Undefined for a message. */
  readonly key?: string | undefined;
}
