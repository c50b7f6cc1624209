import type { Nearby } from '../../network/views/nearby.js';
import type { Random } from '../../random.js';
import type { LiveTree } from './live-tree.js';

/** The most nodes that one ruin cuts loose, their children aside. */
const MOST_CUTS = 4;
/** A node with more neighbours is a hub, which is seldom worth taking apart. */
const HUB_DEGREE = 6;

/** The chance of each turn that a ruin may take. */
const CHANCE = {
  skipNeighbour: 0.2,
  takeChild: 0.2,
  takeChildOfHub: 0.97,
  dissolve: 0.7,
  dropPassingRelay: 0.7,
  turnPiece: 0.1,
  tryIdleRelay: 0.4,
  climb: 0.4,
  aimAtTrouble: 0.55,
  climbFromTrouble: 0.75,
} as const;

/** Cuts a few neighbouring pieces from a tree, so that they can find better places. */
export class Ruin {
  readonly #tree: LiveTree;
  readonly #nearby: Nearby;
  readonly #random: Random;

  constructor(tree: LiveTree, nearby: Nearby, random: Random) {
    this.#tree = tree;
    this.#nearby = nearby;
    this.#random = random;
  }

  /** A node of the tree, more likely one on the way to a late member or with too many neighbours. */
  pickCentre(): number {
    const tree = this.#tree;
    const { members } = tree.goal;
    const trouble = this.#by(CHANCE.aimAtTrouble) ? this.#findTrouble() : -1;
    let v = trouble < 0 ? members[this.#random.below(members.length)] : trouble;
    const climb = trouble < 0 ? CHANCE.climb : tree.overload > 0 ? 0 : CHANCE.climbFromTrouble;
    while (tree.parent[v] >= 0 && this.#by(climb)) v = tree.parent[v];
    return v;
  }

  /** Returns the tops of the pieces. One may be an idle relay, which is to be given a try. */
  around(centre: number): number[] {
    const tree = this.#tree;
    const { graph, root, capacity } = tree.goal;
    const pieces: number[] = [];
    const first = graph.start[centre];
    const end = this.#nearby.end(centre);
    let cuts = 1 + this.#random.below(MOST_CUTS);
    let idle = -1;
    for (let i = first - 1; i < end && cuts > 0; i++) {
      let v = i < first ? centre : graph.to[this.#nearby.arcs[i]];
      tree.steps += 4;
      if (v !== centre && this.#by(CHANCE.skipNeighbour)) continue;
      if (tree.isIdle(v)) {
        if (idle < 0 && capacity[v] > 2 && this.#by(CHANCE.tryIdleRelay)) idle = v;
        continue;
      }
      const takeChild = tree.degree[v] > HUB_DEGREE ? CHANCE.takeChildOfHub : CHANCE.takeChild;
      if (tree.firstChild[v] >= 0 && (v === root || this.#by(takeChild))) v = this.#anyChild(v);
      if (v === root) continue;
      cuts--;
      if (tree.parent[v] >= 0) this.#loosen(v, pieces);
      if (this.#by(CHANCE.dissolve)) tree.dissolve(v, pieces);
    }

    const tops: number[] = [];
    for (const piece of pieces) {
      const top = tree.trimTop(piece);
      if (top >= 0) tops.push(this.#by(CHANCE.turnPiece) ? this.#turn(top) : top);
    }
    if (idle >= 0) tops.push(idle);
    return tops;
  }

  #by(chance: number): boolean {
    return this.#random.float() < chance;
  }

  #findTrouble(): number {
    const tree = this.#tree;
    const { root, capacity } = tree.goal;
    if (tree.overload > 0) {
      const { length } = capacity;
      let v = this.#random.below(length);
      for (; tree.degree[v] <= capacity[v]; tree.steps++) v = v + 1 < length ? v + 1 : 0;
      return v;
    }
    let late = -1;
    for (let v = tree.hasLateMember(root) ? tree.firstChild[root] : -1; v >= 0; tree.steps++) {
      if (tree.hasLateMember(v)) late = v;
      v = late === v ? tree.firstChild[v] : tree.nextSibling[v];
    }
    return late;
  }

  #anyChild(node: number): number {
    const { firstChild, nextSibling, degree, parent } = this.#tree;
    let child = firstChild[node];
    const children = degree[node] - (parent[node] < 0 ? 0 : 1);
    for (let skip = this.#random.below(children); skip > 0; skip--) child = nextSibling[child];
    this.#tree.steps += children >> 1;
    return child;
  }

  #loosen(node: number, pieces: number[]): void {
    const tree = this.#tree;
    const above = tree.parent[node];
    tree.cut(node);
    pieces.push(node);
    // A relay that is left with one child may no longer be worth its detour.
    const stump = tree.trimBottom(above);
    const onlyPasses =
      !tree.goal.isTerminal[stump] && tree.parent[stump] >= 0 && tree.degree[stump] === 2;
    if (onlyPasses && this.#by(CHANCE.dropPassingRelay))
      this.#loosen(tree.firstChild[stump], pieces);
  }

  /** Hangs a piece from another of its nodes, and returns the new top. */
  #turn(top: number): number {
    const tree = this.#tree;
    const way = [top];
    let end = 0;
    for (let v = top; tree.firstChild[v] >= 0; ) {
      v = this.#anyChild(v);
      way.push(v);
      if (tree.degree[v] >= tree.goal.capacity[v]) continue;
      end = way.length - 1;
      if (this.#by(0.5)) break;
    }
    for (let i = 1; i <= end; i++) {
      tree.cut(way[i]);
      tree.link(way[i - 1], way[i]);
    }
    return way[end];
  }
}
