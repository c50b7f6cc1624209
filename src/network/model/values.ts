import { ArborcastError, show } from '../../errors.js';
import { BOOLEAN, type Rules } from '../../options.js';

/** One direction of a link. */
export interface Link {
  readonly delay: number;
  readonly cost: number;
}

/** A link as callers give it: the cost defaults to the delay. */
export interface LinkInput {
  readonly delay: number;
  readonly cost?: number | undefined;
}

/**
 * New weights for a link: in both directions, or with `oneWay` only from its first node to its second. Without a
 * `cost`, one that was given earlier stays.
 */
export interface LinkChange extends LinkInput {
  readonly oneWay?: boolean | undefined;
  /** Like `oneWay`, but a new link then exists in that direction only. */
  readonly directed?: boolean | undefined;
}

/** The weights of a direction in which a link does not exist. */
export const NO_WAY: LinkInput = { delay: Infinity };

/** Both directions of a link, from one node and back to it. One may be `NO_WAY`. */
export interface LinkPair {
  readonly there: LinkInput;
  readonly back: LinkInput;
}

export interface NetworkOptions {
  /** Gives both directions of each link the mean of the two. Default: false. */
  readonly symmetric?: boolean | undefined;
}

export interface LoadOptions extends NetworkOptions {
  /** Whether a link that is given in one direction exists in that direction only. Default: it stands for both. */
  readonly directed?: boolean | undefined;
}

export const LOAD_RULES: Rules<LoadOptions> = { symmetric: BOOLEAN, directed: BOOLEAN };

export function symmetricError(): ArborcastError {
  return new ArborcastError(
    'INVALID_OPTION',
    '`symmetric` takes the mean of two directions, but some links exist in only one. Leave it out, or load the network with `directed: false`.',
  );
}

const MAX_NODES = 2_000_000;
const MAX_LINKS = 10_000_000;
/** Small enough that no sum of weights overflows. */
const MAX_WEIGHT = 1e100;

export function isWeight(value: unknown): value is number {
  return typeof value === 'number' && value >= 0 && value <= MAX_WEIGHT;
}

/** The error for a link whose delay or cost is not a weight. `place` says where it was read. */
export function weightError(
  source: string,
  target: string,
  { delay, cost }: { delay: unknown; cost: unknown },
  place?: string,
): ArborcastError {
  const [name, value] = isWeight(delay) ? ['cost', cost] : ['delay', delay];
  const link = `The link from ${show(source)} to ${show(target)}${place ? ` (${place})` : ''}`;
  const found = value === undefined || value === '' ? `no ${name}` : `the ${name} ${show(value)}`;
  return new ArborcastError(
    'INVALID_WEIGHT',
    `${link} has ${found}. Give it a number from 0 to ${MAX_WEIGHT}, or leave the link out.`,
  );
}

export function meanOf(there: Link, back: Link): Link {
  return { delay: (there.delay + back.delay) / 2, cost: (there.cost + back.cost) / 2 };
}

export function checkSize(nodes: number, links: number): void {
  if (nodes <= MAX_NODES && links <= MAX_LINKS) return;
  const found = nodes > MAX_NODES ? `${nodes} nodes` : `${links} links`;
  throw new ArborcastError(
    'TOO_LARGE',
    `A network of ${found} is too large: the limits are ${MAX_NODES} nodes and ${MAX_LINKS} links.`,
  );
}
