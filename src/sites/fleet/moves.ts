// The ways from one set of open sites to another.
import type { Random } from '../../random.js';
import type { SiteProblem } from '../problem.js';
import type { SiteRoutes } from './routes.js';

export function afterMove(
  open: readonly number[],
  opened: readonly number[],
  closed: readonly number[],
): number[] {
  return [...new Set([...open.filter((site) => !closed.includes(site)), ...opened])].sort(
    (a, b) => a - b,
  );
}

/** The set after one site is opened, closed or swapped at random. It stays as it is if the draw allows none of these. */
export function afterRandomMove(
  { siteIds, kept, fewest, most }: SiteProblem,
  open: readonly number[],
  routes: SiteRoutes,
  random: Random,
): readonly number[] {
  const opened = routes.toFeed(random.below(siteIds.length), open);
  const closed = [open[random.below(open.length)]].filter((site) => !kept.includes(site));
  const swapped = afterMove(open, opened, closed);
  const drawn = [afterMove(open, opened, []), afterMove(open, [], closed), swapped][
    random.below(3)
  ];
  return [drawn, swapped].find(({ length }) => length >= fewest && length <= most) ?? open;
}
