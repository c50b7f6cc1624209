// Tells why a member is not in its group's tree.
import type { Forest } from '../forest/forest.js';
import type { Group } from '../forest/group.js';
import type { GroupTree } from '../forest/group-tree.js';
import { NO_NODE, VIRTUAL_ROOT } from '../forest/scope.js';
import { attachedSenders } from './copies.js';

export interface Detachment {
  /** The group has no root, no route leads to the member, or a limit leaves no room on its fastest route. */
  readonly cause: 'noRoot' | 'noRoute' | 'capacity' | 'maxConnections' | 'maxDegree';
  /** For a limit: the node on that route which has reached it, if one has. It may be the member. */
  readonly node?: string;
}

type Limit = Exclude<Detachment['cause'], 'noRoot' | 'noRoute'>;

/** Why a member is detached. It must be. */
export function detachmentOf(forest: Forest, group: Group, member: number): Detachment {
  const { homes, settings } = forest;
  const found = homes?.leafAt(member);
  const leaf = found && group.tree.leaves?.parents.has(found) ? found : undefined;
  // A homed leaf lacks either a home, or a way to its home in this group.
  const isHomeless = leaf?.home === NO_NODE;
  const tree = homes && isHomeless ? homes.tree : group.tree;
  if (tree.scope.root < 0) return { cause: 'noRoot' };
  const end = tree.scope.slotOf(leaf && !isHomeless ? leaf.home : member);
  if (end < 0 || tree.scope.fastest.distance[end] === Infinity) return { cause: 'noRoute' };

  const { rate } = group.tree.context.settings;
  const ownCopies = group.senderNodes().has(member) ? 1 / (attachedSenders(group.tree) + 1) : 0;
  const copiesAtEnd = leaf && !isHomeless ? (tree.leaves?.countAt(end) ?? 0) : ownCopies;
  const copiesOnWay = leaf && isHomeless ? leaf.groups.length : 1;
  const way = wayToTree(tree, end);
  const { root } = tree.scope;
  // The route leads through a root that has its one neighbour, and may not forward.
  if (
    tree.senders &&
    way.at(-1) === root &&
    tree.live.degree[root] > 0 &&
    !tree.scope.forwards(root)
  )
    return { cause: 'noRoute' };
  for (const [place, slot] of way.entries()) {
    const ends = [way[place - 1], way[place + 1]].filter((other) => other !== undefined);
    const cause = limitAt(forest, tree, slot, ends, rate * (place > 0 ? copiesOnWay : copiesAtEnd));
    if (cause) return { cause, node: tree.scope.view.idAt(slot) };
  }
  // There is room on this route, but not for all that the member's coming would take elsewhere.
  if (settings.capacity !== undefined) return { cause: 'capacity' };
  return { cause: settings.maxConnections === undefined ? 'maxDegree' : 'maxConnections' };
}

/** The part of a node's fastest route from the node itself up to the first that is in the tree. */
function wayToTree({ live, scope }: GroupTree, end: number): number[] {
  const { previous } = scope.fastest;
  const way = [end];
  for (let v = end; live.depth[v] === Infinity && previous[v] >= 0; v = previous[v])
    way.push(previous[v]);
  return way.filter((slot) => scope.view.nodes[slot] !== VIRTUAL_ROOT);
}

/** The limit that keeps a node from taking edges to `ends`, and from sending `rate` more. */
function limitAt(
  { usage }: Forest,
  tree: GroupTree,
  slot: number,
  ends: readonly number[],
  rate: number,
): Limit | undefined {
  const { view, maxDegree } = tree.scope;
  const node = view.nodes[slot];
  const neighbours = tree.live.degree[slot] + (tree.leaves?.countAt(slot) ?? 0);
  if (neighbours + ends.length > maxDegree[slot]) return 'maxDegree';
  if (!usage) return undefined;
  if (usage.spareCapacity(node) < rate) return 'capacity';
  const opened = ends.filter(
    (other) => usage.connections.edgesBetween(node, view.nodes[other]) === 0,
  );
  return usage.spareConnections(node) < opened.length ? 'maxConnections' : undefined;
}
