import {
  ENDS_HERE,
  MAX_PACKET_BYTES,
  type MessageHeader,
  MessageWriter,
  Outbox,
  type Path,
} from '../../wire/messages.js';
import { topicChannel } from '../channels.js';
import type { RelayFeed } from './relay-feed.js';
import type { TopicRecords } from './topic-records.js';
import type { Branches, TopicTrees } from './topic-trees.js';

type Publication = readonly [channel: string, Uint8Array, subscribers: readonly RelayFeed[]];

/** All that the origin sends in a tick. */
export interface Outgoing {
  readonly published: readonly Publication[];
  readonly direct: readonly (readonly [relay: string, Uint8Array])[];
}

/** Cuts records into numbered packets, and notes for each relay's manifest which are for it. */
class Packer {
  /** By relay: the serials of its packets, as the first and one past the last of each run. */
  readonly #runs = new Map<RelayFeed, [number, number][]>();
  #serials = 0;

  pack(
    chunks: readonly Uint8Array[],
    recipients: readonly RelayFeed[],
  ): [serial: number, Uint8Array[]][] {
    const first = this.#serials;
    const packets: [number, Uint8Array[]][] = [];
    let room = 0;
    for (const chunk of chunks) {
      if (chunk.length > room) {
        packets.push([this.#serials++, []]);
        room = MAX_PACKET_BYTES;
      }
      packets[packets.length - 1][1].push(chunk);
      room -= chunk.length;
    }
    for (const relay of packets.length > 0 ? recipients : []) {
      const runs = this.runsOf(relay);
      const last = runs.at(-1);
      if (last?.[1] === first) last[1] = this.#serials;
      else runs.push([first, this.#serials]);
    }
    return packets;
  }

  runsOf(relay: RelayFeed): [number, number][] {
    const runs = this.#runs.get(relay);
    if (!runs) this.#runs.set(relay, []);
    return runs ?? this.runsOf(relay);
  }
}

/**
 * Sends each topic down its tree and to its subscribers on the broker, and straight to any other relay that
 * needs it: one that gets a keyframe, that no tree reaches, or whose subscription has not yet taken effect.
 */
export function dispatch(
  header: MessageHeader & { readonly timeMs: number; readonly removals: number },
  topics: readonly TopicRecords[],
  feeds: readonly RelayFeed[],
  trees: TopicTrees,
): Outgoing & { readonly paths: readonly Path[] } {
  const { timeMs, removals } = header;
  const packer = new Packer();
  const published: Publication[] = [];
  /** The records of all the topics that take one path. */
  const bundles = new Map<Branches, Uint8Array[]>();
  const outsideTrees = feeds.filter((feed) => !trees.has(feed));
  for (const { topic, tier, chunks } of topics) {
    const { branches, direct } = trees.routingOf(topic, tier);
    const bundle = branches && bundles.get(branches);
    if (bundle) append(bundle, chunks);
    else if (branches) bundles.set(branches, [...chunks]);
    for (const feed of direct) append(feed.chunks, chunks);
    const subscribers: RelayFeed[] = [];
    for (const feed of outsideTrees) {
      if (feed.subscriptions.nearestTier(topic) > tier) continue;
      if (feed.broker?.isSubscribed(topic)) subscribers.push(feed);
      else append(feed.chunks, chunks);
    }
    if (subscribers.length === 0) continue;
    for (const [serial, packet] of packer.pack(chunks, subscribers)) {
      const [message] = new MessageWriter(header).packet(serial, ENDS_HERE, packet).finish();
      published.push([topicChannel(topic, tier), message, subscribers]);
    }
  }

  const outbox = new Outbox(header);
  for (const [{ path, recipients }, chunks] of bundles)
    for (const [serial, packet] of packer.pack(chunks, recipients))
      outbox.forward(serial, path, packet);
  for (const feed of feeds) {
    const writer = outbox.to(feed.id);
    const since = feed.delivery === 'keyframe' ? feed.progress.completedTick : undefined;
    if (since === 0) writer.start();
    if (removals > (since === undefined ? feed.removalsInTick : 0)) writer.removals(removals);
    feed.removalsInTick = feed.removalsAnnounced = removals;
    for (const [serial, packet] of packer.pack(feed.chunks, [feed]))
      writer.packet(serial, ENDS_HERE, packet);
    writer.manifest({ timeMs, since, runs: packer.runsOf(feed) });
  }
  return {
    published,
    direct: outbox.finish(),
    paths: Array.from(bundles.keys(), ({ path }) => path),
  };
}

function append(list: Uint8Array[], chunks: readonly Uint8Array[]): void {
  for (let i = 0; i < chunks.length; i++) list.push(chunks[i]);
}
