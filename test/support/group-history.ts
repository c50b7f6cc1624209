import { AoiManager, buildTree, GroupManager, Network } from '../../src/index.js';
import { Random } from '../../src/random.js';
import { errorOf } from './errors.js';

/** A small group under tight limits, whose members and network change at random. It is compared with `buildTree`. */
export class GroupHistory {
  members = new Set();
  #failed = [];
  /** The links that are drifting, each with its factor for one step. */
  #drifting = [];

  /** With `isHomed`, the members are the homed leaves of one tile. */
  constructor(seed, isHomed, minimize) {
    const random = new Random(seed);
    const pick = (items) => items[random.below(items.length)];
    const names = (prefix, count) => Array.from({ length: count }, (_, i) => prefix + i);
    Object.assign(this, { random, pick, isHomed, network: new Network() });
    this.pool = names('relay', 2 + random.below(4));
    this.players = names('player', 5 + random.below(6));
    this.leaves = this.players.filter(() => isHomed || random.float() < 0.3);
    this.isPriced = random.float() < 0.3;
    this.points = new Map();
    for (const id of ['root', ...this.pool, ...this.players]) {
      this.points.set(id, [200 * random.float(), 100 * random.float()]);
      this.#add(this.network, id);
    }
    const [bound, degree] = [pick(['maxDelay', 'maxDelay', 'maxStretch']), pick([2, 3, 3, 4])];
    this.options = {
      root: 'root',
      minimize,
      [bound]: bound === 'maxDelay' ? 150 + 120 * random.float() : pick([1.1, 1.3]),
      maxDegree: isHomed ? degree + 1 : degree,
      maxHops: pick([undefined, undefined, undefined, 2, 3]),
      rent: pick([0, 0, 20]),
      hopDelay: pick([0, 0, 5]),
    };
    const leaves = isHomed ? undefined : this.leaves;
    this.groups = new GroupManager(this.network, { ...this.options, pool: this.pool, leaves });
    if (isHomed) this.aoi = new AoiManager(this.groups, { tileSize: 1, range: 0 });
  }

  step() {
    const { random, pick, groups, network } = this;
    const choice = random.float();
    const isUp = (id) => network.hasNode(id);
    if (choice < 0.5) this.#toggle(pick(this.players.filter(isUp)));
    else if (choice < 0.56 && this.#failed.length < 2) {
      const id = pick([...this.pool, ...this.pool, ...this.players].filter(isUp));
      this.#failed.push(id);
      this.members.delete(id);
      groups.fail(id);
    } else if (choice < 0.64 && this.#failed.length > 0) this.#add(groups, this.#failed.pop());
    else this.#drift();
  }

  /** The tree that `buildTree` gives for the same input, if it serves everyone within all bounds. */
  reference() {
    const { network, options, members } = this;
    const isUp = (id) => network.hasNode(id);
    const request = {
      ...options,
      members,
      relays: this.pool.filter(isUp),
      leaves: this.leaves.filter(isUp),
    };
    let tree = null;
    errorOf(() => {
      tree = buildTree(network, request);
    });
    return members.size > 0 && tree?.violations.length === 0 ? tree : undefined;
  }

  #toggle(id) {
    const joins = !this.members.has(id);
    if (!joins && this.random.float() < 0.4) return;
    this.members[joins ? 'add' : 'delete'](id);
    if (!this.isHomed) return void this.groups[joins ? 'join' : 'leave']('0,0', id);
    if (joins) this.aoi.move(id, 0.5, 0.5);
    else this.aoi.remove(id);
    this.aoi.commit();
  }

  /** Adds a node to a network or a manager, and then its links one by one. */
  #add(owner, id) {
    const { random, points } = this;
    owner.addNode(id);
    for (const other of this.network.nodes()) {
      if (other === id || random.float() < 0.1) continue;
      const [[x, y], [u, v]] = [points.get(id), points.get(other)];
      const delay = (5 + Math.hypot(x - u, y - v)) * (0.7 + 0.6 * random.float());
      owner.setLink(id, other, {
        delay,
        cost: this.isPriced ? 10 + 90 * random.float() : undefined,
      });
    }
  }

  #drift() {
    const { network, random, pick } = this;
    if (random.float() < 0.3)
      this.#drifting = random
        .sample(network.links(), 6)
        .map((link) => ({ ...link, factor: pick([0.93, 0.96, 1.04, 1.07]) }));
    for (const { source, target, factor } of this.#drifting) {
      const link =
        network.hasNode(source) && network.hasNode(target) && network.link(source, target);
      if (link) this.groups.setLink(source, target, { delay: factor * link.delay });
    }
  }
}
