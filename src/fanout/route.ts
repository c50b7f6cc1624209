import type { Forest } from '../groups/forest/forest.js';
import { NO_NODE } from '../groups/forest/scope.js';

/** `Hops` after a trip through JSON: each forwarder with its children, and the recipients. */
export interface HopsData {
  readonly children: Iterable<readonly [string, readonly string[]]>;
  readonly recipients: Iterable<string>;
}

/** Who sends one kind of update to whom. */
export class Hops implements HopsData {
  readonly children: ReadonlyMap<string, readonly string[]>;
  readonly recipients: ReadonlySet<string>;
  /** The edges that the budget pays for. */
  readonly billedEdges: number;

  constructor({ children, recipients }: HopsData, billedEdges = 0) {
    this.children = new Map(children);
    this.recipients = new Set(recipients);
    this.billedEdges = billedEdges;
    for (const ids of this.children.values()) Object.freeze(ids);
  }

  toJSON(): HopsData {
    return { children: [...this.children], recipients: [...this.recipients] };
  }
}

/** A copy of a group's tree, with the tier in which each subscriber sees one tile. */
export class Route {
  readonly root: string | undefined;
  readonly revision: number;
  /** By tier. */
  readonly subscribers: string[][];
  readonly subscriberCount: number = 0;
  readonly #parents = new Map<string, string>();
  readonly #isBilled: (id: string) => boolean;
  readonly #hops: Hops[] = [];

  constructor(
    { network, groups }: Forest,
    name: string,
    tierCount: number,
    tierOf: (id: string) => number,
    isBilled: (id: string, root: string) => boolean,
  ) {
    const group = groups.get(name);
    const root = group && group.root !== NO_NODE ? network.idOf(group.root) : undefined;
    this.root = root;
    this.revision = group?.version ?? 0;
    this.subscribers = Array.from({ length: tierCount }, () => []);
    group?.forEachEdge((parent, child) =>
      this.#parents.set(network.idOf(child), network.idOf(parent)),
    );
    this.#isBilled = (id) => isBilled(id, root as string);
    for (const node of group?.allMembers() ?? []) {
      const id = network.idOf(node);
      if (id !== root && !this.#parents.has(id)) continue;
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
    const parents = this.#parents;
    const children = new Map<string, string[]>();
    const reached = new Set<string>();
    let billedEdges = 0;
    for (const recipient of recipients) {
      for (
        let id = recipient, parent = parents.get(id);
        parent !== undefined && !reached.has(id);
        id = parent, parent = parents.get(id)
      ) {
        reached.add(id);
        const siblings = children.get(parent);
        if (siblings) siblings.push(id);
        else children.set(parent, [id]);
        if (this.#isBilled(parent)) billedEdges++;
      }
    }
    return new Hops({ children, recipients }, billedEdges);
  }
}
