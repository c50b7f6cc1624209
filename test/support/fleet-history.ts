import { expect } from 'vitest';
import { AoiManager, checkTree, GroupManager, Network } from '../../src/index.js';
import { Random } from '../../src/random.js';
import { errorOf } from './errors.js';
import { differencesFrom, flood, floodMetrics, sendersOf, violationsOf } from './flood.js';
import { valueFor } from './oracles.js';
import { parentsOf, Replica } from './replica.js';

const POOL = ['r0', 'r1', 'r2'];
const PLAYERS = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'];
const IDS = ['hq', ...POOL, ...PLAYERS];
const ROOMS = ['x', 'y', 'z'];

/** Groups that share a few machines under random options, with all that a backend knows of them from its own calls and the changes. */
export class FleetHistory {
  replica = new Replica();
  /** What the calls so far should have led to. */
  model = { configured: {}, drained: [], forbidden: [] };
  /** The calls so far, for whoever looks into a failure. */
  log = [];
  #isBroken = false;
  #hasOneWayLinks;

  constructor(seed) {
    const random = new Random(seed);
    const pick = (...items) => items[random.below(items.length)];
    Object.assign(this, { random, pick, network: new Network() });
    this.#hasOneWayLinks = seed % 3 === 0;
    for (const id of IDS) this.network.addNode(id);
    const density = pick(0.4, 0.8, 1);
    for (const [i, a] of IDS.entries())
      for (const b of IDS.slice(0, i))
        if (random.float() < density) this.network.setLink(a, b, this.#link());
    const byNode = (...values) => {
      const table = new Map(IDS.map((id) => [id, pick(...values)]));
      return pick(
        undefined,
        pick(...values),
        (id) => table.get(id),
        (id) => table.get(id),
      );
    };
    this.limits = { capacity: byNode(0, 0.5, 2, 4, 9, 30), maxConnections: byNode(1, 2, 3, 4, 8) };
    this.options = {
      ...this.#withStrategy(this.#choices()),
      pool: POOL,
      estimate: pick(false, false, true),
    };
    if (!this.options.senders) this.options.root ??= 'hq';
    this.grid = pick(undefined, undefined, { tileSize: 1, peerForwarding: pick(false, true) });
    this.#open();
  }

  /** Makes a call, a batch or a restart. In some, the function for the capacity throws. */
  step() {
    const { random, pick } = this;
    if (random.float() < 0.04) return this.#restart();
    const [before, model] = [this.#state(), structuredClone(this.model)];
    const count = pick(1, 1, 1, 1, 5);
    const calls = () => Array.from({ length: count }, () => this.#call()).flat();
    let changes = [];
    this.#isBroken = random.float() < 0.05;
    const error = errorOf(() => {
      changes = count > 1 || this.aoi ? this.groups.batch(calls) : calls();
    });
    if (error && !this.#isBroken) throw error;
    this.#isBroken = false;
    if (error) this.log.push('threw');
    if (error) this.model = model;
    if (error) expect(this.#state()).toBe(before);
    this.replica.apply(changes);
  }

  /** Holds the trees to a flood, and the loads and limits to a recount from the changes alone. */
  check() {
    const { groups, network, replica, limits } = this;
    const loads = new Map(IDS.map((id) => [id, 0]));
    for (const name of new Set([...groups.groups(), ...replica.groups.keys()])) {
      const tree = groups.tree(name);
      const { parents, detached } = replica.of(name);
      expect(parents).toEqual(parentsOf(tree));
      expect(new Set(detached)).toEqual(
        new Set(groups.members(name).filter((id) => !tree?.has(id))),
      );
      for (const id of detached) expect(groups.whyDetached(name, id).cause).toBeTypeOf('string');
      if (!tree) continue;
      const request = this.#requestOf(name, tree);
      this.#checkTree(name, request, tree);
      const senders = sendersOf(request);
      for (const sender of senders)
        for (const { from } of flood(() => ({ delay: 0 }), [...parents], sender))
          loads.set(from, loads.get(from) + (this.#optionsOf(name).rate ?? 1) / senders.length);
    }
    expect(replica.connections).toEqual(replica.neededConnections());
    for (const id of IDS.filter((node) => network.hasNode(node))) {
      const connections = [...replica.connections].filter((pair) => JSON.parse(pair).includes(id));
      expect(groups.load(id)).toEqual({
        rate: expect.closeTo(loads.get(id), 9),
        connections: connections.length,
      });
      expect(loads.get(id)).toBeLessThanOrEqual(valueFor(limits.capacity, id, Infinity) + 1e-9);
      expect(connections.length).toBeLessThanOrEqual(valueFor(limits.maxConnections, id, Infinity));
    }
  }

  #checkTree(name, request, tree) {
    const { network, model } = this;
    expect(tree.senders.toSorted()).toEqual(sendersOf(request).sort());
    for (const edge of tree.edges) expect(model.forbidden).not.toContain(String(edge.toSorted()));
    const { root, members, senders, relays, leaves } = request;
    // The checker and the flood know only of measured links, and of trees in which somebody sends.
    const faults = checkTree(network, { root, members, senders, relays, leaves }, tree);
    const isExcused = (fault) =>
      (this.options.estimate && fault.includes('no link')) ||
      (this.aoi && root === undefined && fault.includes(`"${tree.root}"`));
    expect(faults.filter((fault) => !isExcused(fault))).toEqual([]);
    if (this.options.estimate || tree.senders.length === 0) return;
    const expected = floodMetrics(network, request, tree.edges);
    expect(differencesFrom(expected, tree).filter((metric) => metric !== 'relays')).toEqual([]);
    // A stretch rests on all who have a route, whether or not they have found room.
    const listed = Array.isArray(senders) ? this.#optionsOf(name).senders : [];
    const lacksServer = listed.some((id) => !PLAYERS.includes(id) && !tree.has(id));
    const isPlain = !this.aoi && !lacksServer && this.replica.of(name).detached.length === 0;
    if (isPlain && (request.maxDelay ?? request.maxStretch) !== undefined)
      expect(violationsOf(tree)).toEqual(expected.violations);
  }

  /** What `buildTree` would be asked for the members that a tree has. */
  #requestOf(name, tree) {
    const { root, senders, leaves = [], relays = POOL, ...options } = this.#optionsOf(name);
    const members = this.groups.members(name).filter((id) => tree.has(id));
    const given = root === undefined ? undefined : tree.root;
    const takesPart = (id) =>
      tree.has(id) && [given, ...members, ...POOL, this.options.root].includes(id);
    // A tile's homes forward in it whatever its own options say.
    const homes = this.aoi ? IDS.filter((id) => id === this.options.root || POOL.includes(id)) : [];
    return {
      ...options,
      root: given,
      members,
      senders: Array.isArray(senders) ? senders.filter(takesPart) : senders,
      relays: [...relays, ...homes].filter((id) => this.network.hasNode(id)),
      leaves: [...leaves, ...this.model.drained],
    };
  }

  #optionsOf(name) {
    return { ...this.options, ...this.model.configured[name] };
  }

  #choices() {
    const { pick, random } = this;
    const choices = {
      root: pick(undefined, undefined, 'hq', 'r0'),
      senders: pick(undefined, 'all', 'all', random.sample(IDS, 4)),
      rate: pick(undefined, 0.1, 0.7, 2),
      leaves: pick(undefined, random.sample(PLAYERS, 3), PLAYERS),
      maxDegree: pick(undefined, 3, 4),
      maxDelay: pick(undefined, 60, 120),
      maxStretch: pick(undefined, undefined, 1.3),
      maxHops: pick(undefined, undefined, undefined, 3),
      hopDelay: pick(undefined, 3),
      rent: pick(undefined, 5),
      minimize: pick(undefined, undefined, 'delay', 'diameter'),
      algorithm: pick(undefined, undefined, undefined, undefined, 'spt', 'mst', 'mddbst', 'sspt'),
      effort: 0.05,
    };
    return Object.fromEntries(Object.entries(choices).filter(([, value]) => value !== undefined));
  }

  /** Under `rebuild`, another algorithm than `auto` refuses an objective that is not its own. */
  #withStrategy(options, inherited = {}) {
    const { algorithm, minimize } = { ...inherited, ...options };
    return options && algorithm && minimize ? { ...options, strategy: 'repair' } : options;
  }

  #link() {
    const { random, pick } = this;
    const delay = 1 + random.below(50);
    const directed = this.#hasOneWayLinks && delay % 5 === 0;
    return { delay, cost: pick(undefined, undefined, random.below(50)), directed };
  }

  #call() {
    const { pick, model } = this;
    const up = IDS.filter((id) => this.network.hasNode(id) && !model.down?.includes(id));
    const [a, b] = [pick(...up), pick(...up)];
    const room = pick(...ROOMS, ...(this.aoi ? ['0,0', '1,0'] : []));
    const kind = pick(
      ...Array(8).fill('join'),
      ...['leave', 'leave', 'leave', 'link', 'link', 'link', 'unlink', 'configure', 'configure'],
      ...['fail', 'add', 'add', 'drain', pick('rebalance', 'join', 'join')],
    );
    if (kind === 'configure') return this.#configure(room, up);
    if (this.aoi && (kind === 'join' || kind === 'leave') && pick(true, true, false)) {
      this.#make(this.aoi, kind === 'join' ? 'move' : 'remove', a, pick(0.5, 1.5, 2.5), 0.5);
      return this.#make(this.aoi, 'commit');
    }
    if (kind === 'join' || kind === 'leave')
      return this.#make(this.groups, kind, pick(...ROOMS), a);
    if (kind === 'rebalance') return this.#make(this.groups, kind);
    if (kind === 'link' || kind === 'unlink') {
      const pair = String([a, b].sort());
      model.forbidden = [
        ...model.forbidden.filter((other) => other !== pair),
        ...(kind === 'unlink' ? [pair] : []),
      ];
      const link = { ...this.#link(), oneWay: pick(true, false) };
      if (kind === 'unlink') return this.#make(this.groups, 'removeLink', a, b);
      return this.#make(this.groups, 'setLink', a, b, link);
    }
    const id = kind === 'add' ? pick(...IDS) : a;
    if (kind === 'fail' && up.length < 8) return [];
    model.drained = [
      ...model.drained.filter((other) => other !== id),
      ...(kind === 'drain' ? [id] : []),
    ];
    model.down = [
      ...(model.down ?? []).filter((other) => other !== id),
      ...(kind === 'fail' ? [id] : []),
    ];
    if (kind === 'fail')
      model.forbidden = model.forbidden.filter((pair) => !pair.split(',').includes(id));
    return this.#make(this.groups, kind === 'add' ? 'addNode' : kind, ...[id]);
  }

  #configure(room, up) {
    const { pick, random, model } = this;
    const all = { ...this.#choices(), root: pick(...up), relays: random.sample(POOL, 2) };
    const drawn = pick(
      null,
      { rate: pick(0.3, 1.5) },
      ...Array(3).fill(Object.fromEntries(random.sample(Object.entries(all), 3))),
    );
    const options = this.#withStrategy(drawn, this.#optionsOf(room));
    model.configured[room] = options && { ...model.configured[room], ...options };
    return this.#make(this.groups, 'configure', room, options);
  }

  #make(owner, name, ...args) {
    this.log.push(JSON.stringify([name, ...args]));
    return owner[name](...args) ?? [];
  }

  #open(saved?) {
    const { capacity, maxConnections } = this.limits;
    const guarded = (id) => (this.#isBroken ? Number.NaN : valueFor(capacity, id, Infinity));
    this.groups = new GroupManager(this.network, {
      ...this.options,
      capacity: capacity === undefined ? undefined : guarded,
      maxConnections,
      saved,
    });
    this.aoi = this.grid && new AoiManager(this.groups, this.grid);
  }

  /** A new manager takes over: with the same trees, or under a lower capacity. */
  #restart() {
    const saved = JSON.parse(JSON.stringify(this.groups.save()));
    const isTighter = this.pick(true, false, false);
    this.log.push(`restart ${isTighter}`);
    if (isTighter)
      this.limits = { ...this.limits, ...this.pick({ capacity: 3 }, { maxConnections: 2 }) };
    this.#open(saved);
    this.replica.apply(this.groups.repairs);
    if (!isTighter) expect(this.groups.repairs).toEqual([]);
  }

  #state() {
    const { groups } = this;
    const trees = groups.groups().map((name) => [groups.tree(name), groups.tree(name)?.senders]);
    const { configurations, drained, forbidden } = groups.save();
    const loads = IDS.map((id) => groups.load(id).rate.toFixed(9));
    return JSON.stringify([
      trees,
      loads,
      configurations.toSorted((a, b) => a.group.localeCompare(b.group)),
      drained,
      forbidden.toSorted(),
    ]);
  }
}
