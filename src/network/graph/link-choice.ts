import { flags, floats, ints } from './arrays.js';
import { Graph } from './graph.js';

/** Some of a graph's links. */
export class LinkChoice {
  readonly #graph: Graph;
  /** By arc; set for both arcs of a link. */
  readonly #chosen: Uint8Array;
  #arcs = 0;

  constructor(graph: Graph) {
    this.#graph = graph;
    this.#chosen = flags(graph.to.length);
  }

  /** Chooses the link that leads from `u` to `v`, if there is one. */
  add(u: number, v: number): void {
    const arc = this.#graph.arc(u, v);
    if (arc >= 0) this.#addArc(u, arc);
  }

  /** Chooses the links from `u` to the nodes that are flagged in `targets`. */
  addAll(u: number, targets: Uint8Array): void {
    const { start, to, delay } = this.#graph;
    for (let arc = start[u], end = start[u + 1]; arc < end; arc++) {
      if (targets[to[arc]] && delay[arc] < Infinity) this.#addArc(u, arc);
    }
  }

  /** Of those links that are not yet chosen, chooses that by which `u` is cheapest to enter, and says whether there was one. */
  addCheapest(u: number, targets: Uint8Array): boolean {
    const { start, to, cost } = this.#graph.reversed;
    const chosen = this.#chosen;
    let least = Infinity;
    let best = -1;
    for (let arc = start[u], end = start[u + 1]; arc < end; arc++) {
      if (cost[arc] < least && targets[to[arc]] && !chosen[arc]) {
        least = cost[arc];
        best = arc;
      }
    }
    if (best >= 0) this.#addArc(u, best);
    return best >= 0;
  }

  /** The graph of the same nodes, numbered alike, with the chosen links alone. */
  toGraph(): Graph {
    const graph = this.#graph;
    const chosen = this.#chosen;
    const start = ints(graph.size + 1);
    const to = ints(this.#arcs);
    const delay = floats(this.#arcs);
    const cost = graph.cost === graph.delay ? delay : floats(this.#arcs);
    for (let u = 0, count = 0; u < graph.size; start[++u] = count) {
      for (let arc = graph.start[u], end = graph.start[u + 1]; arc < end; arc++) {
        if (!chosen[arc]) continue;
        to[count] = graph.to[arc];
        delay[count] = graph.delay[arc];
        cost[count++] = graph.cost[arc];
      }
    }
    return new Graph(
      graph.ids,
      graph.forwarders,
      { start, to, delay, cost },
      { isSymmetric: graph.isSymmetric, isDirected: graph.isDirected },
    );
  }

  #addArc(u: number, arc: number): void {
    if (this.#chosen[arc]) return;
    const graph = this.#graph;
    this.#chosen[arc] = 1;
    this.#chosen[graph.anyArc(graph.to[arc], u)] = 1;
    this.#arcs += 2;
  }
}
