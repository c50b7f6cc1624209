// Takes the links that a transaction has changed to the scopes and the trees that may use them.
import type { LinkPair } from '../../network/model/values.js';
import { isSamePair, type Movement } from '../forest/drift.js';
import type { Forest } from '../forest/forest.js';
import type { Group } from '../forest/group.js';
import type { GroupTree } from '../forest/group-tree.js';
import type { Job } from '../planning/job.js';
import type { Transaction } from './transaction.js';

/** The net change of one link, between a lower and a higher index. */
export interface NetLinkChange {
  readonly low: number;
  readonly high: number;
  readonly before: LinkPair | undefined;
  readonly movement: Movement;
}

/** The links that differ from what they were. A node that failed and was added again counts as having lost all that it had. */
export function netLinkChanges(
  { network, drift, forbidden }: Forest,
  { requests, down }: Transaction,
): NetLinkChange[] {
  const changes: NetLinkChange[] = [];
  let seen: Set<number> | undefined;
  const isFirst = (low: number, high: number): boolean => {
    const key = low * network.indexCount + high;
    if (down.has(low) || down.has(high) || seen?.has(key)) return false;
    seen = (seen ?? new Set()).add(key);
    return true;
  };
  for (const request of requests) {
    if (request.kind === 'link' && isFirst(request.low, request.high)) {
      const { low, high, before } = request;
      const now = network.pairAt(low, high);
      if (!isSamePair(before, now))
        changes.push({ low, high, before, movement: drift.movementOf(low, high, before, now) });
    } else if (request.kind === 'fail' && !down.has(request.node)) {
      for (const other of request.links.neighbours) {
        const [low, high] = [Math.min(request.node, other), Math.max(request.node, other)];
        if (isFirst(low, high))
          changes.push({
            low,
            high,
            before: undefined,
            movement: network.pairAt(low, high) ? 'fall' : 'rise',
          });
      }
    }
  }
  for (const request of requests) {
    if (request.kind !== 'estimate' || down.has(request.low) || down.has(request.high)) continue;
    const { low, high } = request;
    changes.push({
      low,
      high,
      before: undefined,
      movement: forbidden.has(low, high) ? 'rise' : 'fall',
    });
  }
  return changes;
}

/** `jobOf` is called for each group that then needs planning. */
export function followLink(
  forest: Forest,
  change: NetLinkChange,
  jobOf: (group: Group) => Job,
): void {
  const { servers, homes, serverScope } = forest;
  const { low, high, movement } = change;
  const isAmongServers = servers.has(low) && servers.has(high);
  if (homes && (servers.has(low) || servers.has(high))) {
    const { tree } = homes;
    const [u, v] = [tree.scope.slotOf(low), tree.scope.slotOf(high)];
    const effect =
      u < 0 || v < 0 ? 'none' : effectOn(tree, u, v, tree.scope.onLinkChanged(u, v), movement);
    if (effect !== 'none') homes.job.onLinkChanged(u, v, effect === 'drift');
    if (effect === 'drift' && isAmongServers) homes.onServersChanged(true);
  }

  const [sharedU, sharedV] = [serverScope.slotOf(low), serverScope.slotOf(high)];
  const changesSharedRoute = isAmongServers && serverScope.onLinkChanged(sharedU, sharedV);
  if (isAmongServers && movement !== 'jitter') forest.planner.builder.shared.clear();
  for (const group of isAmongServers
    ? forest.groups.values()
    : forest.groupsAt(servers.has(low) ? high : low)) {
    const { tree } = group;
    const { scope } = tree;
    const u = scope.isShared ? sharedU : scope.slotOf(low);
    const v = scope.isShared ? sharedV : scope.slotOf(high);
    if (u < 0 || v < 0) continue;
    const effect = effectOn(
      tree,
      u,
      v,
      scope.isShared ? changesSharedRoute : scope.onLinkChanged(u, v),
      movement,
    );
    if (effect !== 'none') jobOf(group).onLinkChanged(u, v, effect === 'drift');
  }
}

/** What a link's change asks of a tree: nothing, a check of its bounds, or a search around the link. */
type Effect = 'none' | 'check' | 'drift';

function effectOn(
  tree: GroupTree,
  u: number,
  v: number,
  changesRoute: boolean,
  movement: Movement,
): Effect {
  const isInUse = tree.followLink(u, v) || changesRoute;
  if (movement === 'fall' || (movement === 'rise' && isInUse)) return 'drift';
  // With senders, any link may be on the route that the stretch limit rests on.
  const mayMoveLimit = tree.senders !== undefined && tree.stretch.isBound && !tree.stretch.isAim;
  return isInUse || mayMoveLimit || tree.hasLateness ? 'check' : 'none';
}
