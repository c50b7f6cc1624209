// What the commands and their pages say about one tree.
import { printable, show } from '../errors.js';
import { simulateFailure } from '../groups/failure.js';
import { optionFor } from '../trees/problem/options.js';
import type { Tree } from '../trees/result/tree.js';
import type { Input } from './input.js';
import { counted, formatNames, formatNumber, roundedUp } from './text.js';

/** Each repair takes about as long as a build, so only the busiest forwarders get one. */
const MAX_REPAIRS = 100;

/** How near the optimum a tree is, if that is known and it is within its bounds. */
export function describeGap({
  metrics: { cost },
  lowerBound,
  violations,
}: Pick<Tree, 'metrics' | 'lowerBound' | 'violations'>): string | undefined {
  if (violations.length > 0) return undefined;
  if (lowerBound === cost) return 'optimal';
  return lowerBound
    ? `at most ${(Math.ceil(1000 * (cost / lowerBound - 1)) / 10).toFixed(1)}% above the optimum`
    : undefined;
}

/** A sentence for each kind of bound that no tree can meet. */
export function describeUnattainable({ unattainable }: Tree): string[] {
  return (['delay', 'hops'] as const).flatMap((kind) => {
    const missed = unattainable.filter(({ bound }) => bound === kind);
    if (missed.length === 0) return [];
    const { node, least } = missed.reduce((a, b) => (b.least > a.least ? b : a));
    const limit = roundedUp(least, 5);
    const best = kind === 'delay' ? 'fastest route' : 'route with the fewest hops';
    return `No tree can meet the limit on ${kind} for ${counted(missed.length, 'member')}: the ${best} to ${show(node)} takes ${limit}, so the limit must be at least that.`;
  });
}

export interface Forwarder {
  readonly node: string;
  readonly role: 'root' | 'member' | 'relay';
  readonly children: number;
  /** The members that get their updates through it, and so are cut off if it fails. */
  readonly serves: number;
  /** Undefined for the root, and for all but the busiest of a large tree. */
  readonly failure:
    | {
        cutOff: readonly string[];
        detached: readonly string[];
        /** Relays outside the tree that would have to be rented to leave out fewer, or to miss fewer bounds. */
        spares: readonly string[];
        cost: number;
        delay: number;
        missedBounds: number;
      }
    | undefined;
}

/** The nodes that send to others, the busiest first. A repair may use a relay outside the tree only if that has no rent. */
export function forwardersOf({ network, options }: Input, tree: Tree): Forwarder[] {
  const members = new Set(options.members);
  const offered = Array.from(options.relays ?? network.nodes(), String);
  const isAtHand = (id: string): boolean =>
    tree.has(id) || members.has(id) || optionFor(options, 'rent', id) === 0;
  const atHand = { ...options, relays: offered.filter(isAtHand) };
  const failureOf = (node: string): Forwarder['failure'] => {
    const { cutOff, repaired, detached } = simulateFailure(network, atHand, tree, node);
    if (!repaired) return undefined;
    const missedBounds = repaired.violations.length;
    const mayGain = detached.length + missedBounds > 0 && atHand.relays.length < offered.length;
    const widened = mayGain ? simulateFailure(network, options, tree, node) : undefined;
    const other = widened?.repaired;
    const gains =
      other &&
      (widened.detached.length - detached.length || other.violations.length - missedBounds) < 0;
    const spares = gains ? offered.filter((id) => other.has(id) && !isAtHand(id)) : [];
    const { cost, delay } = repaired.metrics;
    return { cutOff, detached, spares, cost, delay, missedBounds };
  };
  const served = new Map<string, number>();
  for (const [parent, child] of tree.edges.toReversed())
    served.set(
      parent,
      (served.get(parent) ?? 0) + (served.get(child) ?? 0) + Number(members.has(child)),
    );
  return [...served]
    .reverse()
    .sort((a, b) => b[1] - a[1] || Number(b[0] === tree.root) - Number(a[0] === tree.root))
    .map(([node, serves], place) => {
      const role = node === tree.root ? 'root' : members.has(node) ? 'member' : 'relay';
      const failure = place <= MAX_REPAIRS ? failureOf(node) : undefined;
      return { node, role, children: tree.children(node).length, serves, failure };
    });
}

export function forwarderRows(forwarders: readonly Forwarder[]): string[][] {
  const hasSpares = forwarders.some(({ failure }) => failure?.spares.length);
  const header = [
    'forwarder',
    'role',
    'children',
    'serves',
    'cost after repair',
    'delay after repair',
    'missed bounds',
    'left out',
    ...(hasSpares ? ['would have to be rented'] : []),
    'cut off if it fails',
  ];
  const rows = forwarders.map(({ node, role, children, serves, failure }) => {
    const after = failure
      ? [
          formatNumber(failure.cost),
          formatNumber(failure.delay),
          String(failure.missedBounds),
          String(failure.detached.length),
        ]
      : ['-', '-', '-', '-'];
    const spares = hasSpares ? [formatNames(failure?.spares ?? []) || '-'] : [];
    const cutOff = failure
      ? formatNames(failure.cutOff)
      : role === 'root'
        ? 'everyone'
        : 'all that it serves';
    return [printable(node), role, String(children), String(serves), ...after, ...spares, cutOff];
  });
  return [header, ...rows];
}
