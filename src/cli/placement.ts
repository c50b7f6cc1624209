// The result of `place`, as tables.
import { printable } from '../errors.js';
import type { Sites } from '../sites/choose.js';
import type { Fleet } from './input.js';
import { formatNumber } from './text.js';

const MAX_NAMES = 8;

export interface CurvePoint extends Pick<Sites, 'relays' | 'mean' | 'worst'> {
  readonly count: number;
}

export interface Placement extends Fleet {
  readonly root: string | undefined;
  readonly sites: Sites;
  /** The best for other numbers of sites, and for this one. */
  readonly curve: readonly CurvePoint[];
}

export function describeSites({ sites: { mean, worst }, unit }: Placement): string {
  const [meanText, worstText] = [mean, worst].map(
    (delay) => `${formatNumber(delay)}${unit ? ` ${unit}` : ''}`,
  );
  return `The members' mean delay is ${meanText}, and the worst ${worstText}.`;
}

export function siteRows({ sites: { relays, homes, delays }, nodes }: Placement): string[][] {
  const totals = new Map(
    relays.map((id) => [id, { members: 0, weight: 0, weighted: 0, worst: 0 }]),
  );
  for (const [member, home] of homes) {
    const [weight, delay, total] = [
      nodes.get(member)?.weight ?? 1,
      delays.get(member) ?? 0,
      totals.get(home),
    ];
    if (!total) continue;
    total.members++;
    total.weight += weight;
    total.weighted += weight * delay;
    total.worst = Math.max(total.worst, delay);
  }
  const rows = [...totals]
    .sort((a, b) => b[1].weight - a[1].weight)
    .map(([id, { members, weight, weighted, worst }]) => [
      printable(id),
      ...[members, weight, weighted / weight || 0, worst].map(formatNumber),
    ]);
  return [['site', 'members', 'weight', 'mean delay', 'worst delay'], ...rows];
}

export function curveRows({ curve }: Placement): string[][] {
  const rows = curve.map(({ count, mean, worst, relays }) => [
    ...[count, mean, worst].map(formatNumber),
    relays.slice(0, MAX_NAMES).map(printable).join(', ') + (count > MAX_NAMES ? ', …' : ''),
  ]);
  return [['sites', 'mean delay', 'worst delay', 'where'], ...rows];
}
