// Turns the trees into what each node's `Router` must know of them.
import { checkValue, rule } from '../options.js';
import type { GroupRoute, Routes } from '../routes.js';
import type { Change, GroupChange } from './change.js';
import type { Forest } from './forest/forest.js';
import type { Group } from './forest/group.js';
import { NO_NODE } from './forest/scope.js';

/** How many tiles a player is from a group's tile, and the groups of all tiles to which it subscribes. */
export interface Distances {
  distanceTo(id: string, group: string): number;
  tilesOf(id: string): readonly string[];
}

const CHANGE = rule("a manager's change", (value) =>
  (['added', 'removed', 'joined', 'left'] as const).every((field) =>
    Array.isArray((value as Change | undefined)?.[field]),
  ),
);

/** The routes as they are now, of the nodes and groups that some changes concern. */
export function routesAfter(
  forest: Forest,
  changes: Change | readonly Change[],
  distances: Distances | undefined,
): Map<string, Routes> {
  const concerned = new Map<string, Set<string>>();
  for (const own of [changes].flat()) {
    for (const change of [own, ...((own as GroupChange | undefined)?.others ?? [])]) {
      checkValue('Each change', change, CHANGE);
      const { group, added, removed, joined, left, root, formerRoot } = change;
      const roots = root === formerRoot ? [] : [root ?? [], formerRoot ?? []];
      for (const id of [added.flat(), removed.flat(), joined, left, ...roots].flat())
        concerned.set(id, (concerned.get(id) ?? new Set()).add(group));
      // A player that has crossed a border is at other distances from the tiles that it keeps.
      for (const id of joined)
        for (const tile of distances?.tilesOf(id) ?? []) concerned.get(id)?.add(tile);
    }
  }
  const reader = new RouteReader(forest, distances);
  return new Map(Array.from(concerned, ([id, names]) => [id, reader.routesOf(id, names, false)]));
}

export function allRoutesOf(forest: Forest, id: string, distances: Distances | undefined): Routes {
  const { network, servers, groups, homes } = forest;
  const node = network.hasNode(id) ? network.indexOf(id) : NO_NODE;
  const own = servers.has(node) ? groups.values() : forest.groupsAt(node);
  const names = new Set([
    ...Array.from(own, ({ name }) => name),
    ...(homes?.leafAt(node)?.groups ?? []),
  ]);
  return new RouteReader(forest, distances).routesOf(id, names, true);
}

/** Reads the routes of any number of nodes, and each tree only once. */
class RouteReader {
  readonly #neighbours = new Map<Group, Map<number, number[]>>();
  readonly #forest: Forest;
  readonly #distances: Distances | undefined;

  constructor(forest: Forest, distances: Distances | undefined) {
    this.#forest = forest;
    this.#distances = distances;
  }

  routesOf(id: string, names: Iterable<string>, isComplete: boolean): Routes {
    const all = Array.from(names, (name) => this.#routeOf(id, name));
    const hasPart = ({ isMember, isRoot, dials, accepts }: GroupRoute): boolean =>
      isMember || isRoot || dials.length + accepts.length > 0;
    return {
      node: id,
      epoch: this.#forest.epoch,
      version: this.#forest.version,
      isComplete,
      groups: isComplete ? all.filter(hasPart) : all,
    };
  }

  #routeOf(id: string, name: string): GroupRoute {
    const { network, groups, homes } = this.#forest;
    const group = groups.get(name);
    const route = {
      group: name,
      isMember: false,
      isRoot: false,
      dials: [],
      accepts: [],
      distance: 0,
    };
    if (!group || !network.hasNode(id)) return route;
    const node = network.indexOf(id);
    const { tree } = group;
    const leaf = homes?.leafAt(node);
    const isMember =
      tree.isMember(tree.scope.slotOf(node)) || (!!leaf && tree.leaves?.has(leaf) === true);
    const neighbours = (this.#neighboursIn(group).get(node) ?? []).map((other) =>
      network.idOf(other),
    );
    const rank = this.#rankOf(id);
    const dials = (other: string): boolean =>
      (rank - this.#rankOf(other) || (id < other ? -1 : 1)) < 0;
    return {
      group: name,
      isMember,
      isRoot: group.root === node,
      dials: neighbours.filter(dials),
      accepts: neighbours.filter((other) => !dials(other)),
      distance: isMember ? (this.#distances?.distanceTo(id, name) ?? 0) : 0,
    };
  }

  /** Of two neighbours, that with the lower rank dials, since it is the less likely to be able to listen. */
  #rankOf(id: string): number {
    const forest = this.#forest;
    return forest.isServer(id) ? 2 : forest.settings.leaves(id) ? 0 : 1;
  }

  #neighboursIn(group: Group): Map<number, number[]> {
    let neighbours = this.#neighbours.get(group);
    if (!neighbours) {
      const lists = new Map<number, number[]>();
      const add = (node: number, other: number): unknown =>
        lists.get(node)?.push(other) ?? lists.set(node, [other]);
      group.forEachEdge((parent, child) => {
        add(parent, child);
        add(child, parent);
      });
      neighbours = lists;
      this.#neighbours.set(group, lists);
    }
    return neighbours;
  }
}
