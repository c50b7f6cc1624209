// Plans of a fleet, recomputed and searched the slow way.
import { atMost, forEachTree, nearlyEqual, subsets, valueFor } from './oracles.js';

/** The figures of a plan from its edges alone. Without a root, `homes` says who serves whom. */
export function naivePlan(network, options, { relays, edges, homes }) {
  const { root, members, weight, capacity, maxDelay, hopDelay, rent, target, traffic } = options;
  const parents = new Map(
    root === undefined ? [] : edges.map(([parent, child]) => [child, parent]),
  );
  const hop = (from, to) =>
    from === to
      ? 0
      : network.link(from, to).delay + (from === root ? 0 : valueFor(hopDelay, from, 0));
  const depth = (id) => (parents.has(id) ? depth(parents.get(id)) + hop(parents.get(id), id) : 0);
  const homeOf = (id) =>
    root === undefined ? homes.get(id) : id === root || relays.includes(id) ? id : parents.get(id);
  const weightOf = (id) => valueFor(weight, id, 1);
  const delayOf = (id) => depth(homeOf(id)) + hop(homeOf(id), id);
  const sum = (ids, figureOf) => ids.reduce((total, id) => total + figureOf(id), 0);
  const above = (value, limit) => (atMost(value, limit) ? 0 : value - limit);
  const hosts = root === undefined ? relays : [root, ...relays];
  const loadOf = (host) => sum(members, (id) => (homeOf(id) === host ? weightOf(id) : 0));
  const lateness = (id) => above(delayOf(id), valueFor(maxDelay, id, Infinity));
  const total = sum(members, weightOf);
  const share =
    sum(members, (id) => weightOf(id) * atMost(delayOf(id), target?.delay ?? Infinity)) / total;
  const priceOf = (from, to) =>
    from === undefined || from === to ? 0 : network.link(from, to).cost;
  const bill = {
    rent: sum(relays, (id) => valueFor(rent, id, 0)),
    feeds: sum(relays, (id) => (traffic?.perRelay ?? 0) * priceOf(parents.get(id), id)),
    members: sum(
      members,
      (id) => (traffic?.perWeight ?? 0) * weightOf(id) * priceOf(homeOf(id), id),
    ),
  };
  return {
    homes: new Map(members.map((id) => [id, homeOf(id)])),
    delays: new Map(members.map((id) => [id, delayOf(id)])),
    loads: new Map(hosts.map((id) => [id, loadOf(id)])),
    bill,
    share,
    overload: sum(hosts, (id) => above(loadOf(id), valueFor(capacity, id, Infinity))),
    late: sum(members, (id) => Number(lateness(id) > 0)),
    lateness: sum(members, lateness),
    shortfall: above(target?.share ?? 0, share),
    cost: bill.rent + bill.feeds + bill.members,
    mean: sum(members, (id) => weightOf(id) * delayOf(id)) / total,
    worst: Math.max(...members.map(delayOf)),
  };
}

/** What plans are ranked by, in order. */
export function rankOf(plan, { minimize = 'mean' }) {
  return [plan.overload, plan.late, plan.lateness, plan.shortfall, plan[minimize], plan.mean];
}

/** The best rank of any plan, by trying every set of sites, every tree and every home; empty if there is no plan. */
export function bestRank(network, options) {
  const { root, members, candidates, existing = [], count = Infinity } = options;
  let best = [];
  const weigh = (plan) => {
    const rank = rankOf(naivePlan(network, options, plan), options);
    const place = rank.findIndex((value, i) => !nearlyEqual(value, best[i]));
    if (best.length === 0 || rank[place] < best[place]) best = rank;
  };
  for (const added of subsets(candidates.filter((id) => id !== root && !existing.includes(id)))) {
    const relays = [...existing, ...added];
    const hosts = root === undefined ? relays : [root, ...relays];
    const leaves = members.filter((id) => root === undefined || !hosts.includes(id));
    const assign = (feeds, pairs) => {
      const id = leaves[pairs.length];
      if (id === undefined)
        return weigh({
          relays,
          edges: [...feeds, ...pairs],
          homes: new Map(pairs.map(([a, b]) => [b, a])),
        });
      for (const host of hosts)
        if (host === id || network.link(host, id)) assign(feeds, [...pairs, [host, id]]);
    };
    if (relays.length > count) continue;
    if (root === undefined) assign([], []);
    else
      forEachTree(
        network,
        hosts,
        () => true,
        (parents) =>
          assign(
            [...parents].map((pair) => pair.toReversed()),
            [],
          ),
      );
  }
  return best;
}
