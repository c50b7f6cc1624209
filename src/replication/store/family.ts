import { type Audience, hasMask } from '../../interest/audience.js';

interface Member {
  readonly depth: number;
  readonly audience: Audience;
  readonly topics: readonly unknown[];
}

/** An entity and all its descendants. A viewer is told of them together. A relay has only those that its viewers may see. */
export class Family<Item extends Member> {
  readonly #members = new Set<Item>();
  #sorted: Item[] | undefined;

  /** Each parent comes before its children. */
  get members(): readonly Item[] {
    this.#sorted ??= [...this.#members].sort(byDepth);
    return this.#sorted;
  }

  /** Whether all who subscribe to one member's first topic see every member. */
  get isSeenAlike(): boolean {
    const { members } = this;
    return members.every(
      ({ audience, topics }) => !hasMask(audience) && topics[0] === members[0].topics[0],
    );
  }

  get isEmpty(): boolean {
    return this.#members.size === 0;
  }

  add(member: Item): void {
    this.#members.add(member);
    this.#sorted = undefined;
  }

  delete(member: Item): void {
    this.#members.delete(member);
    this.#sorted = undefined;
  }
}

/** Sorts entities so that each parent comes before its children. */
export function parentsFirst<Item extends Member>(entities: readonly Item[]): Item[] {
  const children = entities.filter(({ depth }) => depth > 0).sort(byDepth);
  return entities.filter(({ depth }) => depth === 0).concat(children);
}

function byDepth(a: Member, b: Member): number {
  return a.depth - b.depth;
}
