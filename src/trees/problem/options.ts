import { show } from '../../errors.js';
import { ID, type NodeId } from '../../ids.js';
import { isWeight } from '../../network/model/values.js';
import {
  checkValue,
  INTEGER,
  LIST,
  numeric,
  oneOf,
  orFunction,
  type Rules,
  rule,
} from '../../options.js';

export const OBJECTIVES = ['cost', 'delay', 'diameter'] as const;
export type Objective = (typeof OBJECTIVES)[number];

const MAX_EFFORT = 10_000;

/** One number for all nodes, or a function that gives each its own. */
export type ByNode = number | ((id: string) => number);

/** What a tree must respect, whoever its members are. */
export interface Constraints {
  /** Who sends: `'all'` is the members, and the root if one is given. Default: the root alone. */
  readonly senders?: 'all' | Iterable<NodeId> | undefined;
  /** Nodes that never forward. They may still send. */
  readonly leaves?: Iterable<NodeId> | ((id: string) => boolean) | undefined;
  /** The most delay from a sender to a member, inclusive. */
  readonly maxDelay?: ByNode | undefined;
  /** A bound on delay as a multiple of the longest of the fastest routes from a sender to a member. The tighter bound holds. */
  readonly maxStretch?: number | undefined;
  /** The most neighbours of a node, its parent included. */
  readonly maxDegree?: ByNode | undefined;
  /** The most edges from a sender to a member. */
  readonly maxHops?: number | undefined;
  /** Added to the cost for each non-member that is used. */
  readonly rent?: ByNode | undefined;
  /** Added to the delay at each node that forwards, but for the sender. */
  readonly hopDelay?: ByNode | undefined;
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
export interface Participants {
  /** With `senders` it is optional, and says which way the edges point. */
  readonly root?: NodeId | undefined;
  readonly members: Iterable<NodeId>;
  /** The non-members that may forward. Default: all of them. */
  readonly relays?: Iterable<NodeId> | undefined;
}

export const DEGREE = numeric(
  'a whole number of at least 1 (or Infinity)',
  (degree) => degree >= 1 && Math.floor(degree) === degree,
);

export const LIMIT = numeric('a number of at least 0', (limit) => limit >= 0);
export const CHARGE = rule('a finite number of at least 0', isWeight);

/** What each option that may be a function must give, and what holds without it. */
const BY_NODE = {
  maxDelay: { rule: LIMIT, unset: Infinity },
  maxDegree: { rule: DEGREE, unset: Infinity },
  capacity: { rule: LIMIT, unset: Infinity },
  maxConnections: { rule: DEGREE, unset: Infinity },
  weight: { rule: CHARGE, unset: 1 },
  rent: { rule: CHARGE, unset: 0 },
  hopDelay: { rule: CHARGE, unset: 0 },
};

export const CONSTRAINT_RULES: Rules<Constraints> = {
  senders: rule("'all' or a list of ids", (value) => value === 'all' || LIST.accepts(value)),
  leaves: orFunction(LIST),
  maxDelay: orFunction(LIMIT),
  maxStretch: numeric('a number of at least 1', (stretch) => stretch >= 1),
  maxDegree: orFunction(DEGREE),
  maxHops: DEGREE,
  rent: orFunction(CHARGE),
  hopDelay: orFunction(CHARGE),
  server: ID,
  minimize: oneOf(OBJECTIVES),
  effort: numeric(
    `a number from 0 to ${MAX_EFFORT}`,
    (effort) => effort >= 0 && effort <= MAX_EFFORT,
  ),
  seed: INTEGER,
};

/** One node's value of an option that may be a function. */
export function optionFor(
  constraints: { readonly [Name in keyof typeof BY_NODE]?: ByNode | undefined },
  option: keyof typeof BY_NODE,
  id: string,
): number {
  const given = constraints[option];
  if (typeof given !== 'function') return given ?? BY_NODE[option].unset;
  const value = given(id);
  const expected = BY_NODE[option].rule;
  if (!expected.accepts(value)) checkValue(`${option}(${show(id)})`, value, expected);
  return value;
}
