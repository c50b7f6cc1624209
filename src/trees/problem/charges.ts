import { floats } from '../../network/graph/arrays.js';
import type { Graph } from '../../network/graph/graph.js';

/** What nodes add to the links that a tree uses. */
export interface Charges {
  /** The graph without the charges. */
  readonly links: Graph;
  /** Each node's rent; 0 for those that are exempt. */
  readonly rent: Float64Array;
  readonly hopDelay: Float64Array;
}

/** Each node's rent and hop delay; undefined where no node has any. */
interface Rates {
  readonly rent: ((node: number) => number) | undefined;
  readonly hopDelay: ((node: number) => number) | undefined;
}

/** The charges; undefined if no node has any. `onlySender` has no hop delay; it is −1 if several nodes send. */
export function chargesOf(
  links: Graph,
  onlySender: number,
  isTerminal: Uint8Array,
  rates: Rates,
): Charges | undefined {
  if (!rates.rent && !rates.hopDelay) return undefined;
  const rent = floats(links.size);
  const hopDelay = floats(links.size);
  for (let v = 0; v < links.forwarders; v++) {
    if (rates.rent && !isTerminal[v]) rent[v] = rates.rent(v);
    if (rates.hopDelay && v !== onlySender) hopDelay[v] = rates.hopDelay(v);
  }
  return rent.some(Boolean) || hopDelay.some(Boolean) ? { links, rent, hopDelay } : undefined;
}

/**
 * The graph in which an arc also costs the rent of the node that it enters, and also takes the hop delay of the
 * node that it leaves. A tree enters each node once, so an algorithm that goes by direction needs to know no more.
 */
export function chargedGraph({ links, rent, hopDelay }: Charges): Graph {
  const { size, start, to } = links;
  const delay = floats(to.length);
  const cost = floats(to.length);
  for (let u = 0; u < size; u++) {
    for (let arc = start[u], end = start[u + 1]; arc < end; arc++) {
      delay[arc] = hopDelay[u] + links.delay[arc];
      cost[arc] = links.cost[arc] + rent[to[arc]];
    }
  }
  return links.withWeights(delay, cost);
}
