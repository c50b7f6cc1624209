import {
  ENDS_HERE,
  MAX_PACKET_BYTES,
  Mail,
  MessageWriter,
  type Path,
  type Stamp,
} from './messages.js';
import type { Outpost } from './outpost.js';
import type { TileTrees } from './tile-trees.js';
import type { Topic } from './topics.js';

/** All that the origin sends in a tick. */
export interface Outgoing {
  readonly published: readonly (readonly [Topic, Uint8Array])[];
  readonly direct: readonly (readonly [relay: string, Uint8Array])[];
}

interface Bundle {
  readonly path: Path;
  readonly recipients: Iterable<string>;
  readonly chunks: Uint8Array[];
}

/**
 * Sends each topic down its tree and to its subscribers, and straight to any other relay that needs it:
 * one that gets a keyframe, that no tree reaches, or whose subscription has not yet taken effect.
 */
export function dispatch(
  stamp: Stamp,
  topics: readonly Topic[],
  outposts: readonly Outpost[],
  trees: TileTrees | undefined,
): Outgoing {
  const mail = new Mail(stamp);
  const runs = new Map(outposts.map(({ id }): [string, [number, number][]] => [id, []]));
  let serials = 0;
  const pack = (
    { chunks, recipients }: { chunks: readonly Uint8Array[]; recipients: Iterable<string> },
    write: (serial: number, chunks: Uint8Array[]) => void,
  ): void => {
    const first = serials;
    for (const packet of toPackets(chunks)) write(serials++, packet);
    for (const id of recipients) extend(runs.get(id) ?? [], first, serials);
  };

  const published: [Topic, Uint8Array][] = [];
  const bundles = new Map<string, Bundle>();
  for (const topic of topics) {
    const branches = trees?.branches(topic);
    if (branches) {
      const bundle = bundles.get(branches.key) ?? { ...branches, chunks: [] };
      bundles.set(branches.key, bundle);
      bundle.chunks.push(...topic.chunks);
    }
    const subscribers: string[] = [];
    for (const outpost of outposts) {
      const need = outpost.briefing.needs.byGroup.get(topic.group);
      if (!need || need.tier > topic.tier || branches?.recipients.has(outpost.id)) continue;
      if (outpost.medium === 'broker' && need.since <= outpost.subscribed)
        subscribers.push(outpost.id);
      else outpost.chunks.push(...topic.chunks);
    }
    if (subscribers.length === 0) continue;
    pack({ chunks: topic.chunks, recipients: subscribers }, (serial, chunks) => {
      published.push([
        topic,
        new MessageWriter(stamp).packet(serial, ENDS_HERE, chunks).finish()[0],
      ]);
    });
  }
  for (const bundle of bundles.values())
    pack(bundle, (serial, chunks) => mail.forward(serial, bundle.path, chunks));
  for (const { id, chunks, since } of outposts) {
    if (since === 0) mail.to(id).start();
    pack({ chunks, recipients: [id] }, (serial, packet) =>
      mail.to(id).packet(serial, ENDS_HERE, packet),
    );
    mail.to(id).manifest({ since, runs: runs.get(id) ?? [] });
  }
  return { published, direct: mail.finish() };
}

function toPackets(chunks: readonly Uint8Array[]): Uint8Array[][] {
  const packets: Uint8Array[][] = [];
  let room = 0;
  for (const chunk of chunks) {
    if (chunk.length > room) {
      packets.push([]);
      room = MAX_PACKET_BYTES;
    }
    packets[packets.length - 1].push(chunk);
    room -= chunk.length;
  }
  return packets;
}

function extend(runs: [number, number][], first: number, end: number): void {
  const last = runs.at(-1);
  if (last?.[1] === first) last[1] = end;
  else if (first < end) runs.push([first, end]);
}
