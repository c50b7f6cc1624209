// What an adapter for sockets or for a message broker gives to an origin or a relay, and gets back.
import { FUNCTION, type Rules, rule } from '../options.js';
import {
  CLIENT_ENDPOINT_RULES,
  type ClientEndpoint,
  ENDPOINT_RULES,
  type Endpoint,
} from '../replication/clients/connection.js';
import { VIEWER_KEY } from './viewer-key.js';

export const DEFAULT_ORIGIN = 'origin';

/**
 * Real time in ms, from any start. It should stand still while this process is paused or too busy
 * to read its sockets, so that no relay is blamed for that.
 */
export type Clock = () => number;

/** The far end of a client's connection to an origin or a relay. */
export interface KeyedEndpoint extends ClientEndpoint {
  /** What `origin.keyOf` gave for the viewer. With it, the connection is refused if another viewer has the id by now. */
  readonly key?: string | undefined;
}

export const KEYED_ENDPOINT_RULES: Rules<KeyedEndpoint> = {
  ...CLIENT_ENDPOINT_RULES,
  key: VIEWER_KEY,
};

/** The far end of a link between two of the origin and its relays. */
export interface LinkEndpoint extends Endpoint {
  /** What the link and the relay at its far end are timed by. Default: the times given to `flush`. */
  readonly clock?: Clock | undefined;
}

export const LINK_ENDPOINT_RULES: Rules<LinkEndpoint> = { ...ENDPOINT_RULES, clock: FUNCTION };

/** A link between two of the origin and its relays. */
export interface RelayLink {
  /** Takes each message that arrives. One that cannot be read closes the link. */
  receive(message: Uint8Array | ArrayBuffer): void;
  /** To be called when the connection has ended. */
  close(): void;
}

/**
 * A publish-subscribe service, such as Redis or NATS. It may lose messages, but must keep the order of one
 * publisher's, across channels. Channel names are ASCII without spaces; give each world a prefix of its own.
 */
export interface Broker {
  /** Calls `onUnheard` if the service says that the channel had no subscriber. One that cannot tell never does. */
  publish(channel: string, message: Uint8Array, onUnheard?: () => void): void;
  /** Calls `onSubscribed` when the service has confirmed. It must subscribe again after a reconnect. */
  subscribe(channels: readonly string[], onSubscribed: () => void): void;
  unsubscribe(channels: readonly string[]): void;
  readonly clock: Clock;
  /** Called at the origin in each flush. */
  onTick?: (() => void) | undefined;
}

export const BROKER = rule('an object with publish, subscribe, unsubscribe and clock', (value) =>
  (['publish', 'subscribe', 'unsubscribe', 'clock'] as const).every((name) =>
    FUNCTION.accepts((value as Partial<Broker> | undefined)?.[name]),
  ),
);

/** An origin's or a relay's use of a broker. */
export interface BrokerLink {
  /** The node's own channel, to which the adapter subscribes. */
  readonly channel: string;
  /** Takes each message that arrives, on any channel. One that cannot be read is reported and skipped. */
  receive(message: Uint8Array | ArrayBuffer): void;
  close(): void;
}
