// From a plan in numbers to what `chooseRelays` returns.
import { Tree } from '../trees/result/tree.js';
import type { TreeNode } from '../trees/result/tree-paths.js';
import { arrivalOf, excess, type Plan } from './fleet/plan.js';
import { lossOf, type SiteLoss } from './loss.js';
import type { DelayTarget } from './options.js';
import type { SiteProblem } from './problem.js';

/** What a plan or a site costs for one billing period. */
export interface Bill {
  readonly total: number;
  readonly rent: number;
  /** The traffic to the sites. */
  readonly feeds: number;
  /** The traffic to the members. */
  readonly members: number;
}

/** A chosen site, or the root. */
export interface Site {
  /** The weight that it serves. */
  readonly load: number;
  readonly capacity: number;
  /** Its rent, the feed that it receives, and the traffic to its members. */
  readonly cost: Bill;
  /** Undefined for the root. */
  readonly loss: SiteLoss | undefined;
}

/** A site's load above its capacity, a member's delay above its `maxDelay`, or the share below the target's. */
export interface SiteViolation {
  readonly bound: 'capacity' | 'delay' | 'share';
  /** The member or the site that misses the limit; undefined if the limit is the target's share. */
  readonly node: string | undefined;
  readonly value: number;
  readonly limit: number;
}

export interface Sites {
  /** The chosen sites, the existing ones included, in the network's order. */
  readonly relays: readonly string[];
  /** By member: the site or the root that serves it, and its delay that way. */
  readonly homes: ReadonlyMap<string, string>;
  readonly delays: ReadonlyMap<string, number>;
  /** The weighted mean of those delays, and the worst. */
  readonly mean: number;
  readonly worst: number;
  /** The share of the weight within the target's delay; 1 without a target. */
  readonly share: number;
  /** From the root through the sites to the members; undefined without a root. */
  readonly tree: Tree | undefined;
  readonly cost: Bill;
  /** The root, if there is one, and each of the relays. */
  readonly sites: ReadonlyMap<string, Site>;
  /** The limits that this plan misses, though it is the nearest to them that was found. */
  readonly violations: readonly SiteViolation[];
}

export function sitesOf(problem: SiteProblem, plan: Plan, target: DelayTarget | undefined): Sites {
  const { siteIds, memberIds, hasRoot, capacity, maxDelay, totalWeight } = problem;
  const { feeds, home, load, mean, worst } = plan;
  const ids = feeds.open.map((site) => siteIds[site]);
  const delays = memberIds.map((_, member) => arrivalOf(problem, feeds, member, home[member]));
  const share = Math.max(0, totalWeight - plan.offTarget) / totalWeight;
  const bills = billsOf(problem, plan);
  const sites = feeds.open.map(
    (site, slot): Site => ({
      load: load[slot],
      capacity: capacity[site],
      cost: bills[slot],
      loss: hasRoot && slot === 0 ? undefined : lossOf(problem, plan, slot),
    }),
  );
  const violations: SiteViolation[] = [];
  const check = (bound: 'capacity' | 'delay', node: string, value: number, limit: number): void => {
    if (excess(value, limit) > 0) violations.push({ bound, node, value, limit });
  };
  for (const [slot, site] of sites.entries())
    check('capacity', ids[slot], site.load, site.capacity);
  for (const [member, id] of memberIds.entries())
    check('delay', id, delays[member], maxDelay[member]);
  if (target && plan.shortfall > 0)
    violations.push({ bound: 'share', node: undefined, value: share, limit: target.share });
  const sum = (item: keyof Bill): number => bills.reduce((total, bill) => total + bill[item], 0);
  return {
    relays: ids.slice(Number(hasRoot)),
    homes: new Map(memberIds.map((id, member) => [id, ids[home[member]]])),
    delays: new Map(memberIds.map((id, member) => [id, delays[member]])),
    mean,
    worst,
    share,
    tree: hasRoot ? treeOf(problem, plan) : undefined,
    cost: billOf(sum('rent'), sum('feeds'), sum('members')),
    sites: new Map(ids.map((id, slot) => [id, sites[slot]])),
    violations,
  };
}

function billOf(rent: number, feeds: number, members: number): Bill {
  return { total: rent + feeds + members, rent, feeds, members };
}

/** The bill of each slot. */
function billsOf(problem: SiteProblem, { feeds: { open, parent }, home }: Plan): Bill[] {
  const { graph, nodeOf, rent, perRelay, weight, price } = problem;
  const traffic = open.map(() => 0);
  for (let member = 0; price && member < home.length; member++)
    traffic[home[member]] += weight[member] * price[open[home[member]] * home.length + member];
  return open.map((site, slot) => {
    const arc = parent[slot] < 0 ? -1 : graph.arc(nodeOf[open[parent[slot]]], nodeOf[site]);
    return billOf(rent[site], arc < 0 ? 0 : perRelay * graph.cost[arc], traffic[slot]);
  });
}

function treeOf(problem: SiteProblem, { feeds: { open, parent }, home }: Plan): Tree {
  const { network, siteIds, memberIds, memberAt, maxDelay, rent, hopDelay } = problem;
  const nodes: TreeNode[] = [];
  const limits: number[] = [];
  const add = (id: string, above: number, member: number, site: number): void => {
    const [down, up] =
      above < 0 ? [] : [network.link(nodes[above].id, id), network.link(id, nodes[above].id)];
    nodes.push({
      id,
      parent: above,
      delay: down?.delay ?? 0,
      cost: down?.cost ?? 0,
      upDelay: up?.delay ?? Infinity,
      upCost: up?.cost ?? Infinity,
      relay: above >= 0 && member < 0,
      sends: above < 0,
      receives: above >= 0 && member >= 0,
      rent: rent[site] ?? 0,
      hopDelay: hopDelay[site] ?? 0,
    });
    limits.push(maxDelay[member] ?? Infinity);
  };
  // The slots in the order of the tree's nodes, parents first.
  const order = [0];
  for (const slot of order) {
    add(siteIds[open[slot]], order.indexOf(parent[slot]), memberAt[open[slot]], open[slot]);
    order.push(...[...open.keys()].filter((child) => parent[child] === slot));
  }
  for (const [member, slot] of home.entries())
    if (memberAt[open[slot]] !== member) add(memberIds[member], order.indexOf(slot), member, -1);
  const unlimited = (): number => Infinity;
  return new Tree(
    nodes,
    { maxDelay: (place) => limits[place], maxDegree: unlimited, maxHops: unlimited },
    undefined,
    () => [],
  );
}
