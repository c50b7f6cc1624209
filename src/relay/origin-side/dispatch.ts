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
import type { TopicTrees } from './topic-trees.js';

/** All that the origin sends in a tick. */
export interface Outgoing {
  readonly published: readonly (readonly [channel: string, Uint8Array])[];
  readonly direct: readonly (readonly [relay: string, Uint8Array])[];
}

/** The records of all the topics that take one path. */
interface Bundle {
  readonly path: Path;
  readonly recipients: Iterable<string>;
  readonly chunks: Uint8Array[];
}

/** Cuts records into numbered packets, and notes for each relay's manifest which are for it. */
class Packer {
  /** By relay: the serials of its packets, as the first and one past the last of each run. */
  readonly #runs = new Map<string, [number, number][]>();
  #serials = 0;

  pack(
    chunks: readonly Uint8Array[],
    recipients: Iterable<string>,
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

  runsOf(relay: string): [number, number][] {
    const runs = this.#runs.get(relay) ?? [];
    this.#runs.set(relay, runs);
    return runs;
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
): Outgoing {
  const { timeMs, removals } = header;
  const packer = new Packer();
  const published: [string, Uint8Array][] = [];
  const bundles = new Map<string, Bundle>();
  for (const { topic, tier, chunks } of topics) {
    const branches = trees.branches(topic, tier);
    if (branches) {
      const bundle = bundles.get(branches.key) ?? { ...branches, chunks: [] };
      bundles.set(branches.key, bundle);
      for (const chunk of chunks) bundle.chunks.push(chunk);
    }
    const subscribers: string[] = [];
    for (const feed of feeds) {
      if (feed.subscriptions.nearestTier(topic) > tier || branches?.recipients.has(feed.id))
        continue;
      if (feed.broker?.isSubscribed(topic)) subscribers.push(feed.id);
      else for (const chunk of chunks) feed.chunks.push(chunk);
    }
    if (subscribers.length === 0) continue;
    for (const [serial, packet] of packer.pack(chunks, subscribers)) {
      const [message] = new MessageWriter(header).packet(serial, ENDS_HERE, packet).finish();
      published.push([topicChannel(topic, tier), message]);
    }
  }

  const outbox = new Outbox(header);
  for (const { path, recipients, chunks } of bundles.values())
    for (const [serial, packet] of packer.pack(chunks, recipients))
      outbox.forward(serial, path, packet);
  for (const feed of feeds) {
    const writer = outbox.to(feed.id);
    const since = feed.delivery === 'keyframe' ? feed.progress.completedTick : undefined;
    if (since === 0) writer.start();
    if (removals > (since === undefined ? feed.removalsInTick : 0)) writer.removals(removals);
    feed.removalsInTick = feed.removalsAnnounced = removals;
    for (const [serial, packet] of packer.pack(feed.chunks, [feed.id]))
      writer.packet(serial, ENDS_HERE, packet);
    writer.manifest({ timeMs, since, runs: packer.runsOf(feed.id) });
  }
  return { published, direct: outbox.finish() };
}
