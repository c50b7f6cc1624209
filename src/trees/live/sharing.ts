import { Columns, FLOAT_ZERO, NO_FLOATS, NO_INTS } from '../../network/graph/arrays.js';

/** What the other trees on the same machines mean for one tree. Nodes are those of its view. */
export interface Tolls {
  /** Whether the link that was last priced is held open by no other tree. Always false where connections are not limited. */
  readonly opens: boolean;
  /** By node: the most connections that the tree may open beside those of the others. */
  readonly maxOpened: ArrayLike<number>;
  /** What an edge adds to the objective for the capacity and the connections that it takes. It sets `opens`. */
  priceOf(parent: number, child: number): number;
}

/** A live tree's account of the tolls that it pays and the connections that it opens. */
export class Sharing {
  readonly tolls: Tolls;
  /** The sum of the edges' tolls. */
  toll = FLOAT_ZERO;
  /** By node: the toll of the edge from its parent, and whether that opens a connection. */
  edgeToll = NO_FLOATS;
  edgeOpens = NO_INTS;
  /** By node: its edges that open a connection. */
  opened = NO_INTS;

  constructor(tolls: Tolls) {
    this.tolls = tolls;
  }

  grow(length: number): void {
    const columns = new Columns(length, 1, 2);
    this.edgeToll = columns.floats(this.edgeToll);
    this.edgeOpens = columns.ints(this.edgeOpens);
    this.opened = columns.ints(this.opened);
  }

  /** Forgets all edges. */
  reset(): void {
    this.toll = 0;
    this.opened.fill(0);
  }

  /** Counts an edge in, and returns at how many of its ends it is one connection too many. */
  add(node: number, above: number): number {
    const { tolls, opened } = this;
    this.edgeToll[node] = tolls.priceOf(above, node);
    this.toll += this.edgeToll[node];
    this.edgeOpens[node] = tolls.opens ? 1 : 0;
    if (!tolls.opens) return 0;
    return +(++opened[node] > tolls.maxOpened[node]) + +(++opened[above] > tolls.maxOpened[above]);
  }

  /** Counts an edge out, and returns at how many of its ends it was one connection too many. */
  remove(node: number, above: number): number {
    const { opened } = this;
    const { maxOpened } = this.tolls;
    this.toll -= this.edgeToll[node];
    if (!this.edgeOpens[node]) return 0;
    return +(opened[node]-- > maxOpened[node]) + +(opened[above]-- > maxOpened[above]);
  }

  /** Whether a node can open this many more connections. */
  hasRoom(node: number, more: number): boolean {
    return this.opened[node] + more <= this.tolls.maxOpened[node];
  }
}
