// What an origin tells a relay, as plain data. records.ts turns it into bytes and back.
import type { Audience, Place } from '../interest/audience.js';
import type { Delta } from './deltas.js';
import type { InputAck } from './input.js';
import type { DisconnectReason } from './reasons.js';

/** The farthest tier that had an entity's present state before this tick, and after it; −1 for none. */
export interface SentTiers {
  readonly sentTierBefore: number;
  readonly sentTier: number;
}

export interface EntityUpdate extends SentTiers {
  readonly handle: number;
  /** The whole state, or a delta. */
  readonly change: Uint8Array | Delta;
  /** Where within its tile it is; undefined if that is as before. */
  readonly cell: number | undefined;
  /** The entity's priority; undefined if that is as before. */
  readonly priority: number | undefined;
}

/** All that a relay needs of an entity that it may not know. */
export interface EntityPut extends SentTiers {
  readonly handle: number;
  readonly idBytes: Uint8Array;
  readonly state: Uint8Array;
  readonly audience: Audience;
  readonly cell: number;
  readonly priority: number;
  /** The handle of its family's root, or 0 if it has no family; and how many ancestors it has. */
  readonly rootHandle: number;
  readonly depth: number;
  /** Whether this is its last tick. */
  readonly isRemoved: boolean;
}

export interface GameEvent {
  readonly tick: number;
  /** Its place among the events of its tick. */
  readonly order: number;
  readonly bytes: Uint8Array;
  /** It is for whoever belongs to one of these. */
  readonly audiences: readonly Audience[];
  /** If given, only for those of them who belonged to this one in the tick before. */
  readonly audienceBefore: Audience | undefined;
  /** The handle of the entity that it comes from; 0 for none. */
  readonly source: number;
  /** From this time on, as given to `flush`, it is dropped if it has had to wait. Infinite for never. */
  readonly expiryMs: number;
}

/** Lets one connection at a relay be served as a viewer. */
export interface Grant {
  readonly viewer: string;
  readonly connectionId: number;
  /** The origin's number for it, under which its input and its totals come back. */
  readonly grantId: number;
  /** These three fields mean what they do in a snapshot's `EventHistory`. */
  readonly firstTick: number;
  readonly lostThrough: number;
  readonly sentThrough: number;
}

/** Ends a connection's grant, or refuses it one. */
export interface Revocation {
  readonly viewer: string;
  readonly connectionId: number;
  readonly reason: DisconnectReason;
}

/** Where a granted viewer looks from, and what it may see. */
export interface ViewerState {
  readonly viewer: string;
  readonly place: Place | undefined;
  readonly mask: number;
  /** The viewer's channels; undefined if they are as before. */
  readonly channels: readonly string[] | undefined;
  readonly isPaused: boolean;
  /** Whether its client has connected to another home. */
  readonly isSuperseded: boolean;
  /** Infinite for no cap. */
  readonly bytesPerSecond: number;
  /** The handle of the entity that it follows, or 0; and else, where within its tile it stands. */
  readonly followed: number;
  readonly cell: number;
}

/** Whether the game listens for input, and how many inputs have come from one start of the relay. */
export interface InputState {
  readonly takesInput: boolean;
  readonly startId: number;
  readonly received: number;
}

export interface RelayAddress {
  readonly id: string;
  readonly address: string;
}

export type RelayRecord =
  | ({ kind: 'input state' } & InputState)
  | { kind: 'redirect'; viewer: string; address: string }
  /** All the relays that it could link to. */
  | { kind: 'peers'; peers: RelayAddress[] }
  | ({ kind: 'update' } & EntityUpdate)
  | ({ kind: 'put' } & EntityPut)
  /** The entity has left the topic that carries this record. */
  | { kind: 'gone'; handle: number }
  | { kind: 'event' | 'past event'; event: GameEvent }
  | ({ kind: 'grant' } & Grant)
  | ({ kind: 'viewer' } & ViewerState)
  | ({ kind: 'revoke' } & Revocation)
  /** An event for a viewer that is removed, and whose grant the next `revoke` ends. */
  | { kind: 'last event'; bytes: Uint8Array }
  | ({ kind: 'ack'; grantId: number } & InputAck)
  /** The replay for the viewer of the last grant, as indices among this tick's past events. */
  | { kind: 'replay'; indices: number[] }
  /** A channel of the broker. */
  | { kind: 'subscription'; channel: string; isWanted: boolean }
  /** The world's options, and how long the relay may keep its clients while it gets no ticks. */
  | { kind: 'settings'; json: string; maxUnfedMs: number };
