// Statuses, the only messages that travel towards the origin. docs/wire-format.md specifies them.
import { readPayload } from './fields.js';
import type { InputItem } from './input.js';
import { MAX_MESSAGE_BYTES, MESSAGE_VERSION } from './limits.js';
import { openMessage } from './messages.js';
import { Reader } from './reader.js';
import { type DisconnectReason, REASONS, readReason } from './reasons.js';
import { Writer } from './writer.js';

/** What a process has sent. */
export interface Traffic {
  /** All bytes, overhead included. */
  bytes: number;
  /** The part of that which is updates, and so can be thinned. */
  updateBytes: number;
  frames: number;
}

/** A client has connected to a relay, and waits for a grant. */
export interface ConnectionRequest {
  readonly viewer: string;
  readonly connectionId: number;
  /** The epoch in the client's key; 0 if it has none. */
  readonly epoch: number;
  /** The count of removals in that key; or else, the count that the relay had heard of when the client connected. */
  readonly removals: number;
}

/** A connection that had a grant has ended. */
export interface ConnectionRelease {
  readonly viewer: string;
  readonly connectionId: number;
  /** The tick of the last frame that it was sent. */
  readonly sentThrough: number;
  readonly reason: DisconnectReason;
}

/** The totals of the connection with a grant. Its rate is 0 if its link sets none. */
export interface ConnectionReport {
  readonly grantId: number;
  readonly bytes: number;
  readonly stalls: number;
  readonly isStalled: boolean;
  readonly bytesPerSecond: number;
  readonly roundTripMs: number | undefined;
}

/** One item of the input of the connection with a grant; without one, the end of its input. */
export interface RelayedInput {
  readonly grantId: number;
  readonly item: InputItem | undefined;
}

/** What a relay has forwarded to another since their link opened, overhead included. */
export interface Forwarded {
  readonly relay: string;
  readonly bytes: number;
}

/** An open link to another relay. */
export interface PeerLink {
  readonly relay: string;
  readonly roundTripMs: number;
  /** Whether that was timed by the ticks, for lack of a clock. */
  readonly isCoarse: boolean;
}

/** How a relay stands. All of it is said again until the origin has answered, so a status may be lost. */
export interface Status {
  /** The epoch of the origin that it follows; 0 if it has heard from none. */
  readonly epoch: number;
  /** Differs from one start of the relay to the next. */
  readonly startId: number;
  /** The last tick whose manifest has come. */
  readonly heardTick: number;
  /** The last tick whose frames it has sent. */
  readonly completedTick: number;
  /** The last tick whose subscriptions the broker has confirmed. */
  readonly subscribedTick: number;
  /** What the relay has sent since it started. */
  readonly sent: Readonly<Traffic>;
  readonly isDraining: boolean;
  /** Its address, which is empty for none, and its measured links; undefined if they are as before. */
  readonly links: { readonly address: string; readonly peers: readonly PeerLink[] } | undefined;
  /** A relay numbers its inputs from 0. These are consecutive. */
  readonly firstInput: number;
  readonly inputs: readonly RelayedInput[];
  readonly requests: readonly ConnectionRequest[];
  readonly releases: readonly ConnectionRelease[];
  readonly reports: readonly ConnectionReport[];
  readonly forwarded: readonly Forwarded[];
}

/** The inputs of one status must not be longer than this, each counting `INPUT_HEADER_BYTES` more. */
export const MAX_INPUT_BATCH_BYTES = MAX_MESSAGE_BYTES / 4;
export const INPUT_HEADER_BYTES = 28;

const [IS_DRAINING, HAS_LINKS, HAS_INPUTS] = [1, 2, 4];
/** An entry begins with the varint `4 * subject + kind`. */
const [REQUEST, RELEASE, REPORT, FORWARDED] = [0, 1, 2, 3];
/** An item of input begins with the varint `4 * grant + kind`. */
const [INPUT, INPUT_END, INPUT_NUMBERING] = [0, 1, 2];

export function writeStatus(status: Status): Uint8Array {
  const { epoch, startId, heardTick, completedTick, subscribedTick, sent, links, inputs } = status;
  const writer = new Writer();
  const writeAll = (...values: number[]): void => {
    for (const value of values) writer.varint(Math.round(value));
  };
  writeAll(
    MESSAGE_VERSION,
    epoch,
    startId,
    heardTick,
    completedTick,
    subscribedTick,
    sent.bytes,
    sent.updateBytes,
    sent.frames,
  );
  writer.varint(
    (status.isDraining ? IS_DRAINING : 0) |
      (links ? HAS_LINKS : 0) |
      (inputs.length > 0 ? HAS_INPUTS : 0),
  );
  if (links) {
    writer.text(links.address);
    writer.varint(links.peers.length);
    for (const { relay, roundTripMs, isCoarse } of links.peers) {
      writer.text(relay);
      writer.varint(2 * Math.round(roundTripMs) + Number(isCoarse));
    }
  }
  if (inputs.length > 0) writeAll(status.firstInput, inputs.length);
  for (const { grantId, item } of inputs) {
    if (item instanceof Uint8Array) {
      writer.varint(4 * grantId + INPUT);
      writer.sized(item);
    } else if (item)
      writeAll(4 * grantId + INPUT_NUMBERING, item.sender, item.first, item.firstNew);
    else writer.varint(4 * grantId + INPUT_END);
  }

  // What finds no room waits until the rest has been answered.
  const hasRoom = (): boolean => writer.length < MAX_MESSAGE_BYTES * 0.75;
  for (const { grantId, bytes, stalls, isStalled, bytesPerSecond, roundTripMs } of status.reports)
    if (hasRoom())
      writeAll(
        4 * grantId + REPORT,
        bytes,
        2 * stalls + Number(isStalled),
        Math.min(2 ** 40, bytesPerSecond),
        Math.min(2 ** 40, (roundTripMs ?? -1) + 1),
      );
  for (const { viewer, connectionId, sentThrough, reason } of status.releases) {
    if (!hasRoom()) break;
    writeAll(4 * connectionId + RELEASE, sentThrough, REASONS.indexOf(reason));
    writer.text(viewer);
  }
  for (const request of status.requests) {
    if (!hasRoom()) break;
    writeAll(4 * request.connectionId + REQUEST, request.epoch, request.removals);
    writer.text(request.viewer);
  }
  for (const { relay, bytes } of status.forwarded) {
    writer.varint(4 * Math.round(bytes) + FORWARDED);
    writer.text(relay);
  }
  return writer.finish();
}

export function readStatus(data: Uint8Array | ArrayBuffer): Status {
  const reader = openMessage(data);
  const next = (): number => reader.varint();
  const [epoch, startId, heardTick, completedTick, subscribedTick] = [
    next(),
    next(),
    next(),
    next(),
    next(),
  ];
  const sent = { bytes: next(), updateBytes: next(), frames: next() };
  if (completedTick > heardTick || subscribedTick > completedTick || sent.updateBytes > sent.bytes)
    throw reader.error("it is not a relay's status");
  const flags = next();
  const links =
    flags & HAS_LINKS
      ? { address: reader.text(), peers: reader.list(() => readPeer(reader)) }
      : undefined;
  const firstInput = flags & HAS_INPUTS ? next() : 0;
  const inputs = flags & HAS_INPUTS ? reader.list(() => readInput(reader)) : [];

  const requests: ConnectionRequest[] = [];
  const releases: ConnectionRelease[] = [];
  const reports: ConnectionReport[] = [];
  const forwarded: Forwarded[] = [];
  while (!reader.isAtEnd) {
    const head = next();
    const subject = Math.floor(head / 4);
    if (head % 4 === REQUEST)
      requests.push({
        connectionId: subject,
        epoch: next(),
        removals: next(),
        viewer: reader.text(),
      });
    else if (head % 4 === RELEASE)
      releases.push({
        connectionId: subject,
        sentThrough: next(),
        reason: readReason(reader),
        viewer: reader.text(),
      });
    else if (head % 4 === REPORT) reports.push(readReport(reader, subject));
    else forwarded.push({ bytes: subject, relay: reader.text() });
  }
  const isDraining = (flags & IS_DRAINING) !== 0;
  const ticks = { heardTick, completedTick, subscribedTick };
  return {
    epoch,
    startId,
    ...ticks,
    sent,
    isDraining,
    links,
    firstInput,
    inputs,
    requests,
    releases,
    reports,
    forwarded,
  };
}

function readReport(reader: Reader, grantId: number): ConnectionReport {
  const [bytes, stalls, bytesPerSecond] = [reader.varint(), reader.varint(), reader.varint()];
  const roundTrip = reader.varint();
  return {
    grantId,
    bytes,
    stalls: Math.floor(stalls / 2),
    isStalled: stalls % 2 === 1,
    bytesPerSecond,
    roundTripMs: roundTrip > 0 ? roundTrip - 1 : undefined,
  };
}

function readPeer(reader: Reader): PeerLink {
  const [relay, value] = [reader.text(), reader.varint()];
  return { relay, roundTripMs: Math.floor(value / 2), isCoarse: value % 2 === 1 };
}

function readInput(reader: Reader): RelayedInput {
  const head = reader.varint();
  const grantId = Math.floor(head / 4);
  if (head % 4 === INPUT) return { grantId, item: readPayload(reader).slice() };
  if (head % 4 === INPUT_END) return { grantId, item: undefined };
  if (head % 4 !== INPUT_NUMBERING) throw reader.error('it holds an input of an unknown kind');
  const [sender, first, firstNew] = [reader.varint(), reader.varint(), reader.varint()];
  return { grantId, item: { sender, first, firstNew } };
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
