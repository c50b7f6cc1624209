import { type Access, type Audience, EVERYWHERE, type Place, type Space } from './audience.js';
import { PlaceIndex } from './place-index.js';
import type { Tiling } from './tiling.js';

/**
 * What viewers subscribe to. A `space` topic has no members of its own: it stands for all tiles of
 * its space, as a tier of unlimited range sees them.
 */
export type TopicKind = 'tile' | NamedKind;
type NamedKind = 'global' | 'space' | 'channel' | 'viewer';

export class Topic<Member> {
  readonly kind: TopicKind;
  /** The place of a tile's topic. */
  readonly place: Place | undefined;
  /** The name of the space, the channel or the viewer that the topic is for. */
  readonly name: string | undefined;
  /** Tables over all topics have one entry for each topic and tier. This topic's are at `slot + tier`. */
  readonly slot: number;
  readonly members = new Set<Member>();
  /** How many subscribers keep it open while it has no members. Subscribers of a tile do not. */
  holders = 0;
  isOpen = true;
  /** The number of the last walk over a view that came to it, so that none deals with it twice. */
  lastVisit = 0;

  constructor(kind: TopicKind, place: Place | undefined, name: string | undefined, slot: number) {
    this.kind = kind;
    this.place = place;
    this.name = name;
    this.slot = slot;
  }
}

export type TileTopic<Member> = Topic<Member> & { readonly place: Place };

export interface TileListener<Member> {
  onOpen(tile: TileTopic<Member>): void;
  onClose(tile: TileTopic<Member>): void;
}

/** A topic that is out of use stays open this long, since the next entity or event is often about to come. */
const IDLE_TICKS = 20;

/** The topics in use. Each is opened when it is first asked for, and closed when it has been idle for a while. */
export class Topics<Member> {
  readonly global: Topic<Member>;
  readonly tiles: PlaceIndex<TileTopic<Member>>;
  /** The topics, by slot and tier. Every table over all topics is as long as this one. */
  readonly bySlot: Topic<Member>[] = [];
  /** By slot: 0 for a channel or a viewer's own topic. Sorting by it keeps the tiles of a row together and in order. */
  readonly ranks: number[] = [];
  tileListener: TileListener<Member> | undefined;
  readonly #tierCount: number;
  readonly #named: Record<NamedKind, Map<string | undefined, Topic<Member>>> = {
    global: new Map(),
    space: new Map(),
    channel: new Map(),
    viewer: new Map(),
  };
  readonly #freeSlots: number[] = [];
  /** The topics that may be out of use, with the sweep at which each was last used, oldest first. */
  readonly #idle = new Map<Topic<Member>, number>();
  #sweeps = 0;

  constructor(tiling: Tiling, tierCount: number) {
    this.#tierCount = tierCount;
    this.tiles = new PlaceIndex(tiling);
    this.global = this.named('global', undefined);
    this.global.holders++;
  }

  tile(place: Place): TileTopic<Member> {
    const known = this.tiles.get(place);
    if (known) return known;
    const tile = this.#open('tile', place, undefined) as TileTopic<Member>;
    this.tiles.add(tile);
    this.tileListener?.onOpen(tile);
    return tile;
  }

  named(kind: NamedKind, name: string | undefined): Topic<Member> {
    const known = this.#named[kind].get(name);
    if (known) return known;
    const topic = this.#open(kind, undefined, name);
    this.#named[kind].set(name, topic);
    return topic;
  }

  all(): Topic<Member>[] {
    return [
      ...Object.values(this.#named).flatMap((byName) => [...byName.values()]),
      ...this.tiles.all(),
    ];
  }

  /** The topic of a whole space, which is open only while some viewer sees all of it. */
  findSpace(space: Space): Topic<Member> | undefined {
    return this.#named.space.get(space);
  }

  /** The topics through which an audience is reached, each once. That of its place is first. */
  of(audience: Audience): Topic<Member>[] {
    const { place, ancestors, relatives } = audience;
    const topics = place ? [place === EVERYWHERE ? this.global : this.tile(place)] : [];
    this.#addPrivate(topics, audience);
    if (ancestors.length === 0 && relatives === undefined) return topics;
    for (const access of ancestors) this.#addPrivate(topics, access);
    if (relatives) {
      topics.push(this.tile({ ...(place as Place), range: relatives.range }));
      for (const channel of relatives.channels) topics.push(this.named('channel', channel));
      for (const owner of relatives.owners) topics.push(this.named('viewer', owner));
    }
    return [...new Set(topics)];
  }

  /** To be called when a topic has lost a member or a holder, or has carried an event. */
  markForSweep(topic: Topic<Member>): void {
    if (topic.members.size + topic.holders > 0 || this.#idle.get(topic) === this.#sweeps) return;
    this.#idle.delete(topic);
    this.#idle.set(topic, this.#sweeps);
  }

  /** To be called once a tick. */
  sweep(): void {
    this.#sweeps++;
    for (const [topic, usedAt] of this.#idle) {
      if (this.#sweeps - usedAt <= IDLE_TICKS) break;
      this.#idle.delete(topic);
      if (topic.members.size + topic.holders === 0) this.#close(topic);
    }
  }

  #addPrivate(topics: Topic<Member>[], { owner, channels }: Access): void {
    for (const channel of channels) topics.push(this.named('channel', channel));
    if (owner !== undefined) topics.push(this.named('viewer', owner));
  }

  #open(kind: TopicKind, place: Place | undefined, name: string | undefined): Topic<Member> {
    const slot = this.#freeSlots.pop() ?? this.bySlot.length;
    const topic = new Topic<Member>(kind, place, name, slot);
    const rank = place ? rankOf(place) : Number(kind === 'global' || kind === 'space');
    for (let tier = 0; tier < this.#tierCount; tier++) {
      this.bySlot[slot + tier] = topic;
      this.ranks[slot + tier] = rank;
    }
    this.markForSweep(topic);
    return topic;
  }

  #close(topic: Topic<Member>): void {
    if (topic.kind === 'tile') {
      this.tileListener?.onClose(topic as TileTopic<Member>);
      this.tiles.delete(topic as TileTopic<Member>);
    } else this.#named[topic.kind].delete(topic.name);
    topic.isOpen = false;
    this.#freeSlots.push(topic.slot);
  }
}

/** At least 2. Rows that share their ranks are only copied in more pieces, so a hash of the space and range will do. */
function rankOf({ space = '', range, row, column }: Place): number {
  let hash = range;
  for (let i = 0; i < space.length; i++) hash = (31 * hash + space.charCodeAt(i)) | 0;
  return 2 + ((hash & 0xffff) * 2 ** 16 + (row & 0xffff)) * 2 ** 16 + ((column + 0x8000) & 0xffff);
}

/** A table with room for `length` entries: the same one, or a longer copy. */
export function withRoom(table: Int32Array<ArrayBuffer>, length: number): Int32Array<ArrayBuffer> {
  if (table.length >= length) return table;
  const longer = new Int32Array(2 * length);
  longer.set(table);
  return longer;
}
