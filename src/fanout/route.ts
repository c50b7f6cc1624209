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
  /** The subscribers in each tier. */
  readonly subscribers: string[][];
  readonly subscriberCount: number = 0;
  readonly #parents = new Map<string, string>();
  readonly #isBilled: (id: string) => boolean;
  /** The nodes in the tree that send their own updates, the root aside. */
  readonly #senders = new Set<string>();
  /** The hops that have been worked out, by the node at which they start and by their tiers. */
  readonly #hops = new Map<string | undefined, Hops[]>();

  constructor(
    { network, groups }: Forest,
    name: string,
    tierCount: number,
    tierOf: (id: string) => number,
    isBilled: (id: string, root: string | undefined) => boolean,
  ) {
    const group = groups.get(name);
    const root = group && group.root !== NO_NODE ? network.idOf(group.root) : undefined;
    this.root = root;
    this.revision = group?.version ?? 0;
    this.subscribers = Array.from({ length: tierCount }, () => []);
    group?.forEachEdge((parent, child) =>
      this.#parents.set(network.idOf(child), network.idOf(parent)),
    );
    // A member that is only taken as the root is a player like any other.
    const givenRoot = group?.tree.context.settings.root === undefined ? undefined : root;
    this.#isBilled = (id) => isBilled(id, givenRoot);
    for (const node of group?.tree.senders ? group.senderNodes() : [])
      if (this.#parents.has(network.idOf(node))) this.#senders.add(network.idOf(node));
    for (const node of group?.allMembers() ?? []) {
      const id = network.idOf(node);
      if (id !== root && !this.#parents.has(id)) continue;
      if (this.subscribers[tierOf(id)]?.push(id)) this.subscriberCount++;
    }
  }

  /** The node at which a publisher's updates start: itself if it is a sender, and else the root. */
  sourceOf(publisher: string | undefined): string | undefined {
    return publisher !== undefined && this.#senders.has(publisher) ? publisher : this.root;
  }

  /** The hops to the subscribers of the tiers from `nearest` to `farthest`. */
  toTiers(nearest: number, farthest: number, publisher?: string): Hops {
    const source = this.sourceOf(publisher);
    const known = this.#hops.get(source) ?? [];
    if (known.length === 0) this.#hops.set(source, known);
    const key = nearest * this.subscribers.length + farthest;
    known[key] ??= this.to(
      ([] as string[]).concat(...this.subscribers.slice(nearest, farthest + 1)),
      publisher,
    );
    return known[key];
  }

  /** The subscribers up to a tier that were not up to it on an earlier route of the same tile. */
  newcomersSince(earlier: Route, farthest: number): string[] {
    const known = earlier.toTiers(0, farthest).recipients;
    return this.subscribers
      .slice(0, farthest + 1)
      .flatMap((ids) => ids.filter((id) => !known.has(id)));
  }

  isSubscriber(id: string): boolean {
    return this.toTiers(0, this.subscribers.length - 1).recipients.has(id);
  }

  to(recipients: readonly string[], publisher?: string): Hops {
    const parents = this.#parentsFrom(this.sourceOf(publisher));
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

  /** For each node, the one from which it gets what starts at `source`. */
  #parentsFrom(source: string | undefined): ReadonlyMap<string, string> {
    if (source === undefined || source === this.root) return this.#parents;
    const parents = new Map(this.#parents);
    parents.delete(source);
    for (let id = source; id !== this.root; id = this.#parents.get(id) as string)
      parents.set(this.#parents.get(id) as string, id);
    return parents;
  }
}
