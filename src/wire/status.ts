// Statuses, the only messages that travel towards the origin. docs/wire-format.md specifies them.
import { readTexts } from './fields.js';
import { MAX_MESSAGE_BYTES, WIRE_VERSION } from './limits.js';
import { openMessage } from './messages.js';
import { Reader } from './reader.js';
import { Writer } from './writer.js';

/** What a process has sent. */
export interface Traffic {
  /** Overhead included. */
  bytes: number;
  /** The part of that which is updates, and so can be thinned. */
  updateBytes: number;
  frames: number;
}

/** A client has connected to a relay, and waits for a grant. */
export interface ConnectionRequest {
  readonly viewer: string;
  readonly connectionId: number;
  /** How many removals of viewers the relay had heard of when the client connected. */
  readonly removals: number;
}

/** A connection that had a grant has ended. */
export interface ConnectionRelease {
  readonly viewer: string;
  readonly connectionId: number;
  /** The tick of the last frame that it was sent. */
  readonly sentThrough: number;
}

/** How a relay stands. All of it is said again until the origin has answered, so a status may be lost. */
export interface Status {
  /** The epoch of the origin that it follows; 0 if it has heard from none. */
  readonly epoch: number;
  /** The last tick whose manifest has come. */
  readonly heardTick: number;
  /** The last tick whose frames it has sent. */
  readonly completedTick: number;
  /** The last tick whose subscriptions the broker has confirmed. */
  readonly subscribedTick: number;
  /** Since it started. */
  readonly sent: Readonly<Traffic>;
  /** The relays that it is linked to; undefined if they are as before. */
  readonly peers: readonly string[] | undefined;
  readonly requests: readonly ConnectionRequest[];
  readonly releases: readonly ConnectionRelease[];
}

const [REQUEST, RELEASE] = [0, 1];

export function writeStatus(status: Status): Uint8Array {
  const { epoch, heardTick, completedTick, subscribedTick, sent, peers } = status;
  const writer = new Writer();
  for (const value of [WIRE_VERSION, epoch, heardTick, completedTick, subscribedTick])
    writer.varint(value);
  for (const value of [Math.round(sent.bytes), sent.updateBytes, sent.frames]) writer.varint(value);
  writer.varint(Number(peers !== undefined));
  if (peers) writer.texts(peers);
  const writeEntry = (kind: number, viewer: string, connectionId: number, value: number): void => {
    // The rest wait until these have been answered.
    if (writer.length > MAX_MESSAGE_BYTES / 2) return;
    writer.varint(2 * connectionId + kind);
    writer.text(viewer);
    writer.varint(value);
  };
  for (const { viewer, connectionId, sentThrough } of status.releases)
    writeEntry(RELEASE, viewer, connectionId, sentThrough);
  for (const { viewer, connectionId, removals } of status.requests)
    writeEntry(REQUEST, viewer, connectionId, removals);
  return writer.finish();
}

export function readStatus(data: Uint8Array | ArrayBuffer): Status {
  const reader = openMessage(data);
  const [epoch, heardTick, completedTick, subscribedTick, bytes, updateBytes, frames] = Array.from(
    { length: 7 },
    () => reader.varint(),
  );
  if (completedTick > heardTick || subscribedTick > completedTick || updateBytes > bytes)
    throw reader.error("it is not a relay's status");
  const peers = reader.varint() > 0 ? readTexts(reader) : undefined;
  const requests: ConnectionRequest[] = [];
  const releases: ConnectionRelease[] = [];
  while (!reader.isAtEnd) {
    const [head, viewer, value] = [reader.varint(), reader.text(), reader.varint()];
    const connectionId = Math.floor(head / 2);
    if (head % 2 === REQUEST) requests.push({ viewer, connectionId, removals: value });
    else releases.push({ viewer, connectionId, sentThrough: value });
  }
  const sent = { bytes, updateBytes, frames };
  return { epoch, heardTick, completedTick, subscribedTick, sent, peers, requests, releases };
}

/** On a broker all relays share one channel, so each status says whose it is. */
export interface Envelope {
  readonly relay: string;
  /** Higher for a process that started later. */
  readonly instance: number;
  readonly status: Uint8Array;
}

export function writeEnvelope({ relay, instance, status }: Envelope): Uint8Array {
  const writer = new Writer();
  writer.text(relay);
  writer.varint(instance);
  writer.sized(status);
  return writer.finish();
}

export function readEnvelope(data: Uint8Array | ArrayBuffer): Envelope {
  const reader = new Reader(data, 'message');
  return { relay: reader.text(), instance: reader.varint(), status: reader.sized() };
}
