import type { Place } from './audience.js';
import { compareByRow, PlaceIndex } from './place-index.js';
import type { Relevance, Rings, Sight } from './relevance.js';
import type { Tiling } from './tiling.js';
import type { TileTopic, Topic, Topics } from './topics.js';

/** Counts subscribers, and must hear of each tile that opens or closes within their range. */
export interface TileCounter<Member> {
  adjust(topic: Topic<Member>, tier: number, by: number): void;
}

/** A place from which viewers look, with the open topics that are seen from it. All viewers there share it. */
export class Viewpoint<Member> {
  readonly place: Place | undefined;
  /** A small number that no other viewpoint in use has. */
  readonly index: number;
  /** The global topic; that of the whole space, if a tier is unlimited; then the tiles in range, row by row. */
  readonly topics: Topic<Member>[] = [];
  /** For each of those topics: its slot, plus the tier in which it is seen from here. */
  readonly slots: number[] = [];
  /** How many viewers each counter has here. */
  readonly viewers = new Map<TileCounter<Member>, number>();

  constructor(place: Place | undefined, index: number) {
    this.place = place;
    this.index = index;
  }
}

type PlacedViewpoint<Member> = Viewpoint<Member> & { readonly place: Place };

/** All that one viewer subscribes to. It never changes: a viewer that moves gets another. */
export interface Interest<Member> extends Sight {
  readonly viewpoint: Viewpoint<Member>;
  /** The viewpoint's `index` and `slots`, which spare most frames a visit to it. */
  readonly viewpointIndex: number;
  readonly slots: readonly number[];
  /** The viewer's own topic, and those of its channels. */
  readonly privateTopics: readonly Topic<Member>[];
}

/** The viewpoints in use. It keeps their lists up to date as tiles open and close. */
export class Viewpoints<Member> {
  /** Every index of a viewpoint is below this. */
  indexCount = 1;
  readonly #topics: Topics<Member>;
  readonly #relevance: Relevance;
  readonly #rings: Rings;
  readonly #placed: PlaceIndex<PlacedViewpoint<Member>>;
  /** The viewpoint of the viewers without a position. */
  readonly #nowhere = new Viewpoint<Member>(undefined, 0);
  readonly #markedForSweep = new Set<Viewpoint<Member>>();
  readonly #freeIndices: number[] = [];

  constructor(topics: Topics<Member>, tiling: Tiling, rings: Rings, relevance: Relevance) {
    this.#topics = topics;
    this.#relevance = relevance;
    this.#rings = rings;
    this.#placed = new PlaceIndex(tiling);
    append(this.#nowhere, topics.global, 0);
    topics.tileListener = {
      onOpen: (tile) => this.#adjustAround(tile, 1),
      onClose: (tile) => this.#adjustAround(tile, -1),
    };
  }

  /** `previous` is the same viewer's interest so far. The result must be counted before the next sweep. */
  interestOf(sight: Sight, previous: Interest<Member> | undefined): Interest<Member> {
    const { viewer, mask, channels } = sight;
    const viewpoint = sight.place ? this.#at(sight.place) : this.#nowhere;
    const privateTopics =
      previous?.channels === channels
        ? previous.privateTopics
        : [
            this.#topics.named('viewer', viewer),
            ...[...channels].sort().map((channel) => this.#topics.named('channel', channel)),
          ];
    return {
      viewer,
      place: viewpoint.place,
      mask,
      channels,
      viewpoint,
      viewpointIndex: viewpoint.index,
      slots: viewpoint.slots,
      privateTopics,
    };
  }

  /** To be called when a viewpoint has lost viewers. */
  markForSweep(viewpoint: Viewpoint<Member>): void {
    this.#markedForSweep.add(viewpoint);
  }

  /** Forgets the viewpoints that have no viewers. */
  sweep(): void {
    for (const viewpoint of this.#markedForSweep) {
      if (viewpoint.viewers.size > 0 || !viewpoint.place) continue;
      this.#placed.delete(viewpoint as PlacedViewpoint<Member>);
      this.#freeIndices.push(viewpoint.index);
      if (!this.#rings.isUnlimited) continue;
      const [, space] = viewpoint.topics;
      space.holders--;
      this.#topics.markForSweep(space);
    }
    this.#markedForSweep.clear();
  }

  #at(place: Place): Viewpoint<Member> {
    const known = this.#placed.get(place);
    if (known) return known;
    const topics = this.#topics;
    const viewpoint = new Viewpoint<Member>(place, this.#freeIndices.pop() ?? this.indexCount++);
    append(viewpoint, topics.global, 0);
    if (this.#rings.isUnlimited) {
      const space = topics.named('space', place.space);
      space.holders++;
      append(viewpoint, space, this.#rings.last);
    }
    for (const tile of topics.tiles.near(place).sort((a, b) => compareByRow(a.place, b.place)))
      append(viewpoint, tile, this.#relevance.tierBetween(place, tile.place));
    this.#placed.add(viewpoint as PlacedViewpoint<Member>);
    this.markForSweep(viewpoint);
    return viewpoint;
  }

  /** Adds a tile to (+1), or takes it from (−1), each viewpoint that has it in range. */
  #adjustAround(tile: TileTopic<Member>, sign: 1 | -1): void {
    for (const { place, topics, slots, viewers } of this.#placed.near(tile.place)) {
      const tier = this.#relevance.tierBetween(place, tile.place);
      const index = positionAmong(topics, tile.place);
      if (sign > 0) {
        topics.splice(index, 0, tile);
        slots.splice(index, 0, tile.slot + tier);
      } else {
        topics.splice(index, 1);
        slots.splice(index, 1);
      }
      for (const [counter, count] of viewers) counter.adjust(tile, tier, sign * count);
    }
  }
}

function append<Member>(viewpoint: Viewpoint<Member>, topic: Topic<Member>, tier: number): void {
  viewpoint.topics.push(topic);
  viewpoint.slots.push(topic.slot + tier);
}

/** Binary search: the index that the tile at a place has, or would have, among a viewpoint's topics. */
function positionAmong(topics: readonly { place: Place | undefined }[], place: Place): number {
  let low = 0;
  for (let high = topics.length; low < high; ) {
    const middle = (low + high) >> 1;
    const other = topics[middle].place;
    if (!other || compareByRow(other, place) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}
