import { pathsFrom } from '../network/kernels/paths.js';
import type { Network } from '../network/model/network.js';
import { optionFor } from '../trees/problem/options.js';
import { problemOf } from '../trees/problem/request.js';
import type { Settings } from './options.js';

/** How soon each possible home, the root or a pool node, can reach a leaf. */
export class HomeRoutes {
  readonly #network: Network;
  readonly #settings: Settings;
  /** By home that the root reaches: the delay at which an update leaves it. */
  readonly #departures = new Map<string, number>();
  readonly #choices = new Map<string, readonly string[]>();

  /** `failing` is to be treated as gone. */
  constructor(network: Network, settings: Settings, failing: string | undefined) {
    this.#network = network;
    this.#settings = settings;
    const { root, pool, leaves, hopDelay } = settings;
    const isUp = (id: string): boolean => id !== failing && network.hasNode(id);
    const relays = [...pool].filter((id) => isUp(id) && !leaves(id));
    // Where each group has a root of its own, only the last hop can count.
    if (typeof root === 'function')
      for (const id of relays) this.#departures.set(id, this.#hopDelayAt(id));
    else if (isUp(root)) {
      const { graph, root: source } = problemOf(network, { root, members: [], relays, hopDelay });
      const { distance } = pathsFrom(graph, graph.delay, source);
      for (const [v, id] of graph.ids.entries())
        if (distance[v] < Infinity) this.#departures.set(id, distance[v] + this.#hopDelayAt(id));
    }
  }

  /** The homes that have a link to a leaf, fastest first. */
  choicesOf(leaf: string): readonly string[] {
    let choices = this.#choices.get(leaf);
    if (!choices) {
      choices = this.#network
        .neighbours(leaf)
        .map((home) => ({ home, delay: this.delayVia(home, leaf) }))
        .filter(({ delay }) => delay < Infinity)
        .sort((a, b) => a.delay - b.delay)
        .map(({ home }) => home);
      this.#choices.set(leaf, choices);
    }
    return choices;
  }

  /** After a leaf's links have changed, or it has gone. */
  forget(leaf: string): void {
    this.#choices.delete(leaf);
  }

  /** From the root to a leaf, by the fastest route to a home. */
  delayVia(home: string | undefined, leaf: string): number {
    const departure = home === undefined ? undefined : this.#departures.get(home);
    if (home === undefined || departure === undefined) return Infinity;
    return departure + (this.#network.link(home, leaf)?.delay ?? Infinity);
  }

  /** The most delay from the root to a home at which a leaf of it is on time. */
  deadlineFor(home: string, leaf: string): number {
    const limit = optionFor(this.#settings, 'maxDelay', leaf);
    if (limit === Infinity) return limit;
    return limit - (this.#network.link(home, leaf)?.delay ?? 0) - this.#hopDelayAt(home);
  }

  /** Whether both have the same homes, each at no less than `share` of its delay in the other. */
  isLike(other: HomeRoutes, share: number): boolean {
    return (
      this.#departures.size === other.#departures.size &&
      [...this.#departures].every(([home, delay]) => {
        const otherDelay = other.#departures.get(home) ?? Infinity;
        return Math.min(delay, otherDelay) >= share * Math.max(delay, otherDelay);
      })
    );
  }

  #hopDelayAt(home: string): number {
    return home === this.#settings.root ? 0 : optionFor(this.#settings, 'hopDelay', home);
  }
}
