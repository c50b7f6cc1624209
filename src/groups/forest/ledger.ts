/** The edges between two nodes, over all trees. Both ends hold the same record. */
interface EdgeCount {
  edges: number;
}

/** The connections that all trees together ask of each node. Nodes are indices in the network. */
export class Ledger {
  /** By node, and by its neighbour. */
  readonly #connections: (Map<number, EdgeCount> | undefined)[] = [];

  /** The distinct neighbours of a node over all trees. */
  neighbours(node: number): Iterable<number> {
    return this.#connections[node]?.keys() ?? [];
  }

  connectionCount(node: number): number {
    return node < this.#connections.length ? (this.#connections[node]?.size ?? 0) : 0;
  }

  /** The number of trees in which two nodes are neighbours. */
  edgesBetween(a: number, b: number): number {
    return a < this.#connections.length ? (this.#connections[a]?.get(b)?.edges ?? 0) : 0;
  }

  /** Counts one more edge, and says whether it is the first between its ends. */
  add(parent: number, child: number): boolean {
    const known = this.#of(child).get(parent);
    if (known) {
      known.edges++;
      return false;
    }
    const connection = { edges: 1 };
    this.#of(child).set(parent, connection);
    this.#of(parent).set(child, connection);
    return true;
  }

  /** Counts one edge less, and says whether it was the last between its ends. */
  remove(parent: number, child: number): boolean {
    if (--(this.#of(child).get(parent) as EdgeCount).edges > 0) return false;
    this.#of(child).delete(parent);
    this.#of(parent).delete(child);
    return true;
  }

  #of(node: number): Map<number, EdgeCount> {
    const connections = this.#connections;
    while (connections.length <= node) connections.push(undefined);
    connections[node] ??= new Map();
    return connections[node];
  }
}
