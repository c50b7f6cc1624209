import { show } from '../errors.js';
import { ID, type NodeId } from '../ids.js';
import { checkValue, INTEGER, LIST, numeric, oneOf, orFunction, type Rules } from '../options.js';

export const OBJECTIVES = ['cost', 'delay', 'diameter'] as const;
export type Objective = (typeof OBJECTIVES)[number];

const MAX_EFFORT = 10_000;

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
  /** For `auto`: what to make small once the bounds are met. Default: `cost`. */
  readonly minimize?: Objective | undefined;
  /** For `auto`: how much work to do, as a multiple of the default. More is never worse. */
  readonly effort?: number | undefined;
  /** For `auto`: seeds its random choices. */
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
  minimize: oneOf(OBJECTIVES),
  effort: numeric(
    `a number from 0 to ${MAX_EFFORT}`,
    (effort) => effort >= 0 && effort <= MAX_EFFORT,
  ),
  seed: INTEGER,
};

export function maxDegreeOf(
  { maxDegree = Infinity }: Pick<Constraints, 'maxDegree'>,
  id: string,
): number {
  if (typeof maxDegree !== 'function') return maxDegree;
  const degree = maxDegree(id);
  if (!DEGREE.accepts(degree)) checkValue(`maxDegree(${show(id)})`, degree, DEGREE);
  return degree;
}
