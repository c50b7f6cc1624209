import { floats } from '../../network/graph/arrays.js';
import type { Graph } from '../../network/graph/graph.js';
import { type Constraints, optionFor } from './options.js';

/** What nodes add to the links that a tree uses. */
export interface Charges {
  /** The graph without them. */
  readonly links: Graph;
  /** By node; 0 for those that are exempt. */
  readonly rent: Float64Array;
  readonly hopDelay: Float64Array;
}

/** Undefined if no node has any. */
export function chargesOf(
  links: Graph,
  root: number,
  isTerminal: Uint8Array,
  constraints: Constraints,
): Charges | undefined {
  if (!constraints.rent && !constraints.hopDelay) return undefined;
  const rent = floats(links.size);
  const hopDelay = floats(links.size);
  for (let v = 0; v < links.forwarders; v++) {
    if (!isTerminal[v]) rent[v] = optionFor(constraints, 'rent', links.ids[v]);
    if (v !== root) hopDelay[v] = optionFor(constraints, 'hopDelay', links.ids[v]);
  }
  return rent.some(Boolean) || hopDelay.some(Boolean) ? { links, rent, hopDelay } : undefined;
}

/**
 * The graph in which an arc also costs the rent of the node that it enters, and also takes the hop delay of the
 * node that it leaves. A tree enters each node once, so an algorithm that goes by direction needs to know no more.
 */
export function chargedGraph({ links, rent, hopDelay }: Charges): Graph {
  const { size, start, to, allocator } = links;
  const delay = allocator.floats(to.length);
  const cost = allocator.floats(to.length);
  for (let u = 0; u < size; u++) {
    for (let arc = start[u], end = start[u + 1]; arc < end; arc++) {
      delay[arc] = hopDelay[u] + links.delay[arc];
      cost[arc] = links.cost[arc] + rent[to[arc]];
    }
  }
  return links.withWeights(delay, cost);
}
