import { floats } from '../../network/graph/arrays.js';
import { ENTRY } from '../../network/views/nearby.js';
import { Assignment } from './assignment.js';
import { leafChoices } from './leaf-choices.js';
import type { LiveTree } from './live-tree.js';
import type { LocalSearch } from './local-search.js';
import { looseTops, nearestToTree, raise, trimBottom, trimTop } from './pieces.js';
import { isBetter, type Score } from './ranking.js';
import type { Extent } from './ruin.js';
import { scoreOf, scoreWithDetached } from './score.js';

/** From this many loose leaves on, they are shared out together, and not placed one by one. */
const MANY_LEAVES = 24;
/** What assigning one leaf counts for against a budget. */
const STEPS_PER_ASSIGNMENT = 200;
/** About this many of a tree's leaves are looked at to make room for others. */
const MOVABLE_LEAVES = 600;
/** The most late leaves that one reassignment takes from their parents. */
const MOST_LATE_LEAVES = 32;
/** A relay that is opened for leaves pays this much for its delay, in units of the tree's cost for delay. */
const OPENING_DELAY_WEIGHT = 4;

/** A search for savings anneals if it has this many steps for each member, or anything but the cost from one root to lower. Else it only descends. */
const ANNEALING = { stepsPerMember: 1000, temperature: 0.1 } as const;
/** A search that mends a fault is hotter than one for savings. */
const MENDING_TEMPERATURE = 0.2;
/** What it costs a member that is squeezed in to overload a node, in members' shares of the tree. */
const OVERLOAD_PRICE = 10;
/** A descent makes at least this many moves around the change, and then each at the dearest of this many edges. */
const NEAR_MOVES = 2;
const DRAWS = 6;
/** The extent of a small ruin. Small ruins save about twice as much for each step as wide ones. */
const SMALL_RUIN: Extent = { mostCuts: 2, relayChance: 0.1 };

/** Mends a live tree where it stands, with as few new parents as pay. It never passes a degree limit. */
export class Repair {
  readonly #tree: LiveTree;
  readonly #search: LocalSearch;

  constructor(tree: LiveTree, search: LocalSearch) {
    this.#tree = tree;
    this.#search = search;
  }

  score(): Score {
    return scoreWithDetached(this.#tree);
  }

  /** Makes it one tree within the degree limits, and without idle branches. Members that find no place stay outside. */
  attachLoose(): void {
    const tree = this.#tree;
    const search = this.#search;
    this.#shedExcess();
    search.use(tree);
    search.setGreedyPrices(tree.goal.minimize === 'cost' ? Infinity : scoreOf(tree).objective);
    const leaves = this.#attachForwarders();
    if (leaves.length >= MANY_LEAVES) this.#assign(leaves);
    else for (const leaf of leaves) search.placer.place(leaf);
  }

  /**
   * Finds room for the leaves that are outside or late, by moving other leaves and opening relays, and keeps that if it
   * ranks better. In a large tree it looks at a sample of the others, unless it `isThorough`.
   */
  reassignLeaves(isThorough = false): void {
    const tree = this.#tree;
    const { depth, goal } = tree;
    const outside: number[] = [];
    const late: number[] = [];
    for (const v of goal.members) {
      if (!this.#isLeaf(v) || goal.fastest[v] === Infinity) continue;
      if (depth[v] === Infinity) outside.push(v);
      else if (tree.hasLateMember(v)) late.push(v);
    }
    if (outside.length + late.length === 0) return;
    this.attempt(() => {
      const retried = this.#search.random.sample(late, MOST_LATE_LEAVES);
      for (const leaf of retried) tree.cut(leaf);
      this.#search.use(tree);
      // The leaves that had a place go first, so that they keep one.
      this.#assign([...retried, ...outside], isThorough);
    });
  }

  /**
   * Hangs a member that is outside from a node that has no room for it, and searches for up to `steps` for a tree in which
   * all fit. Says whether it found one.
   */
  squeezeIn(member: number, steps: number): boolean {
    const tree = this.#tree;
    const search = this.#search;
    return this.attempt(() => {
      search.use(tree);
      search.setGreedyPrices(Infinity);
      search.placer.prices.overload = OVERLOAD_PRICE * search.unit;
      if (search.placer.place(member))
        this.anneal([member], steps, MENDING_TEMPERATURE, ({ overload }) => overload === 0);
    });
  }

  /** Anneals for up to `steps`, until nobody is late. */
  hurry(steps: number): void {
    const { goal } = this.#tree;
    this.anneal(
      [],
      steps,
      MENDING_TEMPERATURE,
      ({ late, lateness }) => (goal.isDelayAim ? lateness : late) === 0,
    );
  }

  /** Makes a change, and undoes it unless the tree then ranks better. Says whether it was kept. */
  attempt(change: () => void): boolean {
    const { journal } = this.#tree;
    const [before, mark] = [this.score(), journal.length];
    change();
    if (isBetter(this.score(), before)) return true;
    journal.rollBack(mark);
    return false;
  }

  /** Takes each of some nodes, with all below it, to its best place, if the tree then ranks better. */
  relocate(nodes: Iterable<number>): void {
    const tree = this.#tree;
    const search = this.#search;
    const { nearby, movePrice, minimize } = tree.goal;
    let best = scoreOf(tree);
    search.use(tree);
    search.setGreedyPrices(best.objective);
    for (const v of nodes) {
      if (tree.parent[v] < 0) continue;
      if (minimize === 'cost' && this.#isLeaf(v) && !tree.hasLateMember(v)) {
        const lightest = nearby.list(v) + 1;
        if (nearby.entries[lightest] + movePrice >= tree.edgeCost[v]) continue;
      }
      const score = search.relocate(v);
      if (score && isBetter(score, best)) best = score;
      else search.undo();
    }
  }

  /** Looks for savings for `steps`, first around `centres`. */
  improve(centres: readonly number[], steps: number): void {
    const { minimize, members, senders } = this.#tree.goal;
    if (minimize === 'cost' && !senders && steps < ANNEALING.stepsPerMember * members.length)
      this.#descend(centres, steps);
    else this.anneal(centres, steps, ANNEALING.temperature);
  }

  /** Makes small moves for `steps`, first around `centres` and then at dear edges, and keeps those that save. */
  #descend(centres: readonly number[], steps: number): void {
    const tree = this.#tree;
    const search = this.#search;
    const { ruin, random } = search;
    const nearMoves = centres.length > 0 ? Math.max(NEAR_MOVES, centres.length >> 1) : 0;
    search.use(tree);
    let best = scoreOf(tree);
    for (let move = 0, end = tree.steps + steps; tree.steps < end; move++) {
      search.drawQuickPrices();
      const centre =
        move < nearMoves ? centres[random.below(centres.length)] : ruin.pickDearEdge(DRAWS);
      const score = search.move(centre, best.objective, SMALL_RUIN);
      if (score && isBetter(score, best)) best = score;
      else search.undo();
    }
  }

  /**
   * Anneals for `steps`, first around `centres`, through worse trees and some that break a bound, and ends on the best
   * tree that it saw. It stops early once that `isEnough`.
   */
  anneal(
    centres: readonly number[],
    steps: number,
    temperature: number,
    isEnough?: (best: Score) => boolean,
  ): void {
    const tree = this.#tree;
    const search = this.#search;
    search.use(tree);
    let current = scoreOf(tree);
    let best = { score: current, mark: tree.journal.length };
    for (let move = 0, end = tree.steps + steps; tree.steps < end; move++) {
      if (isEnough?.(best.score)) break;
      search.drawPrices(current.overload > 0 || current.lateness > 0, best.score.objective);
      const ceiling = search.ceiling(current, (temperature * (end - tree.steps)) / steps);
      const score = search.move(
        move < centres.length ? centres[move] : search.pickCentre(current),
        ceiling,
      );
      if (score && isBetter(score, best.score)) {
        current = score;
        best = { score, mark: tree.journal.length };
      } else if (score && search.energy(score) <= ceiling) current = score;
      else search.undo();
    }
    tree.journal.rollBack(best.mark);
  }

  #isLeaf(node: number): boolean {
    return this.#tree.goal.maxDegree[node] < 2 && this.#tree.firstChild[node] < 0;
  }

  /** Cuts the edges beyond the degree limits, and drops the relays that serve nobody. */
  #shedExcess(): void {
    const tree = this.#tree;
    const { degree, firstChild, parent } = tree;
    for (let v = 0, size = tree.goal.view.size; v < size; v++) {
      while (degree[v] > 0 && tree.isOverloaded(v)) {
        const above = parent[v];
        tree.cut(this.#excessEdgeAt(v));
        if (parent[v] < 0 && above >= 0) trimBottom(tree, above);
      }
      if (firstChild[v] < 0 && parent[v] >= 0) trimBottom(tree, v);
    }
  }

  /** An edge whose loss relieves an overloaded node, named by its lower end. */
  #excessEdgeAt(node: number): number {
    const { firstChild, nextSibling, sharing } = this.#tree;
    let child = firstChild[node];
    if (sharing?.hasRoom(node, 0) === false)
      while (child >= 0 && !sharing.edgeOpens[child]) child = nextSibling[child];
    return child >= 0 ? child : node;
  }

  /** Places the loose pieces, and takes apart those that have no place as a whole. Returns the loose leaves that have a route. */
  #attachForwarders(): number[] {
    const tree = this.#tree;
    const { fastest } = tree.goal;
    const leaves: number[] = [];
    for (let pieces = looseTops(tree); pieces.length > 0; ) {
      const tops: number[] = [];
      for (const piece of pieces) {
        const top = trimTop(tree, piece);
        if (top < 0 || (fastest[top] === Infinity && tree.firstChild[top] < 0)) continue;
        (this.#isLeaf(top) ? leaves : tops).push(top);
      }
      tops.sort((a, b) => fastest[a] - fastest[b] || 0);
      pieces = tops.map((top) => this.#place(top)).filter((top) => top >= 0);
      if (pieces.length < tops.length) continue;
      const whole = pieces.filter((top) => tree.firstChild[top] >= 0);
      if (whole.length === 0) break;
      for (const top of whole) tree.dissolve(top, pieces);
    }
    return leaves;
  }

  /** Hangs a piece from the tree. Returns −1, or else its top, which with senders may now be another node. */
  #place(top: number): number {
    const tree = this.#tree;
    const nearest = tree.goal.senders && tree.firstChild[top] >= 0 ? nearestToTree(tree, top) : top;
    if (nearest !== top) raise(tree, nearest);
    return this.#search.placer.place(nearest) ? -1 : nearest;
  }

  /** Shares loose leaves out among the forwarders, and among the idle relays that are near them. */
  #assign(leaves: number[], isThorough = false): void {
    const tree = this.#tree;
    const { goal, depth, level, degree, parent, sharing, pairs } = tree;
    const { size } = goal.view;
    const hasOpened = this.#openRelays(leaves);
    const room = floats(size);
    let freePlaces = 0;
    for (let v = 0; v < size; v++) {
      if (depth[v] === Infinity) continue;
      room[v] = goal.maxDegree[v] - degree[v];
      if (sharing) room[v] = Math.min(room[v], sharing.tolls.maxOpened[v] - sharing.opened[v]);
      freePlaces += room[v];
    }
    const parents = parent.slice(0, size);
    const share = isThorough ? 1 : MOVABLE_LEAVES / goal.members.length;
    const lateness = pairs?.lateness;
    const backbone = lateness
      ? {
          depth: depth.map((own, v) =>
            own < Infinity ? Math.max(0, lateness.longestInto(v)) : own,
          ),
          level,
        }
      : { depth, level };
    const choices = leafChoices(goal, backbone, leaves, sharing?.tolls);
    const assignment = new Assignment(choices, room, parents, (u) => this.#leavesAt(u, share));
    for (let i = 0; i < leaves.length && freePlaces > 0; i++) {
      if (assignment.add(leaves[i])) freePlaces--;
      tree.steps += STEPS_PER_ASSIGNMENT;
    }
    for (let v = 0; v < size; v++) {
      if (parents[v] === parent[v]) continue;
      if (parent[v] >= 0) tree.cut(v);
      tree.link(v, parents[v]);
    }
    this.#shedExcess();
    if (!hasOpened && !sharing) return;
    // A relay that nobody took may have held the only place of a leaf, and a link that is open needs no new connection.
    this.#search.setGreedyPrices(Infinity);
    // An assignment counts connections only roughly, so more than leaves may just have been cut.
    for (const leaf of sharing ? this.#attachForwarders() : leaves)
      if (parent[leaf] < 0) this.#search.placer.place(leaf);
  }

  /** A share of the leaves that hang from a node, drawn at random. */
  #leavesAt(node: number, share: number): number[] {
    const { firstChild, nextSibling } = this.#tree;
    const leaves: number[] = [];
    for (let v = firstChild[node]; v >= 0; v = nextSibling[v]) if (this.#isLeaf(v)) leaves.push(v);
    return share >= 1
      ? leaves
      : this.#search.random.sample(leaves, Math.ceil(share * leaves.length));
  }

  /** Hangs from the tree, by a fast way, the idle relays that loose leaves could use. A leaf that has to make way joins `leaves`. Says whether there was any. */
  #openRelays(leaves: number[]): boolean {
    const tree = this.#tree;
    const search = this.#search;
    const { view, nearby, maxDegree, fastest } = tree.goal;
    const idle = new Set<number>();
    for (let v = 0; v < view.size; v++)
      if (tree.isIdle(v) && maxDegree[v] > 1 && fastest[v] < Infinity) idle.add(v);
    const relays: number[] = [];
    for (let i = 0; i < leaves.length && idle.size > 0; i++)
      for (let at = nearby.list(leaves[i]); at < nearby.end; at += ENTRY)
        if (idle.delete(nearby.entries[at])) relays.push(nearby.entries[at]);

    search.setGreedyPrices(Infinity);
    search.placer.prices.delayWeight = OPENING_DELAY_WEIGHT * search.rate;
    for (const relay of relays.sort((a, b) => fastest[a] - fastest[b]))
      if (tree.isIdle(relay) && !search.placer.place(relay)) this.#displaceLeaf(relay, leaves);
    return relays.length > 0;
  }

  /** Gives a relay the place of a leaf at one of its neighbours, and appends that leaf to `leaves`. */
  #displaceLeaf(relay: number, leaves: number[]): void {
    const tree = this.#tree;
    const { nearby } = tree.goal;
    for (let at = nearby.list(relay); at < nearby.end; at += ENTRY) {
      const above = nearby.entries[at];
      let leaf = tree.depth[above] < Infinity ? tree.firstChild[above] : -1;
      while (leaf >= 0 && !(this.#isLeaf(leaf) && tree.goal.isTerminal[leaf]))
        leaf = tree.nextSibling[leaf];
      if (leaf < 0) continue;
      tree.cut(leaf);
      tree.link(relay, above);
      leaves.unshift(leaf);
      return;
    }
  }
}
