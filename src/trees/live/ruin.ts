import { ENTRY } from '../../network/views/nearby.js';
import type { Random } from '../../random.js';
import type { LiveTree } from './live-tree.js';
import { raise, trimBottom, trimTop } from './pieces.js';

/** A node with more neighbours is a hub, which is seldom worth taking apart. */
const HUB_DEGREE = 6;

/** How much one ruin takes apart. */
export interface Extent {
  /** The most nodes that it cuts loose, their children aside. */
  readonly mostCuts: number;
  /** The chance that an idle relay nearby is given a try. */
  readonly relayChance: number;
}

/** The chance of each turn that a ruin may take. */
const CHANCE = {
  skipNeighbour: 0.2,
  takeChild: 0.2,
  takeChildOfHub: 0.97,
  dissolve: 0.7,
  dropPassingRelay: 0.7,
  turnPiece: 0.05,
  climb: 0.4,
  aimAtTrouble: 0.55,
  aimAtWorstPath: 0.8,
  climbFromTrouble: 0.75,
} as const;

/** Cuts a few neighbouring pieces from a tree, so that they can find better places. */
export class Ruin {
  readonly #random: Random;
  #tree!: LiveTree;

  constructor(random: Random) {
    this.#random = random;
  }

  /** Works on this tree from now on. */
  use(tree: LiveTree): void {
    this.#tree = tree;
  }

  /** A node of the tree, more likely one with too many neighbours, or on the way to a late member or to the end of the worst path. */
  pickCentre(): number {
    const tree = this.#tree;
    const { members } = tree.goal;
    let trouble = this.#happens(CHANCE.aimAtTrouble) ? this.#findTrouble() : -1;
    if (trouble < 0 && tree.goal.minimize !== 'cost' && this.#happens(CHANCE.aimAtWorstPath))
      trouble = this.#findFarthest();
    let v = trouble < 0 ? members[this.#random.below(members.length)] : trouble;
    const climb = trouble < 0 ? CHANCE.climb : tree.overload > 0 ? 0 : CHANCE.climbFromTrouble;
    while (tree.parent[v] >= 0 && this.#happens(climb)) v = tree.parent[v];
    return v;
  }

  /** Draws a few nodes at random, and returns the one with the dearest edge. Most savings are found at such edges. */
  pickDearEdge(draws: number): number {
    const { parent, edgeCost, goal } = this.#tree;
    const { members } = goal;
    let best = members[0];
    let most = -1;
    for (let i = 0; i < draws; i++) {
      const member = members[this.#random.below(members.length)];
      const above = parent[member];
      const v = above >= 0 && !goal.isTerminal[above] && this.#happens(0.5) ? above : member;
      if (parent[v] < 0 || edgeCost[v] <= most) continue;
      best = v;
      most = edgeCost[v];
    }
    return best;
  }

  /** Returns the tops of the pieces. One may be an idle relay, which is to be given a try. */
  around(centre: number, { mostCuts, relayChance }: Extent): number[] {
    const tree = this.#tree;
    const { nearby, root, maxDegree } = tree.goal;
    const pieces: number[] = [];
    const first = nearby.list(centre);
    const { entries, end } = nearby;
    let cuts = 1 + this.#random.below(mostCuts);
    let idle = -1;
    for (let at = first - ENTRY; at < end && cuts > 0; at += ENTRY) {
      let v = at < first ? centre : entries[at] | 0;
      tree.steps += 4;
      if (v !== centre && this.#happens(CHANCE.skipNeighbour)) continue;
      if (tree.isIdle(v)) {
        if (idle < 0 && maxDegree[v] > 2 && this.#happens(relayChance)) idle = v;
        continue;
      }
      const takeChild = tree.degree[v] > HUB_DEGREE ? CHANCE.takeChildOfHub : CHANCE.takeChild;
      if (tree.firstChild[v] >= 0 && (v === root || this.#happens(takeChild)))
        v = this.#anyChild(v);
      if (v === root) continue;
      cuts--;
      if (tree.parent[v] >= 0) this.#loosen(v, pieces);
      if (this.#happens(CHANCE.dissolve)) tree.dissolve(v, pieces);
    }

    const tops: number[] = [];
    for (const piece of pieces) {
      const top = trimTop(tree, piece);
      if (top >= 0) tops.push(this.#happens(CHANCE.turnPiece) ? this.#turn(top) : top);
    }
    if (idle >= 0) tops.push(idle);
    return tops;
  }

  #happens(chance: number): boolean {
    return this.#random.float() < chance;
  }

  #findTrouble(): number {
    const tree = this.#tree;
    const { root, view } = tree.goal;
    if (tree.overload > 0) {
      const { size } = view;
      const first = this.#random.below(size);
      for (let i = 0; i < size; i++, tree.steps++)
        if (tree.isOverloaded((first + i) % size)) return (first + i) % size;
    }
    if (tree.pairs?.lateness) {
      const { lateness, extraHops } = tree.pairs;
      const paths = lateness.worstBelow(root) > 0 ? lateness : extraHops;
      return paths && paths.worstBelow(root) > 0 ? paths.endOfWorst(root, this.#happens(0.5)) : -1;
    }
    let late = -1;
    for (let v = tree.hasLateMember(root) ? tree.firstChild[root] : -1; v >= 0; tree.steps++) {
      if (tree.hasLateMember(v)) late = v;
      v = late === v ? tree.firstChild[v] : tree.nextSibling[v];
    }
    return late;
  }

  /** A node at either end of the worst path, but not the root if that alone sends. */
  #findFarthest(): number {
    const tree = this.#tree;
    const { height, edgeDelay, firstChild, nextSibling, pairs, goal } = tree;
    if (pairs) return pairs.span.endOfWorst(goal.root, this.#happens(0.5));
    let u = goal.root;
    for (let v = firstChild[u]; v >= 0; tree.steps++) {
      if (height[v] + edgeDelay[v] >= height[u]) u = v;
      v = u === v ? firstChild[v] : nextSibling[v];
    }
    return u;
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
    const stump = trimBottom(tree, above);
    const onlyPasses =
      !tree.goal.isTerminal[stump] && tree.parent[stump] >= 0 && tree.degree[stump] === 2;
    if (onlyPasses && this.#happens(CHANCE.dropPassingRelay))
      this.#loosen(tree.firstChild[stump], pieces);
  }

  /** Hangs a piece from another of its nodes, and returns the new top. */
  #turn(top: number): number {
    const tree = this.#tree;
    const way = [top];
    let end = 0;
    for (let v = top; tree.firstChild[v] >= 0; ) {
      v = this.#anyChild(v);
      if (!tree.goal.view.read(v, tree.parent[v])) break;
      way.push(v);
      if (tree.degree[v] >= tree.goal.maxDegree[v]) continue;
      end = way.length - 1;
      if (this.#happens(0.5)) break;
    }
    raise(tree, way[end]);
    return way[end];
  }
}
