import { FLOAT_ZERO, ints } from '../../network/graph/arrays.js';
import { lenient } from '../../network/kernels/tolerance.js';
import { optionFor } from '../../trees/problem/options.js';
import type { Parents } from '../../trees/problem/problem.js';
import { type Context, withSettings } from '../forest/context.js';
import { GroupTree, NOT_A_MEMBER } from '../forest/group-tree.js';
import type { HomedLeaf, Homing } from '../forest/leaf-set.js';
import { NO_NODE, Scope, VIRTUAL_ROOT } from '../forest/scope.js';
import { Cause, Job } from '../planning/job.js';
import type { Planner } from '../planning/planner.js';
import { Stretch } from '../stretch.js';
import { HomeView, type Sharing } from './home-view.js';

/** The costs are set anew when the leaves to a tile, or their share of all leaves, have changed by this factor. */
const REPRICE_FACTOR = 1.5;
/** With this sharing, each leaf takes the home through which updates reach it soonest. */
const FASTEST: Sharing = { routeShare: 1, backboneShare: 0.01 };

/** How the homed leaves are spread over the groups. */
export interface Density {
  readonly leaves: number;
  /** The groups that have any, and the sum of how many each has. */
  readonly groups: number;
  readonly subscriptions: number;
}

/** Told of a leaf's new homing, which it must then write to the leaf. */
type LeafListener = (leaf: HomedLeaf, homing: Homing) => void;

/**
 * Gives a home to each leaf that holds one connection for all its groups. The homes are the leaves' parents in one tree
 * over the servers and all such leaves, which is repaired like any group's. Nothing is sent on that tree. Its edges
 * among the servers show that each group can reach its homes within the limits.
 */
export class Homes {
  readonly tree: GroupTree;
  /** The homed leaves, by slot. */
  readonly #leaves: (HomedLeaf | undefined)[] = [];
  readonly #context: Context;
  readonly #view: HomeView;
  readonly #seeksFastest: boolean;
  #sharing: Sharing = { routeShare: 0, backboneShare: 1 };
  #job: Job | undefined;
  #isPriceStale = true;
  /** Whether each leaf is to be asked at the next `plan` if it has a better home. */
  #reviewsAll = false;

  constructor(shared: Context, rootNode: number) {
    const { network, settings, servers } = shared;
    // Where others than the root send, homes are chosen by the last hop alone, and the tiles' trees hold the bounds.
    const context = settings.senders
      ? withSettings(shared, {
          ...settings,
          senders: undefined,
          stretch: new Stretch(settings.stretch.isBound ? undefined : Infinity, false),
        })
      : shared;
    this.#context = context;
    this.#view = new HomeView(network);
    this.#seeksFastest = settings.algorithm !== 'auto' || settings.minimize === 'delay';
    this.#view.isByDelay = this.#seeksFastest;
    const isByDelay = !this.#seeksFastest && settings.minimize === 'diameter';
    const scope = new Scope(context, { view: this.#view, isByDelay });
    scope.setRoot(settings.guidesHomes ? rootNode : VIRTUAL_ROOT);
    for (const node of servers) scope.add(node);
    this.tree = new GroupTree(
      '',
      context,
      scope,
      settings.algorithm === 'auto' ? settings.minimize : 'cost',
    );
    this.tree.isForHomes = true;
  }

  /** What is to be planned. Asking for it is what makes the next `plan` do anything. */
  get job(): Job {
    this.#job ??= new Job();
    return this.#job;
  }

  get hasJob(): boolean {
    return this.#job !== undefined;
  }

  leafAt(node: number): HomedLeaf | undefined {
    const slot = this.tree.scope.slotOf(node);
    return slot < 0 ? undefined : this.#leaves[slot];
  }

  add(node: number): HomedLeaf {
    const { network, settings } = this.#context;
    const maxDelay = optionFor(settings, 'maxDelay', network.idOf(node));
    const leaf: HomedLeaf = {
      node,
      maxDelay,
      groups: [],
      home: NO_NODE,
      delay: FLOAT_ZERO,
      fastest: Infinity,
      unavoidableDelay: FLOAT_ZERO,
    };
    const slot = this.tree.scope.add(node);
    this.#setLeaf(slot, leaf);
    this.tree.setMember(slot, maxDelay);
    this.job.onTerminalChanged(slot);
    return leaf;
  }

  remove({ node }: HomedLeaf): void {
    const slot = this.tree.scope.slotOf(node);
    this.#setLeaf(slot, undefined);
    this.tree.setMember(slot, NOT_A_MEMBER);
    this.job.onTerminalChanged(slot);
    this.tree.scope.remove(slot);
  }

  /** Takes note that a server has come or gone, or that a link between two has drifted. */
  onServersChanged(mayOfferBetterHomes: boolean): void {
    this.#isPriceStale = true;
    this.#reviewsAll ||= mayOfferBetterHomes;
    this.job.raise(Cause.NETWORK);
  }

  /** Holds a leaf to the stretch limit of a group in which its home makes it late. */
  tighten(leaf: HomedLeaf, reference: number, limit: number, cause: Cause): void {
    const { tree } = this;
    const slot = tree.scope.slotOf(leaf.node);
    const { maxDelay } = leaf;
    if (reference >= Math.min(tree.maxReferences[slot], tree.reference) || limit >= maxDelay)
      return;
    if (tree.live.depth[slot] <= lenient(limit)) return;
    tree.setMember(slot, maxDelay, reference);
    this.job.raise(cause);
    this.job.movable.push(slot);
  }

  /** Takes back the tighter limits that the leaves' groups no longer call for, so that those leaves can make way for a late one. */
  loosen(referenceOf: (leaf: HomedLeaf) => number): void {
    const { tree } = this;
    for (let slot = 0; slot < tree.maxReferences.length; slot++) {
      const leaf = tree.maxReferences[slot] < Infinity ? this.#leaves[slot] : undefined;
      const reference = leaf ? referenceOf(leaf) : 0;
      if (!leaf || reference <= tree.maxReferences[slot]) continue;
      tree.setMember(slot, leaf.maxDelay, reference);
      this.job.raise(Cause.NETWORK);
    }
  }

  /** Repairs the tree, and brings the leaves' records up to date. */
  plan(planner: Planner, density: Density, onChange: LeafListener): void {
    const { job } = this;
    this.#job = undefined;
    const sharing = this.#sharingAt(density);
    const isOtherSharing = job.cause > Cause.JITTER && !isAlike(sharing, this.#sharing);
    if (isOtherSharing || this.#isPriceStale) this.#price(sharing);
    if (isOtherSharing || this.#reviewsAll)
      for (const leaf of this.tree.live.goal.members) job.movable.push(leaf);
    this.#reviewsAll = false;
    planner.plan(this.tree, job);
    this.#publish(onChange);
  }

  /** Sets up the tree with the edges and the tightened limits that were saved. Nodes are indices. */
  load(
    edges: readonly (readonly [parent: number, child: number])[],
    references: readonly (readonly [leaf: number, delay: number])[],
    density: Density,
    onChange: LeafListener,
  ): void {
    const { tree } = this;
    this.#job = undefined;
    for (const [node, maxReference] of references) {
      const leaf = this.leafAt(node);
      if (leaf) tree.setMember(tree.scope.slotOf(node), leaf.maxDelay, maxReference);
    }
    this.#price(this.#sharingAt(density));
    tree.updateGoal();
    const isVirtual = tree.scope.rootNode === VIRTUAL_ROOT;
    if (isVirtual)
      tree.addEdges([...new Set(edges.map(([home]) => home))].map((home) => [VIRTUAL_ROOT, home]));
    tree.addEdges(isVirtual ? edges.filter(([, child]) => this.leafAt(child)) : edges);
    this.#publish(onChange);
  }

  /** The edges among the servers, by the slots of another scope that has the same root. */
  backboneIn(scope: Scope): Parents {
    const { view } = this.tree.scope;
    const parents = ints(scope.view.size).fill(-1);
    for (const node of this.#context.servers) {
      const above = this.tree.live.parent[view.slotOf(node)];
      if (above >= 0) parents[scope.slotOf(node)] = scope.slotOf(view.nodes[above]);
    }
    return parents;
  }

  /** Records a leaf's home, so that taking another has a price from now on. Edges among the servers carry nothing, and move freely. */
  commitEdge(slot: number): void {
    const { parent, goal } = this.tree.live;
    this.tree.live.moved = 0;
    goal.formerParent[slot] = this.#leaves[slot] ? parent[slot] : -1;
  }

  /** Brings the homes back into step after a failed call has been undone. */
  recover(): void {
    this.#job = undefined;
    this.tree.scope.recover();
    this.#price(this.#sharing);
    this.tree.updateGoal();
    this.#publish(Object.assign);
  }

  #sharingAt(density: Density): Sharing {
    return this.#seeksFastest ? FASTEST : sharingOf(density);
  }

  #price(sharing: Sharing): void {
    const { scope } = this.tree;
    scope.update();
    this.#view.price(scope.fastest, sharing);
    scope.nearby.forgetAll();
    this.tree.reweighAll();
    this.#sharing = sharing;
    this.#isPriceStale = false;
  }

  #publish(onChange: LeafListener): void {
    const { parent, edgeDelay, goal } = this.tree.live;
    const { nodes } = this.#view;
    const leaves = this.#leaves;
    for (let slot = 0; slot < leaves.length; slot++) {
      const leaf = leaves[slot];
      if (!leaf) continue;
      const home = parent[slot] < 0 ? NO_NODE : nodes[parent[slot]];
      const delay = parent[slot] < 0 ? 0 : edgeDelay[slot];
      const fastest = goal.fastest[slot];
      const least = parent[slot] < 0 ? 0 : goal.fastest[parent[slot]] + delay;
      const unavoidableDelay = least > goal.deadline[slot] ? least : 0;
      if (
        home !== leaf.home ||
        delay !== leaf.delay ||
        fastest !== leaf.fastest ||
        unavoidableDelay !== leaf.unavoidableDelay
      )
        onChange(leaf, { home, delay, fastest, unavoidableDelay });
    }
  }

  #setLeaf(slot: number, leaf: HomedLeaf | undefined): void {
    const leaves = this.#leaves;
    while (leaves.length <= slot) leaves.push(undefined);
    const former = leaves[slot];
    this.#context.journal.record(() => {
      leaves[slot] = former;
    });
    leaves[slot] = leaf;
  }
}

/**
 * A leaf that is alone in its tiles pays for the whole route to its home, and one among many for little of it. If all
 * leaves share one tile, the tree of homes is that tile's tree, with its true costs.
 */
function sharingOf({ leaves, groups, subscriptions }: Density): Sharing {
  if (groups === 0) return { routeShare: 0, backboneShare: 1 };
  const leavesPerGroup = subscriptions / groups;
  const backboneShare = leavesPerGroup / leaves;
  return { routeShare: (1 - backboneShare) / leavesPerGroup, backboneShare };
}

function isAlike(a: Sharing, b: Sharing): boolean {
  const isNear = (x: number, y: number): boolean =>
    Math.max(x, y) <= REPRICE_FACTOR * Math.min(x, y);
  return isNear(a.routeShare, b.routeShare) && isNear(a.backboneShare, b.backboneShare);
}
