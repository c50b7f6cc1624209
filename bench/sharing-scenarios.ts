// The workloads in which everyone sends, or groups share machines. Each returns its figures.
import * as present from 'arborcast';
import { chooseRelays, type GroupOptions, type Network } from 'arborcast';
import { readNetwork } from 'arborcast/formats';
import { Random } from '../src/random.js';
import { dataPath, readCases } from './data.js';
import { hostsOf, type Library } from './group-scenarios.js';
import { gapPercent, mean, onceMs } from './measure.js';

const PLANETLAB = 'PlanetLabData_1';

/** Builds each case of all-senders.json with so many members, and also with its first member as the only sender. */
export async function allSenders(size: number, seeds: number, effort = 1) {
  const builds = [];
  for (const { network: file, cost, members, relays, maxDegree, maxDelay } of readCases(
    'all-senders',
  )) {
    const network = await hostsOf(file);
    for (let seed = 1; seed <= seeds && members.length === size; seed++) {
      const options = { members, relays, maxDegree, maxDelay, seed, effort };
      const start = performance.now();
      const tree = present.buildTree(network, { ...options, senders: 'all' });
      const ms = performance.now() - start;
      const oneMs = onceMs(() => present.buildTree(network, { ...options, root: members[0] }));
      builds.push({ gap: gapPercent(tree.metrics.cost, cost), tree, ms, oneMs });
    }
  }
  return {
    gap: mean(builds.map(({ gap }) => gap)),
    missed: builds.filter(({ tree }) => tree.violations.length > 0).length,
    ms: mean(builds.map(({ ms }) => ms)),
    oneSenderMs: mean(builds.map(({ oneMs }) => oneMs)),
  };
}

export interface RoomsCase {
  network: string;
  regions: string[];
  capacity: Record<string, number>;
  cost: number;
  groups: { root: string; members: string[]; rate: number; maxDelay: number }[];
}

/** The rooms of a case arrive one by one, and are then rebalanced. */
export async function rooms(
  { network: file, regions, capacity, cost, groups: all }: RoomsCase,
  seed = 1,
) {
  const network = await readNetwork(dataPath('fleet', file));
  const groups = new present.GroupManager(network, {
    pool: regions,
    capacity: (id) => capacity[id],
    seed,
  });
  let [moved, ms, fullest, faults] = [0, 0, 0, 0];
  const check = (): number => {
    fullest = Math.max(fullest, ...regions.map((id) => groups.load(id).rate / capacity[id]));
    let sum = 0;
    for (const name of groups.groups()) {
      const tree = groups.tree(name) as present.Tree;
      faults += tree.violations.length + groups.members(name).filter((id) => !tree.has(id)).length;
      sum += all[Number(name)].rate * tree.metrics.cost;
    }
    return gapPercent(sum, cost);
  };
  for (const [name, { members, root, rate, maxDelay }] of all.entries()) {
    ms += onceMs(() => {
      const changes = groups.batch(() => {
        groups.configure(name, { root, rate, maxDelay });
        for (const id of members) groups.join(name, id);
      });
      moved += changes.length - 1;
    });
    check();
  }
  const gap = check();
  const rebalanceMs = onceMs(() => groups.rebalance());
  const rebalancedGap = check();
  const count = all.length;
  return { gap, moved: moved / count, ms: ms / count, rebalancedGap, rebalanceMs, fullest, faults };
}

/** The worst delay between two members of a tree, by direction, worked out from its edges alone. */
function worstBetween(network: Network, tree: present.Tree, members: readonly string[]): number {
  const neighbours = (id: string): string[] => [...tree.children(id), tree.parent(id) ?? []].flat();
  const farthest = (id: string, from?: string): number =>
    Math.max(
      members.includes(id) ? 0 : -Infinity,
      ...neighbours(id)
        .filter((next) => next !== from)
        .map((next) => (network.link(id, next)?.delay ?? 0) + farthest(next, id)),
    );
  return Math.max(...members.filter((id) => tree.has(id)).map((id) => farthest(id)));
}

/** 300 hosts walk straight on a torus of 10 × 10 tiles, and forward for each other with 8 relays. */
export async function walkingPeers(
  library: Library,
  choose: (relays: readonly string[]) => GroupOptions,
  { seed = 1, ticks = 200 } = {},
) {
  const hosts = await hostsOf(PLANETLAB);
  const random = new Random(seed);
  const pool = [...chooseRelays(hosts, { count: 8 }).relays];
  const players = random.sample(
    hosts.nodes().filter((id) => !pool.includes(id)),
    300,
  );
  const ids = [...pool, ...players];
  const network = library.Network.fromMatrix(
    ids,
    ids.map((a) => ids.map((b) => hosts.link(a, b)?.delay ?? null)),
  );
  const groups = new library.GroupManager(network, {
    pool,
    maxDegree: 4,
    ...choose(pool),
  });
  const aoi = new library.AoiManager(groups, {
    tileSize: 1,
    range: 1,
    columns: 10,
    rows: 10,
    torus: true,
    peerForwarding: true,
  });
  const walkers = players.map((id) => ({
    id,
    x: 10 * random.float(),
    y: 10 * random.float(),
    angle: 2 * Math.PI * random.float(),
  }));
  const samples: { cost: number; delay: number }[] = [];
  const total = { ms: 0, firstMs: 0, crossings: 0, opened: 0, detached: 0, most: 0 };
  let held = new Set<string>();
  for (let tick = 0; tick <= ticks; tick++) {
    for (const { id, x, y, angle } of walkers) {
      const from = aoi.tileOf(id);
      aoi.move(id, x + 0.01 * tick * Math.cos(angle), y + 0.01 * tick * Math.sin(angle));
      if (tick > 0 && aoi.tileOf(id) !== from) total.crossings++;
    }
    total[tick === 0 ? 'firstMs' : 'ms'] += onceMs(() => {
      for (const { detached } of aoi.commit()) total.detached += detached.length;
    });
    const now = new Set(
      ids.flatMap((a) => groups.neighbours(a).flatMap((b) => (a < b ? `${a} ${b}` : []))),
    );
    if (tick > 0) total.opened += [...now].filter((pair) => !held.has(pair)).length;
    held = now;
    total.most = Math.max(total.most, ...players.map((id) => groups.neighbours(id).length));
    for (const name of tick > 0 && tick % 20 === 0 ? groups.groups() : []) {
      const tree = groups.tree(name) as present.Tree;
      const weight = ([a, b]: present.Edge): number =>
        ((network.link(a, b)?.cost ?? 0) + (network.link(b, a)?.cost ?? 0)) / 2;
      samples.push({
        cost: tree.edges.reduce((sum, edge) => sum + weight(edge), 0),
        delay: worstBetween(network, tree, groups.members(name)),
      });
    }
  }
  return {
    cost: mean(samples.map(({ cost }) => cost)),
    delay: mean(samples.map(({ delay }) => delay)),
    opened: total.opened / total.crossings,
    mostConnections: total.most,
    detached: total.detached,
    firstMs: total.firstMs,
    ms: total.ms / ticks,
  };
}

/** Groups of 30 hosts at degree 4 that have pinged nine servers and five peers, of the group or any: their trees' true cost, as a multiple of that on all links. */
export async function estimated(count: number, isAmongMembers = false) {
  const hosts = await hostsOf(PLANETLAB);
  const servers = [...chooseRelays(hosts, { count: 9 }).relays];
  const [root, ...pool] = servers;
  const random = new Random(1);
  const ratios = Array.from({ length: count }, () => {
    const members = random.sample(
      hosts.nodes().filter((id) => !servers.includes(id)),
      30,
    );
    const ids = [...servers, ...members];
    const pinged = new Map(
      members.map((id) => [
        id,
        random.sample(isAmongMembers ? members.filter((other) => other !== id) : hosts.nodes(), 5),
      ]),
    );
    const isKnown = (a: string, b: string): boolean =>
      servers.includes(a) ||
      servers.includes(b) ||
      !!pinged.get(a)?.includes(b) ||
      !!pinged.get(b)?.includes(a);
    const costOf = (keeps: typeof isKnown, estimate: boolean): number => {
      const rows = ids.map((a) =>
        ids.map((b) => (keeps(a, b) ? (hosts.link(a, b)?.delay ?? null) : null)),
      );
      const groups = new present.GroupManager(present.Network.fromMatrix(ids, rows), {
        root,
        pool,
        estimate,
        maxDegree: 4,
      });
      groups.batch(() => {
        for (const id of members) groups.join('group', id);
      });
      const { edges } = groups.tree('group') as present.Tree;
      return edges.reduce((sum, [a, b]) => sum + (hosts.link(a, b)?.cost ?? 0), 0);
    };
    const full = costOf(() => true, false);
    return { estimated: costOf(isKnown, true) / full, measuredOnly: costOf(isKnown, false) / full };
  });
  return {
    estimated: mean(ratios.map((ratio) => ratio.estimated)),
    measuredOnly: mean(ratios.map((ratio) => ratio.measuredOnly)),
  };
}
