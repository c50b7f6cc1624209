import type { Edge } from '../trees/result/tree.js';

/** Two nodes that are neighbours in some tree, whichever way the edge points. */
export type Connection = readonly [a: string, b: string];

/** How a group's tree has changed. Remove the `removed` edges first, then add the `added`. */
export interface Change {
  readonly group: string;
  /** Rises with each change that the manager makes, to whichever group. */
  readonly version: number;
  /** Undefined if the group has no tree. */
  readonly root: string | undefined;
  /** The root before the call. */
  readonly formerRoot: string | undefined;
  /** The members that have come and gone. */
  readonly joined: readonly string[];
  readonly left: readonly string[];
  /** Parents come before their children. */
  readonly added: readonly Edge[];
  readonly removed: readonly Edge[];
  /** The connections that no tree needed before the call. Each is named by the first change that has it. */
  readonly opened: readonly Connection[];
  /** The connections that no tree needs after the call. Each is named by the last change that gives it up. */
  readonly closed: readonly Connection[];
  /** All the members that are now subscribed but not in the tree. */
  readonly detached: readonly string[];
}

/** What a join or a leave has done to its own group. */
export interface GroupChange extends Change {
  /** The changes that it has made to other groups, to be applied after this one. */
  readonly others: readonly Change[];
}
