import { ID, type NodeId } from '../network/values.js';
import { INTEGER, LIST, numeric, orFunction, type Rules } from '../options.js';

/** What a tree must respect, whoever its members are. */
export interface Constraints {
  /** Nodes that never forward. The root still sends. */
  readonly leaves?: Iterable<NodeId> | ((id: string) => boolean) | undefined;
  /** The most delay from the root to a member, inclusive. */
  readonly maxDelay?: number | undefined;
  /** The same, as a multiple of the farthest member's fastest route. The tighter bound holds. */
  readonly maxStretch?: number | undefined;
  /** The most neighbours of a node, its parent included. */
  readonly maxDegree?: number | ((id: string) => number) | undefined;
  /** For `sspt`: the hub, which is always permitted. Default: the root. */
  readonly server?: NodeId | undefined;
  readonly seed?: number | undefined;
}

/** A group, and the nodes that may carry its traffic. */
export interface Group {
  readonly root: NodeId;
  readonly members: Iterable<NodeId>;
  /** The non-members that may forward. Default: all of them. */
  readonly relays?: Iterable<NodeId> | undefined;
}

export const DEGREE = numeric(
  'a whole number of at least 1 (or Infinity)',
  (degree) => degree >= 1 && Math.floor(degree) === degree,
);

export const CONSTRAINT_RULES: Rules<Constraints> = {
  leaves: orFunction(LIST),
  maxDelay: numeric('a number of at least 0', (delay) => delay >= 0),
  maxStretch: numeric('a number of at least 1', (stretch) => stretch >= 1),
  maxDegree: orFunction(DEGREE),
  server: ID,
  seed: INTEGER,
};
