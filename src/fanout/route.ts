import type { Group } from '../groups/group.js';

/** Who sends one kind of update to whom. */
export class Hops {
  /** The edges that the budget pays for. */
  billedEdges = 0;
  readonly children = new Map<string, string[]>();
  readonly recipients: ReadonlySet<string>;

  constructor(
    parents: ReadonlyMap<string, string>,
    recipients: readonly string[],
    isBilled: (id: string) => boolean,
  ) {
    this.recipients = new Set(recipients);
    const reached = new Set<string>();
    for (const recipient of recipients) {
      for (
        let id = recipient, parent = parents.get(id);
        parent !== undefined && !reached.has(id);
        id = parent, parent = parents.get(id)
      ) {
        reached.add(id);
        const children = this.children.get(parent);
        if (children) children.push(id);
        else this.children.set(parent, [id]);
        if (isBilled(parent)) this.billedEdges++;
      }
    }
    for (const children of this.children.values()) Object.freeze(children);
  }
}

/** A copy of a group's tree, with the tier in which each subscriber sees one tile. */
export class Route {
  readonly root: string | undefined;
  readonly revision: number;
  /** By tier. */
  readonly subscribers: string[][];
  readonly subscriberCount: number = 0;
  readonly #parents: Map<string, string>;
  readonly #isBilled: (id: string) => boolean;
  readonly #hops: Hops[] = [];

  constructor(
    group: Group | undefined,
    tierCount: number,
    tierOf: (id: string) => number,
    isBilled: (id: string, root: string) => boolean,
  ) {
    const root = group?.plan?.tree.root;
    this.root = root;
    this.revision = group?.revision ?? 0;
    this.subscribers = Array.from({ length: tierCount }, () => []);
    this.#parents = new Map(group?.plan?.parents);
    this.#isBilled = (id) => isBilled(id, root as string);
    for (const id of group ? [...group.members, ...group.homedLeaves.keys()] : []) {
      const parent = group?.parentOf(id);
      if (parent !== undefined) this.#parents.set(id, parent);
      else if (id !== root) continue;
      if (this.subscribers[tierOf(id)]?.push(id)) this.subscriberCount++;
    }
  }

  /** The hops to the subscribers of the tiers from `nearest` to `farthest`. */
  toTiers(nearest: number, farthest: number): Hops {
    const key = nearest * this.subscribers.length + farthest;
    this.#hops[key] ??= this.to(
      ([] as string[]).concat(...this.subscribers.slice(nearest, farthest + 1)),
    );
    return this.#hops[key];
  }

  isSubscriber(id: string): boolean {
    return this.toTiers(0, this.subscribers.length - 1).recipients.has(id);
  }

  to(recipients: readonly string[]): Hops {
    return new Hops(this.#parents, recipients, this.#isBilled);
  }
}
