// What travels towards the origin.
import { Traffic } from '../world/stage.js';
import { Writer } from '../world/writer.js';
import { MAX_MESSAGE_BYTES, openMessage, RELAY_VERSION } from './messages.js';
import { readId } from './records.js';

/** How a relay stands. It is said again with every tick, so a status may be lost. */
export interface Status {
  readonly epoch: number;
  /** The last tick whose manifest has come, the last that is complete, and the last whose topics are subscribed. */
  readonly heard: number;
  readonly done: number;
  readonly subscribed: number;
  /** Since it started. */
  readonly sent: Traffic;
  /** The relays that it is linked to; undefined if they are as before. */
  readonly peers: readonly string[] | undefined;
  /** The clients that wait for a seat, by the number of their connection; 0 for a seat that has none. */
  readonly claims: Iterable<readonly [viewer: string, claim: number]>;
}

export function writeStatus(status: Status): Uint8Array {
  const { epoch, heard, done, subscribed, sent, peers, claims } = status;
  const writer = new Writer();
  const counts = [Math.round(sent.bytes), sent.updateBytes, sent.frames];
  for (const number of [RELAY_VERSION, epoch, heard, done, subscribed, ...counts])
    writer.number(number);
  writer.number(peers ? 1 + peers.length : 0);
  for (const peer of peers ?? []) writer.text(peer);
  for (const [viewer, claim] of claims) {
    // The rest wait until these have been answered.
    if (writer.length > MAX_MESSAGE_BYTES / 2) break;
    writer.text(viewer);
    writer.number(claim);
  }
  return writer.bytes.slice(0, writer.length);
}

export function readStatus(data: Uint8Array | ArrayBuffer): Status {
  const reader = openMessage(data);
  const [epoch, heard, done, subscribed, bytes, updateBytes, frames] = Array.from(
    { length: 7 },
    () => reader.number(),
  );
  if (done > heard || subscribed > done || updateBytes > bytes)
    throw reader.error("it is not a relay's status");
  const peerCount = reader.number() - 1;
  const peers: string[] = [];
  while (peers.length < peerCount) peers.push(reader.text());
  const claims: [string, number][] = [];
  while (!reader.isAtEnd) claims.push([readId(reader), reader.number()]);
  const sent = new Traffic().add({ bytes, updateBytes, frames });
  return { epoch, heard, done, subscribed, sent, peers: peerCount < 0 ? undefined : peers, claims };
}
