import { ID, type NodeId } from '../ids.js';
import { BOOLEAN, LIST, oneOf, orFunction, orNull, POSITIVE, type Rules } from '../options.js';
import { type ReducerName, reducers, TUNING_RULES, type Tuning } from '../reducers/reduce.js';
import { ALGORITHM, type AlgorithmChoice } from '../trees/algorithms/solve.js';
import {
  type ByNode,
  CONSTRAINT_RULES,
  type Constraints,
  DEGREE,
  LIMIT,
} from '../trees/problem/options.js';

export const STRATEGIES = ['repair', 'rebuild'] as const;
export type Strategy = (typeof STRATEGIES)[number];

/** Chooses a root from a group's members, the longest-standing first. */
export type RootFunction = (group: string, members: readonly string[]) => NodeId;

/** The options that a manager has for all groups, and that `configure` changes for one. */
export interface TreeChoices extends Constraints, Tuning {
  /** A group needs a root or `senders`. */
  readonly root?: NodeId | RootFunction | undefined;
  /** What a group's senders publish together, in the unit of `capacity`. Default: 1. */
  readonly rate?: number | undefined;
  /** Default: `none`, which offers the whole pool. */
  readonly reducer?: ReducerName | 'none' | undefined;
  /** Default: `repair` for `auto`, and `rebuild` for any other algorithm. */
  readonly strategy?: Strategy | undefined;
  readonly algorithm?: AlgorithmChoice | undefined;
}

/** The options that hold for all groups together. */
export interface SharedOptions {
  /** The non-members that may relay. Default: none. */
  readonly pool?: Iterable<NodeId> | undefined;
  /** The most that a node sends: over all groups, the rate times its copies of one message. */
  readonly capacity?: ByNode | undefined;
  /** The most distinct neighbours of a node over all groups. */
  readonly maxConnections?: ByNode | undefined;
  /** Whether two members without a link may be joined, at weights estimated from their links to the root and the pool. */
  readonly estimate?: boolean | undefined;
}

/** A group's own options. */
export interface Configuration extends TreeChoices {
  /** The pool nodes that this group may use. Default: all. */
  readonly relays?: Iterable<NodeId> | undefined;
}

/** What `configure` takes. Null gives an option back to the manager. */
export type ConfigureOptions = {
  readonly [Name in keyof Configuration]?: Configuration[Name] | null;
};

export const CHOICE_RULES: Rules<TreeChoices> = {
  root: orFunction(ID),
  rate: POSITIVE,
  reducer: oneOf(['none', ...reducers]),
  strategy: oneOf(STRATEGIES),
  algorithm: ALGORITHM,
  ...CONSTRAINT_RULES,
  ...TUNING_RULES,
};

export const SHARED_RULES: Rules<SharedOptions> = {
  pool: LIST,
  capacity: orFunction(LIMIT),
  maxConnections: orFunction(DEGREE),
  estimate: BOOLEAN,
};

export const CONFIGURE_RULES = Object.fromEntries(
  Object.entries({ ...CHOICE_RULES, relays: LIST }).map(([name, rule]) => [name, orNull(rule)]),
) as Rules<ConfigureOptions>;
