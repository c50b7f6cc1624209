import { LRUMap } from 'mnemonist';
import { toId } from '../ids.js';
import { ints } from '../network/graph/arrays.js';
import { optionFor } from '../trees/problem/options.js';
import type { Problem } from '../trees/problem/problem.js';
import { toTree } from '../trees/result/finish.js';
import type { Tree } from '../trees/result/tree.js';
import type { Group, GroupUpdate } from './group.js';
import type { Home, Homes } from './homes.js';
import type { HomeLimits } from './limits.js';
import type { Settings } from './options.js';
import type { Plan, Planner } from './planner.js';
import type { Cause, GroupEdit } from './transaction.js';

const SHARED_PLANS = 1024;

/** Works out what an edit makes of a group, without changing it. */
export class GroupUpdater {
  readonly #settings: Settings;
  readonly #planner: Planner;
  readonly #homes: Homes;
  /** Groups that have only homed leaves share the plan for the same homes. */
  readonly #shared = new LRUMap<string, Plan | undefined>(SHARED_PLANS);

  constructor(settings: Settings, planner: Planner, homes: Homes) {
    this.#settings = settings;
    this.#planner = planner;
    this.#homes = homes;
  }

  /** After a change among the root and the pool. */
  forgetPlans(): void {
    this.#shared.clear();
  }

  updateOf(group: Group, edit: GroupEdit, failing: string | undefined): GroupUpdate {
    const { members, placed, leaving } = this.#membership(group, edit);
    const leavesAt = countLeaves(group, placed, leaving);
    const hasOtherNodes = members !== group.members || !haveSameKeys(leavesAt, group.leavesAt);
    let { plan, deadlineVersion } = group;
    if (members.length + leavesAt.size === 0) plan = undefined;
    else if (hasOtherNodes || edit.cause || !this.#stillFits(group, leavesAt)) {
      const cause = hasOtherNodes ? 'members' : (edit.cause ?? 'members');
      plan = this.#plan(group, members, this.#limitsOf(leavesAt, members.length), cause, failing);
      deadlineVersion = this.#homes.deadlineVersion;
    }
    return { members, placed, leaving, leavesAt, plan, deadlineVersion };
  }

  /** The group's tree with its homed leaves in it. */
  wholeTree(group: Group): Tree | undefined {
    const { plan, homedLeaves } = group;
    if (!plan || homedLeaves.size === 0) return plan?.tree;
    const { root } = plan.tree;
    const members = [...group.members, ...homedLeaves.keys()].filter(
      (id) => group.parentOf(id) !== undefined,
    );
    const isLeaf = (id: string): boolean => homedLeaves.has(id) || this.#settings.leaves(id);
    const problem = this.#planner.problemFor({ root, members }, isLeaf) as Problem;
    const places = new Map(problem.graph.ids.map((id, v) => [id, v]));
    const parents = ints(places.size);
    for (const [id, v] of places) parents[v] = places.get(group.parentOf(id) ?? root) as number;
    return toTree(problem, parents);
  }

  #membership(
    group: Group,
    { requests }: GroupEdit,
  ): Pick<GroupUpdate, 'members' | 'placed' | 'leaving'> {
    let { members } = group;
    const placed = new Map<string, Home>();
    const leaving: string[] = [];
    for (const [id, request] of requests) {
      if (group.homedLeaves.has(id)) {
        if (request === 'leave') leaving.push(id);
        else placed.set(id, this.#homes.of(id));
      } else if (members.includes(id)) {
        if (request === 'leave') members = members.filter((other) => other !== id);
      } else if (request === 'member') members = [...members, id];
      else if (request === 'homed leaf') placed.set(id, this.#homes.of(id));
    }
    return { members, placed, leaving };
  }

  /** Whether the plan leaves each home room and time for its leaves. */
  #stillFits({ plan, deadlineVersion }: Group, leavesAt: GroupUpdate['leavesAt']): boolean {
    const settings = this.#settings;
    if (!plan || plan.isPartial || deadlineVersion !== this.#homes.deadlineVersion) return false;
    if (settings.maxDegree === undefined) return true;
    for (const [home, leaves] of leavesAt) {
      if (home === undefined) continue;
      const neighbours = plan.tree.children(home).length + (home === plan.tree.root ? 0 : 1);
      if (neighbours + leaves > optionFor(settings, 'maxDegree', home)) return false;
    }
    return true;
  }

  /** In the order of the homes' ids. */
  #limitsOf(leavesAt: GroupUpdate['leavesAt'], members: number): Map<string, HomeLimits> {
    const settings = this.#settings;
    const limits = new Map<string, HomeLimits>();
    for (const home of [...leavesAt.keys()].sort()) {
      if (home === undefined) continue;
      const spare = optionFor(settings, 'maxDegree', home) - (leavesAt.get(home) as number);
      // More than it could use would only tell shared plans apart.
      const maxDegree = Math.max(1, Math.min(spare, settings.pool.size + members + 1));
      limits.set(home, { maxDegree, deadline: this.#homes.deadlineOf(home) });
    }
    return limits;
  }

  #plan(
    group: Group,
    members: readonly string[],
    homes: ReadonlyMap<string, HomeLimits>,
    cause: Cause,
    failing: string | undefined,
  ): Plan | undefined {
    const chooseRoot = this.#settings.root;
    const spanned = homes.size > 0 ? [...new Set([...members, ...homes.keys()])] : members;
    if (spanned.length === 0 && typeof chooseRoot === 'function') return undefined;
    const root =
      typeof chooseRoot === 'function' ? toId(chooseRoot(group.name, spanned)) : chooseRoot;
    const request = { root, members: spanned, homes, failing };
    if (members.length > 0) return this.#planner.plan(request, group.plan, cause);

    let key = `${root.length}:${root}`;
    for (const [home, { maxDegree, deadline }] of homes)
      key += `${home.length}:${home}${maxDegree},${deadline},`;
    if (!this.#shared.has(key))
      this.#shared.set(key, this.#planner.plan(request, group.plan, cause));
    return this.#shared.get(key);
  }
}

function countLeaves(
  { homedLeaves, leavesAt }: Group,
  placed: GroupUpdate['placed'],
  leaving: GroupUpdate['leaving'],
): GroupUpdate['leavesAt'] {
  if (placed.size + leaving.length === 0) return leavesAt;
  const counts = new Map(leavesAt);
  const count = (home: Home, step: number): void => {
    const total = (counts.get(home) ?? 0) + step;
    if (total === 0) counts.delete(home);
    else counts.set(home, total);
  };
  for (const id of leaving) count(homedLeaves.get(id), -1);
  for (const [id, home] of placed) {
    count(home, 1);
    if (homedLeaves.has(id)) count(homedLeaves.get(id), -1);
  }
  return counts;
}

function haveSameKeys<Key>(a: ReadonlyMap<Key, unknown>, b: ReadonlyMap<Key, unknown>): boolean {
  if (a === b) return true;
  for (const key of a.keys()) if (!b.has(key)) return false;
  return a.size === b.size;
}
