// Random histories of a managed network, checked against a plain model after every step.
import fc from 'fast-check';
import { expect, it } from 'vitest';
import {
  AoiManager,
  algorithms,
  buildTree,
  checkTree,
  GroupManager,
  Network,
  reducers,
} from '../../src/index.js';
import { errorOf } from '../support/errors.js';
import { fastestDelays, naiveMetrics, nearlyEqual } from '../support/oracles.js';
import { parentsOf, Replica } from '../support/replica.js';
import { runs } from '../support/runs.js';

const POOL = ['r1', 'r2', '__proto__'];
const PLAYERS = ['a', 'b', 'c', 'd', 'e', 'constructor'];
const IDS = ['root', ...POOL, ...PLAYERS];
const id = fc.constantFrom(...IDS);
const weights = fc.record({
  delay: fc.nat(30),
  cost: fc.option(fc.nat(30), { nil: undefined }),
  directed: fc.nat(7).map((n) => n === 7),
});
const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const call = (name, ...args) => fc.tuple(fc.constant(name), ...args);

const networkSteps = [
  { weight: 1, arbitrary: call('fail', id) },
  { weight: 2, arbitrary: call('addNode', id) },
  { weight: 5, arbitrary: call('setLink', id, id, weights) },
  { weight: 3, arbitrary: call('scale', id, id, fc.constantFrom(0.9, 0.97, 1.03, 1.1)) },
  { weight: 2, arbitrary: call('removeLink', id, id, fc.record({ oneWay: fc.boolean() })) },
  { weight: 1, arbitrary: call('setLink', id, id, fc.constant({ delay: -1 })) },
];

const setups = fc.record({
  links: fc.array(fc.tuple(id, id, weights), { minLength: 10, maxLength: 70, size: 'max' }),
  rootIsFixed: fc.constantFrom(true, true, false),
  host: optional(fc.constant('a')),
  options: fc.record({
    algorithm: fc.oneof(
      fc.constant('auto'),
      fc.constantFrom(...algorithms.filter((name) => name !== 'exact')),
    ),
    reducer: fc.oneof(fc.constant('none'), fc.constantFrom(...reducers)),
    strategy: fc.constantFrom('repair', 'rebuild'),
    leaves: optional(fc.subarray(PLAYERS)),
    maxStretch: optional(fc.constantFrom(1, 1.5)),
    maxDelay: optional(fc.constantFrom(20, 50)),
    maxHops: fc.constantFrom(undefined, undefined, 2),
    rent: optional(fc.constant(4)),
    hopDelay: optional(fc.constant(3)),
    minimize: fc.constantFrom('cost', 'cost', 'delay', 'diameter'),
    server: optional(fc.constant('r1')),
    effort: fc.constant(0.1),
  }),
  maxDegree: optional(fc.constantFrom(2, 3, 4)),
});

/** A history is a list of calls, batches and restarts, in some of which the user's own callback throws. */
function histories(steps) {
  const one = fc.oneof(...steps, ...networkSteps);
  const step = fc.tuple(
    fc.oneof(
      { weight: 16, arbitrary: one },
      {
        weight: 3,
        arbitrary: call(
          'batch',
          fc.array(one, { maxLength: 12, size: 'max' }),
          fc.nat(5).map((n) => n === 0),
        ),
      },
      {
        weight: 1,
        arbitrary: call(
          'restore',
          fc.option(id, { nil: undefined, freq: 2 }),
          fc.option(fc.tuple(id, id), { nil: undefined }),
        ),
      },
    ),
    fc.nat(12).map((n) => n === 0),
  );
  return fc.array(step, { minLength: 10, maxLength: 40 });
}

class Rig {
  replica = new Replica();
  isBroken = false;

  constructor({ links, rootIsFixed, host, options, maxDegree = Infinity }) {
    this.network = new Network();
    for (const node of IDS) this.network.addNode(node);
    for (const link of links) this.network.setLink(...link);
    this.maxDegree = maxDegree;
    this.options = {
      ...options,
      // Under `rebuild`, the other algorithms refuse an objective that is not their own.
      minimize:
        options.strategy === 'repair' || options.algorithm === 'auto'
          ? options.minimize
          : undefined,
      root: rootIsFixed ? 'root' : (_, members) => host ?? members[0],
      pool: POOL,
      maxDegree: () => (this.isBroken ? Number.NaN : maxDegree),
    };
    this.manager = new GroupManager(this.network, this.options);
  }

  snapshot() {
    const { network, manager } = this;
    const groups = manager
      .groups()
      .map((name) => [name, manager.members(name), manager.tree(name)]);
    return JSON.stringify([
      network.nodes(),
      network.links(),
      groups,
      manager.save().players?.tiles.toSorted(),
    ]);
  }

  /** Takes one step of a history, and returns the calls that went through. One that throws must change nothing. */
  attempt([name, ...args], breaksCallback) {
    if (name === 'restore') return this.#restore(...args);
    const before = this.snapshot();
    this.isBroken = breaksCallback;
    let changes = [];
    const done = [];
    const error = errorOf(() => {
      changes =
        name === 'batch' ? this.#batch(...args, done) : [this.#call(name, args) ?? []].flat();
    });
    this.isBroken = false;
    this.replica.apply(changes);
    expect(this.replica.connections).toEqual(this.replica.neededConnections());
    if (error) expect(this.snapshot()).toBe(before);
    if (error && !breaksCallback) expect(['UNKNOWN_NODE', 'INVALID_WEIGHT']).toContain(error.code);
    return error ? [] : name === 'batch' ? done : [[name, ...args]];
  }

  #call(name, args) {
    if (name !== 'scale')
      return (this.aoi && name in this.aoi ? this.aoi : this.manager)[name](...args);
    const [a, b, factor] = args;
    return this.manager.setLink(a, b, { delay: factor * (this.network.link(a, b)?.delay ?? 10) });
  }

  /** The calls that throw inside it are caught, and the rest go on. */
  #batch(calls, throwsAtEnd, done) {
    return this.manager.batch(() => {
      for (const [name, ...args] of calls)
        if (!errorOf(() => this.#call(name, args))) done.push([name, ...args]);
      for (const group of this.manager.groups())
        expect(parentsOf(this.manager.tree(group))).toEqual(this.replica.of(group).parents);
      if (throwsAtEnd) this.manager.join('g', 'nobody');
    });
  }

  /** A new manager takes over, perhaps after the network has lost a node or a link. */
  #restore(lostNode, lostLink) {
    const { network } = this;
    const saved = JSON.parse(JSON.stringify(this.manager.save()));
    if (lostLink?.every((end) => network.hasNode(end))) network.removeLink(...lostLink);
    if (lostNode) network.removeNode(lostNode);
    this.manager = new GroupManager(network, { ...this.options, saved });
    if (this.aoi) this.aoi = new AoiManager(this.manager, this.aoiOptions);
    if (!lostNode && !lostLink) expect(this.manager.repairs).toEqual([]);
    this.replica.apply(this.manager.repairs);
    return lostNode ? [['fail', lostNode]] : [];
  }

  check(name, members, leaves = this.options.leaves ?? []) {
    const { network, manager, options } = this;
    const tree = manager.tree(name);
    const { parents, detached, root } = this.replica.of(name);
    expect(root).toBe(tree?.root);
    expect(new Set(manager.members(name))).toEqual(new Set(members));
    expect(manager.groups().includes(name)).toBe(members.length > 0);
    expect(parents).toEqual(parentsOf(tree));
    expect(new Set(detached)).toEqual(new Set(members.filter((member) => !tree?.has(member))));
    if (!tree) return undefined;

    const relays = POOL.filter((relay) => network.hasNode(relay));
    const attached = {
      root: tree.root,
      members: members.filter((member) => tree.has(member)),
      relays,
      leaves,
      rent: options.rent,
      hopDelay: options.hopDelay,
    };
    expect(checkTree(network, attached, tree)).toEqual([]);
    const expected = naiveMetrics(network, attached, tree.edges);
    expect(
      Object.keys(expected).filter((key) => !nearlyEqual(tree.metrics[key], expected[key])),
    ).toEqual([]);
    const keepsDegrees =
      options.strategy === 'repair' || ['auto', 'mddbst'].includes(options.algorithm);
    if (keepsDegrees) expect(tree.metrics.degree).toBeLessThanOrEqual(this.maxDegree);
    return { attached, detached };
  }
}

it('keeps every group right through joins, leaves, failures and link changes', () => {
  const group = fc.constantFrom('g', 'h');
  const steps = [
    { weight: 10, arbitrary: call('join', group, id) },
    { weight: 4, arbitrary: call('leave', group, id) },
  ];
  fc.assert(
    fc.property(setups, histories(steps), (setup, history) => {
      const rig = new Rig(setup);
      const model = new Map([
        ['g', new Set()],
        ['h', new Set()],
      ]);
      for (const [step, breaksCallback] of history) {
        const done = rig.attempt(step, breaksCallback);
        if (step[0] === 'leave' && !breaksCallback) expect(done).toHaveLength(1);
        for (const [name, ...args] of done) {
          if (name === 'join') model.get(args[0]).add(args[1]);
          if (name === 'leave') model.get(args[0]).delete(args[1]);
          if (name === 'fail') for (const members of model.values()) members.delete(args[0]);
        }

        for (const [groupName, members] of model) {
          const state = rig.check(groupName, [...members]);
          if (!state) {
            const root = setup.rootIsFixed ? 'root' : setup.host;
            expect(members.size === 0 || (root !== undefined && !rig.network.hasNode(root))).toBe(
              true,
            );
            continue;
          }
          // Whoever is detached has no route, or no tree has room for it beside the others.
          const { attached, detached } = state;
          const reachable = fastestDelays(rig.network, { ...attached, members: [...members] });
          for (const member of detached.filter((other) => reachable.has(other)).slice(0, 1)) {
            const leaves = attached.leaves.filter((leaf) => rig.network.hasNode(leaf));
            const more = {
              ...attached,
              leaves,
              members: [...attached.members, member],
              maxDegree: rig.maxDegree,
            };
            expect(
              errorOf(() => buildTree(rig.network, more)),
              member,
            ).toBeDefined();
          }
        }
      }
    }),
  );
});

it('keeps a tree for each tile, with one parent for each leaf', () => {
  const player = fc.constantFrom(...PLAYERS, 'r2');
  const coordinate = fc.integer({ min: -15, max: 14 });
  const steps = [
    { weight: 14, arbitrary: call('move', player, coordinate, coordinate) },
    { weight: 2, arbitrary: call('remove', player) },
    { weight: 8, arbitrary: call('commit') },
  ];
  const tiles = [-3, -2, -1, 0, 1, 2].flatMap((column, _, all) => all.map((row) => [column, row]));
  fc.assert(
    fc.property(
      setups,
      histories(steps),
      fc.boolean(),
      fc.nat(1),
      (setup, history, peerForwarding, range) => {
        const rig = new Rig(setup);
        rig.aoiOptions = { tileSize: 10, range, hysteresis: 0, peerForwarding };
        rig.aoi = new AoiManager(rig.manager, rig.aoiOptions);
        const leaves = peerForwarding ? (setup.options.leaves ?? []) : PLAYERS;
        const places = new Map();
        let committed = new Map();
        for (const [step, breaksCallback] of history) {
          for (const [name, player, ...at] of rig.attempt(step, breaksCallback)) {
            if (name === 'move')
              places.set(
                player,
                at.map((value) => Math.floor(value / 10)),
              );
            if (name === 'remove' || name === 'fail') places.delete(player);
            if (name === 'fail') committed.delete(player);
            if (name === 'commit') committed = new Map(places);
          }

          const neighbours = new Map(IDS.map((node) => [node, new Set()]));
          for (const [column, row] of tiles) {
            const isNear = ([x, y]) => Math.max(Math.abs(x - column), Math.abs(y - row)) <= range;
            const subscribers = [...committed.keys()].filter((node) => isNear(committed.get(node)));
            const state = rig.check(`${column},${row}`, subscribers, leaves);
            for (const [child, parent] of rig.replica.of(`${column},${row}`).parents) {
              neighbours.get(child).add(parent);
              neighbours.get(parent).add(child);
            }
            if (!state || !setup.rootIsFixed || rig.maxDegree < Infinity) continue;
            // With no limits, a leaf is attached if it has a link to a home that the root can reach.
            const homes = fastestDelays(rig.network, {
              root: 'root',
              members: [],
              relays: state.attached.relays,
            });
            const canAttach = (leaf) =>
              leaves.includes(leaf) &&
              rig.network
                .neighbours(leaf)
                .some(
                  (home) =>
                    homes.has(home) && rig.network.link(home, leaf) && rig.network.link(leaf, home),
                );
            expect(state.detached.filter(canAttach)).toEqual([]);
          }
          for (const leaf of leaves.filter((node) => setup.rootIsFixed || node !== setup.host))
            expect(neighbours.get(leaf).size).toBeLessThanOrEqual(1);
          for (const node of IDS)
            expect(new Set(rig.aoi.neighbours(node))).toEqual(neighbours.get(node));
        }
      },
    ),
    runs(0.5),
  );
});
