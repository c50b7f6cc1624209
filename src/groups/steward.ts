import { LRUMap } from 'mnemonist';
import { toId } from '../ids.js';
import { ints } from '../network/arrays.js';
import { toTree } from '../trees/finish.js';
import { maxDegreeOf } from '../trees/options.js';
import type { Problem } from '../trees/problem.js';
import type { Tree } from '../trees/tree.js';
import type { Group, Next } from './group.js';
import type { Homes } from './homes.js';
import type { Host } from './limits.js';
import type { Settings } from './options.js';
import type { Cause, Plan, Planner } from './planner.js';

const SHARED_PLANS = 1024;

/** What is to change in a group. */
export interface Edit {
  members: readonly string[];
  /** Guests that come or may have moved (true), and that go (false). */
  readonly guests: Map<string, boolean>;
  /** Set if the network has changed under the group. */
  cause: Cause | undefined;
}

/** Works out what an edit makes of a group and its guests, without changing either. */
export class Steward {
  readonly #settings: Settings;
  readonly #planner: Planner;
  readonly #homes: Homes;
  /** Groups of guests alone share the plan for the same homes. */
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

  prepare(group: Group, { members, guests, cause }: Edit, absent: string | undefined): Next {
    const moves = new Map<string, string | undefined | null>();
    let hosted = group.hosted;
    let hasOtherHosts = false;
    if (guests.size > 0) {
      const counts = new Map(hosted);
      const count = (home: string | undefined, step: number): void => {
        const total = (counts.get(home) ?? 0) + step;
        if (total === 0) counts.delete(home);
        else counts.set(home, total);
        hasOtherHosts ||= total === 0 || total === step;
      };
      for (const [id, stays] of guests) {
        const home = stays ? this.#homes.of(id) : null;
        if (home !== null) count(home, 1);
        if (group.guests.has(id)) count(group.guests.get(id), -1);
        moves.set(id, home);
      }
      hosted = counts;
    }

    const isCurrent =
      !cause && members === group.members && !hasOtherHosts && this.#fits(group, hosted);
    if (isCurrent) return { members, moves, hosted, plan: group.plan, epoch: group.epoch };
    const reason = members === group.members && !hasOtherHosts ? (cause ?? 'members') : 'members';
    const plan = this.#plan(group, members, hosted, reason, absent);
    return { members, moves, hosted, plan, epoch: this.#homes.epoch };
  }

  /** The group's tree with its guests in it. */
  wholeTree(group: Group): Tree | undefined {
    const { plan, guests } = group;
    if (!plan || guests.size === 0) return plan?.tree;
    const { root } = plan.tree;
    const members = [...group.members, ...guests.keys()].filter(
      (id) => group.parentOf(id) !== undefined,
    );
    const isLeaf = (id: string): boolean => guests.has(id) || this.#settings.leaves(id);
    const problem = this.#planner.problemFor({ root, members }, isLeaf) as Problem;
    const places = new Map(problem.graph.ids.map((id, v) => [id, v]));
    const parents = ints(places.size);
    for (const [id, v] of places) parents[v] = places.get(group.parentOf(id) ?? root) as number;
    return toTree(problem, parents);
  }

  /** Whether the plan leaves each home room and time for its guests. */
  #fits({ plan, epoch }: Group, hosted: Next['hosted']): boolean {
    const settings = this.#settings;
    if (!plan || plan.isPartial) return false;
    if (settings.maxDelay !== undefined && epoch !== this.#homes.epoch) return false;
    if (settings.maxDegree === undefined) return true;
    for (const [home, guests] of hosted) {
      if (home === undefined) continue;
      const neighbours = plan.tree.children(home).length + (home === plan.tree.root ? 0 : 1);
      if (neighbours + guests > maxDegreeOf(settings, home)) return false;
    }
    return true;
  }

  #plan(
    group: Group,
    members: readonly string[],
    hosted: Next['hosted'],
    cause: Cause,
    absent: string | undefined,
  ): Plan | undefined {
    const settings = this.#settings;
    const hosts = new Map<string, Host>();
    for (const home of [...hosted.keys()].sort()) {
      if (home === undefined) continue;
      const spare = maxDegreeOf(settings, home) - (hosted.get(home) as number);
      hosts.set(home, {
        // More than it could use would only tell plans apart.
        maxDegree: Math.max(1, Math.min(spare, settings.pool.size + members.length + 1)),
        worstPing: settings.maxDelay === undefined ? 0 : this.#homes.worstPing(home),
      });
    }
    const spanned = hosts.size > 0 ? [...new Set([...members, ...hosts.keys()])] : members;
    // Guests without a home still have a root to wait for, unless it is chosen among the members.
    const isIdle = typeof settings.root === 'function' || hosted.size === 0;
    if (spanned.length === 0 && isIdle) return undefined;
    const root =
      typeof settings.root === 'function'
        ? toId(settings.root(group.name, spanned))
        : settings.root;
    const plan = (): Plan | undefined =>
      this.#planner.plan({ root, members: spanned, hosts, absent }, group.plan, cause);
    if (members.length > 0) return plan();

    let key = `${root.length}:${root}`;
    for (const [home, host] of hosts)
      key += `${home.length}:${home}${host.maxDegree},${host.worstPing},`;
    if (!this.#shared.has(key)) this.#shared.set(key, plan());
    return this.#shared.get(key);
  }
}
