// A plan in sentences.
import { printable } from '../../errors.js';
import { difference } from '../../sites/fleet/plan.js';
import type { Sites, SiteViolation } from '../../sites/result.js';
import { optionFor } from '../../trees/problem/options.js';
import {
  counted,
  formatApart,
  formatNames,
  formatNumber,
  formatShare,
  roundedUp,
} from '../text.js';
import type { PlannedFleet } from './planning.js';

const AIMS = { mean: 'mean delay', worst: 'worst delay', cost: 'bill' } as const;
/** The missed limits of each kind that get a sentence of their own. */
const MAX_TOLD = 3;

export function isBilled({ options }: PlannedFleet): boolean {
  return options.rent !== undefined || options.traffic !== undefined;
}

/** What to rent, what that gives and costs, and what it misses. */
export function describeAnswer(fleet: PlannedFleet): string[] {
  const { plan, options } = fleet;
  const { target, count, minimize = 'mean' } = options;
  const { relays, cost, violations } = plan;
  const within = count !== undefined ? ` with at most ${counted(count, 'site')}` : '';
  const onTarget = target
    ? ` ${formatShare(plan.share)} of the weight is within ${delayText(fleet, target.delay)}.`
    : '';
  const items = `: ${formatNumber(cost.rent)} for rent, ${formatNumber(cost.feeds)} for feeding the sites, and ${formatNumber(cost.members)} for the traffic to the members`;
  return [
    describeSites(fleet),
    violations.length > 0
      ? `No plan was found that meets every limit${within}. This one comes nearest.`
      : `This plan has the least ${AIMS[minimize]} that was found${within}${hasLimits(fleet) ? ', and meets every limit' : ''}.`,
    ...describeViolations(fleet),
    ...describeCeiling(fleet),
    ...(minimize !== 'cost' && relays.length < Math.min(count ?? 0, options.candidates.length)
      ? [
          `${counted(relays.length, 'site')} ${relays.length === 1 ? 'does' : 'do'} as well as ${count}.`,
        ]
      : []),
    `The mean delay is ${delayText(fleet, plan.mean)}, and the worst ${delayText(fleet, plan.worst)}.${onTarget}`,
    ...(isBilled(fleet)
      ? [`The bill is ${formatNumber(cost.total)}${options.traffic ? items : ', all of it rent'}.`]
      : []),
    ...(fleet.isModelled ? ['The delays are modelled from distance, not measured.'] : []),
  ];
}

/** What one site more, and one fewer, would change. */
export function describeAlternatives(fleet: PlannedFleet): string[] {
  const { plan, curve, options } = fleet;
  const { length } = plan.relays;
  const [more, fewer] = [curve.get(length + 1), curve.get(length - 1)];
  const noMore =
    length === options.candidates.length
      ? 'No candidate is left for one site more.'
      : 'One site more would not help.';
  const noFewer =
    length === options.existing.length
      ? 'There cannot be fewer sites.'
      : 'With one site fewer, not every member could be served.';
  return [
    more && more.relays.length > length
      ? `With one site more ${describeChange(fleet, more)}`
      : noMore,
    fewer ? `With one site fewer ${describeChange(fleet, fewer)}` : noFewer,
  ];
}

function delayText({ unit }: PlannedFleet, delay: number): string {
  return `${formatNumber(delay)}${unit ? ` ${unit}` : ''}`;
}

function hasLimits({ options: { target, capacity, maxDelay } }: PlannedFleet): boolean {
  return (target ?? capacity ?? maxDelay) !== undefined;
}

function describeSites({ plan, options: { existing, root } }: PlannedFleet): string {
  const added = plan.relays.filter((id) => !existing.includes(id));
  if (plan.relays.length === 0)
    return `Rent no site: ${printable(root as string)} serves everyone.`;
  if (existing.length === 0) return `Rent ${counted(added.length, 'site')}: ${formatNames(added)}.`;
  return `Keep ${formatNames(existing)}, and rent ${added.length > 0 ? `${added.length} more: ${formatNames(added)}` : 'no more'}.`;
}

function describeViolations({ plan: { violations, sites } }: PlannedFleet): string[] {
  const sentence = ({ bound, node = '', value, limit }: SiteViolation): string => {
    if (bound === 'share')
      return `Missed: ${formatShare(value)} of the weight is on target, not ${Number((100 * limit).toPrecision(12))}%.`;
    const [has, may] = formatApart(value, limit);
    return bound === 'capacity'
      ? `Missed: ${printable(node)} serves ${has}, above its capacity of ${may}.`
      : `Missed: ${printable(node)} has a delay of ${has}, above its limit of ${may}.`;
  };
  const told = (['capacity', 'delay', 'share'] as const).flatMap((kind) => {
    const missed = violations
      .filter(({ bound }) => bound === kind)
      .sort((a, b) => b.value - b.limit - (a.value - a.limit));
    const rest = missed.length - MAX_TOLD;
    return [
      ...missed.slice(0, MAX_TOLD).map(sentence),
      ...(rest > 0
        ? [`Missed: ${rest} more ${kind === 'delay' ? 'limits on delay' : 'capacities'}.`]
        : []),
    ];
  });
  const lack = [...sites.values()].reduce((sum, { load, capacity }) => sum + load - capacity, 0);
  return lack > 0 ? [...told, `Together these sites lack room for ${formatNumber(lack)}.`] : told;
}

/** If no plan at all can meet the target: the best share at its delay, and the least delay for its share. */
function describeCeiling(fleet: PlannedFleet): string[] {
  const { fastest, options } = fleet;
  const { target } = options;
  if (!fastest || !target || !fastest.violations.some(({ bound }) => bound === 'share')) return [];
  const weighed = [...fastest.delays]
    .map(([id, delay]) => ({ delay, weight: optionFor(options, 'weight', id) }))
    .sort((a, b) => a.delay - b.delay);
  let lacking = target.share * weighed.reduce((sum, { weight }) => sum + weight, 0);
  const last = weighed.find(({ weight }) => {
    lacking -= weight;
    return lacking <= 0;
  });
  return [
    `No plan can meet this target. With every candidate and no capacities, ${formatShare(fastest.share)} would be on target, and your share would need a delay of ${delayText(fleet, roundedUp(last?.delay ?? fastest.worst))}.`,
  ];
}

function describeChange(fleet: PlannedFleet, other: Sites): string {
  const { plan, options } = fleet;
  const added = other.relays.filter((id) => !plan.relays.includes(id));
  const dropped = plan.relays.filter((id) => !other.relays.includes(id));
  const steps = [
    ...(added.length > 0 ? [`add ${formatNames(added, 4)}`] : []),
    ...(dropped.length > 0 ? [`drop ${formatNames(dropped, 4)}`] : []),
  ];
  const change = (name: string, from: number, to: number, unit = ''): string => {
    if (difference(from, to) === 0) return `the ${name} stays at ${formatNumber(to)}${unit}`;
    return `the ${name} goes from ${formatApart(from, to).join(' to ')}${unit}`;
  };
  const delay = options.minimize === 'worst' ? 'worst' : 'mean';
  const [before, after] = [plan.share, other.share].map(formatShare);
  const changes = [
    ...(isBilled(fleet) ? [change('bill', plan.cost.total, other.cost.total)] : []),
    change(AIMS[delay], plan[delay], other[delay], fleet.unit ? ` ${fleet.unit}` : ''),
    ...(options.target
      ? [`the share on target ${before === after ? 'stays at' : `goes from ${before} to`} ${after}`]
      : []),
  ];
  const missed = describeMissed(other);
  const verdict = missed
    ? ` That plan misses ${missed}.`
    : plan.violations.length > 0
      ? ' That plan meets every limit.'
      : '';
  return `(${steps.join('; ')}), ${formatNames(changes)}.${verdict}`;
}

/** The kinds of limit that a plan misses, as a phrase; empty if there are none. */
export function describeMissed({ violations }: Sites): string {
  const kinds = { capacity: 'a capacity', delay: 'a limit on delay', share: 'the target' };
  return formatNames([...new Set(violations.map(({ bound }) => kinds[bound]))]);
}
