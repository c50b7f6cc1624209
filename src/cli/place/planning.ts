import { ArborcastError } from '../../errors.js';
import { chooseAtLeast, chooseRelays } from '../../sites/choose.js';
import type { Sites } from '../../sites/result.js';
import { withProgress } from '../progress.js';
import type { FleetRequest } from './request.js';

/** The curve has about this many points, and runs on to twice the count. */
const CURVE_POINTS = 12;

export interface PlannedFleet extends FleetRequest {
  readonly plan: Sites;
  /** If the plan misses its target: the plan with every candidate and no capacities, in which each member has its least delay. */
  readonly fastest: Sites | undefined;
  /** By ascending number of sites: the best plan for it. A number that cannot serve every member is left out. */
  readonly curve: ReadonlyMap<number, Sites>;
}

/** The plan, and those for other numbers of sites, with progress on stderr. */
export async function planFleet(request: FleetRequest): Promise<PlannedFleet> {
  const { network, options } = request;
  const plan = await withProgress((onProgress) => {
    try {
      return chooseRelays(network, { ...options, onProgress });
    } catch (error) {
      const hasOnlyMembers =
        options.members.length + Number(options.root !== undefined) === network.nodeCount;
      if (error instanceof ArborcastError && error.code === 'UNREACHABLE' && hasOnlyMembers)
        error.message += ' If some nodes are sites and not members, name them with --relays.';
      throw error;
    }
  }, 'Planning');

  const counts = countsFor(request, plan.relays.length);
  const curve = new Map<number, Sites>();
  await withProgress((report) => {
    for (const [i, count] of counts.entries()) {
      const onProgress = (done: number, total: number): void =>
        report(i + done / total, counts.length);
      // Under a least bill, a limit above the best number of sites would only give the same plan again.
      const least = options.minimize === 'cost' ? count : 0;
      const isSame =
        count === plan.relays.length ||
        (least === 0 && count > plan.relays.length && count <= (options.count as number));
      try {
        curve.set(
          count,
          isSame ? plan : chooseAtLeast(least, network, { ...options, count, onProgress }),
        );
      } catch (error) {
        if (!(error instanceof ArborcastError && error.code === 'UNREACHABLE')) throw error;
      }
    }
  }, 'Trying other numbers of sites');
  const unlimited = {
    count: options.candidates.length,
    capacity: undefined,
    minimize: 'mean',
    effort: 0,
  } as const;
  const missesTarget = plan.violations.some(({ bound }) => bound === 'share');
  const fastest = missesTarget ? chooseRelays(network, { ...options, ...unlimited }) : undefined;
  return { ...request, plan, fastest, curve };
}

/** With capacities or a bill each plan is a long search, so only one site more and one fewer are tried. */
function countsFor({ options }: FleetRequest, chosen: number): number[] {
  const { count = chosen, candidates, existing, root, minimize, capacity } = options;
  const most = Math.min(candidates.length, Math.max(2 * count, 4));
  const spread = Array.from({ length: CURVE_POINTS }, (_, i) =>
    Math.ceil((most * (i + 1)) / CURVE_POINTS),
  );
  const wide = minimize === 'cost' || capacity !== undefined ? [] : [1, count, ...spread];
  const fewest = Math.max(existing.length, root === undefined ? 1 : 0);
  return [...new Set([...wide, chosen - 1, chosen, chosen + 1])]
    .filter((sites) => sites >= fewest && sites <= candidates.length)
    .sort((a, b) => a - b);
}
