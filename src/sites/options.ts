import { ArborcastError } from '../errors.js';
import { ID, type NodeId } from '../ids.js';
import {
  CHANCE,
  COUNT,
  checkOptions,
  checkValue,
  FUNCTION,
  LIST,
  oneOf,
  orFunction,
  POSITIVE_COUNT,
  type Rules,
  required,
  rule,
} from '../options.js';
import { type ByNode, CHARGE, CONSTRAINT_RULES, LIMIT } from '../trees/problem/options.js';

export const SITE_OBJECTIVES = ['mean', 'worst', 'cost'] as const;
export type SiteObjective = (typeof SITE_OBJECTIVES)[number];

/** This share of the weight, from 0 to 1, is to have at most this delay. */
export interface DelayTarget {
  readonly share: number;
  readonly delay: number;
}

/** What is sent in one billing period, in the unit that the links' costs are for. Each is 0 if left out. */
export interface SiteTraffic {
  /** The traffic to each unit of a member's weight. */
  readonly perWeight?: number | undefined;
  /** The traffic to each site. */
  readonly perRelay?: number | undefined;
}

export interface SiteOptions {
  /** The most sites, the existing ones included. It is optional under `minimize: 'cost'`. */
  readonly count?: number | undefined;
  /** The nodes at which a relay could stand. Default: all. */
  readonly candidates?: Iterable<NodeId> | undefined;
  /** Sites that stay. They need not be among the candidates. */
  readonly existing?: Iterable<NodeId> | undefined;
  /** Who must be served. Default: every node but the root. */
  readonly members?: Iterable<NodeId> | undefined;
  /** How much a member counts, such as the players in its city. Default: 1. */
  readonly weight?: ByNode | undefined;
  /** Where updates come from. It feeds the sites, and may serve members itself. */
  readonly root?: NodeId | undefined;
  /** The most weight that a site or the root serves. Default: no limit. */
  readonly capacity?: ByNode | undefined;
  readonly target?: DelayTarget | undefined;
  /** The most delay to a member, inclusive. */
  readonly maxDelay?: ByNode | undefined;
  /** Added to the delay of all that a site passes on. */
  readonly hopDelay?: ByNode | undefined;
  /** The members' weighted mean delay, their worst, or the bill. Default: `mean`. */
  readonly minimize?: SiteObjective | undefined;
  /** What a site costs for one billing period. */
  readonly rent?: ByNode | undefined;
  readonly traffic?: SiteTraffic | undefined;
  /** How much work to do, as a multiple of the default. */
  readonly effort?: number | undefined;
  readonly seed?: number | undefined;
  /** Called now and then during a long search. */
  readonly onProgress?: ((done: number, total: number) => void) | undefined;
}

const OBJECT = rule('an object', (value) => typeof value === 'object' && value !== null);

const RULES: Rules<SiteOptions> = {
  count: rule('anything', () => true),
  candidates: LIST,
  existing: LIST,
  members: LIST,
  weight: orFunction(CHARGE),
  root: ID,
  capacity: orFunction(LIMIT),
  target: OBJECT,
  maxDelay: CONSTRAINT_RULES.maxDelay,
  hopDelay: CONSTRAINT_RULES.hopDelay,
  minimize: oneOf(SITE_OBJECTIVES),
  rent: CONSTRAINT_RULES.rent,
  traffic: OBJECT,
  effort: CONSTRAINT_RULES.effort,
  seed: CONSTRAINT_RULES.seed,
  onProgress: FUNCTION,
};

export function checkSiteOptions(options: SiteOptions): void {
  checkOptions('chooseRelays', options, RULES);
  const { count, root, target, traffic, minimize, rent } = options;
  if (target) checkOptions('target', target, { share: required(CHANCE), delay: required(LIMIT) });
  if (traffic) checkOptions('traffic', traffic, { perWeight: CHARGE, perRelay: CHARGE });
  if (count !== undefined) checkValue('count', count, root === undefined ? POSITIVE_COUNT : COUNT);
  else if (minimize !== 'cost')
    throw new ArborcastError(
      'INVALID_OPTION',
      "Give a `count`, the most sites to choose; or `minimize: 'cost'`, which finds their number.",
    );
  if (root === undefined && traffic?.perRelay)
    throw new ArborcastError(
      'INVALID_OPTION',
      '`perRelay` is what a root sends to each site. Give a `root`, or leave it out.',
    );
  if (minimize === 'cost' && (rent ?? traffic?.perWeight ?? traffic?.perRelay) === undefined)
    throw new ArborcastError(
      'INVALID_OPTION',
      "Nothing is billed, so `minimize: 'cost'` has nothing to go by. Give a `rent`, or the traffic as `perWeight` and `perRelay`. With `rent: 1` alone it finds the fewest sites.",
    );
}
