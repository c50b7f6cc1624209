// What a manager tells one node's `Router`. It is plain JSON.

export interface Routes {
  /** The node that they are for. */
  readonly node: string;
  /** Drawn by the manager at its start. Of two managers, a router follows the one whose first routes reached it last. */
  readonly epoch: number;
  /** The manager's version when they were made. Of two routes for one group, the later holds. */
  readonly version: number;
  /** Whether the node is in no other groups than these. */
  readonly isComplete: boolean;
  readonly groups: readonly GroupRoute[];
}

/** A node's part in one group. One that is neither a member, nor the root, nor anybody's neighbour has none. */
export interface GroupRoute {
  readonly group: string;
  readonly isMember: boolean;
  readonly isRoot: boolean;
  /** Its neighbours in the tree: those that it dials, and those that dial it. */
  readonly dials: readonly string[];
  readonly accepts: readonly string[];
  /** For a tile's group: how many tiles away the member is. Else 0. */
  readonly distance: number;
}
