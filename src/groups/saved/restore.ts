import { checkOptions } from '../../options.js';
import type { Change } from '../change.js';
import type { Forest } from '../forest/forest.js';
import type { Group } from '../forest/group.js';
import { NO_NODE } from '../forest/scope.js';
import { faultsOf } from '../forest/snapshot.js';
import { CONFIGURE_RULES } from '../options.js';
import { Cause } from '../planning/job.js';
import { commit } from '../revision/commit.js';
import type { GroupEdit } from '../revision/group-edit.js';
import { Revision } from '../revision/revision.js';
import { Transaction } from '../revision/transaction.js';
import { restoreConfiguration } from './configurations.js';
import { damaged, type SavedGroup, type SavedGroups } from './format.js';

/**
 * Fills an empty forest, and returns the changes that make the saved trees fit the network and the options.
 *
 * It takes two revisions. The first sets up the trees exactly as they were, with stand-ins for the nodes that the network
 * lacks. In the second the stand-ins fail, and what is broken is repaired like any other damage.
 */
export function restore(forest: Forest, saved: SavedGroups): Change[] {
  const { network } = forest;
  const named = saved.groups.flatMap(({ root, members, leaves, edges }) =>
    [root ?? [], members, leaves, ...edges].flat(),
  );
  const missing = [...new Set([...named, ...saved.homes.flat()])].filter(
    (id) => !network.hasNode(id),
  );
  restoreChoices(forest, saved);
  try {
    for (const id of missing) network.addNode(id);
    load(forest, saved);
    forest.version = saved.changes;
    const groups = saved.groups.map(({ name }) => forest.groups.get(name) as Group);
    for (const [i, { tree }] of groups.entries()) tree.builtFaults = saved.groups[i].faults;
    const worse = groups.filter((group, i) => faultsOf(group) > saved.groups[i].faults);
    return repairLoaded(
      forest,
      missing.map((id) => network.indexOf(id)),
      new Set(worse),
    );
  } finally {
    for (const id of missing) network.removeNode(id);
  }
}

/** Takes over what calls have chosen beside the manager's options. */
function restoreChoices(forest: Forest, saved: SavedGroups): void {
  const { network, settings, serverScope } = forest;
  const configurations = saved.configurations.map(restoreConfiguration);
  for (const [i, options] of configurations.entries()) {
    try {
      checkOptions('configure', options, CONFIGURE_RULES);
    } catch (error) {
      throw damaged(
        `in saved.configurations[${i}], ${(error as Error).message.split('. ')[0].replace(/\.$/, '')}`,
      );
    }
  }
  for (const [i, { group }] of saved.configurations.entries())
    forest.configure(group, configurations[i]);
  for (const id of saved.addedToPool) settings.pool.add(id);
  for (const [a, b] of settings.estimate ? saved.forbidden : [])
    if (network.hasNode(a) && network.hasNode(b))
      forest.setForbidden(network.indexOf(a), network.indexOf(b), true);
  for (const id of saved.drained.filter((node) => network.hasNode(node))) {
    const slot = serverScope.slotOf(network.indexOf(id));
    forest.setDrained(network.indexOf(id), true);
    if (slot >= 0) serverScope.reassign(slot);
  }
}

/** Sets up groups with the given trees, whether or not those fit. The saved servers count as servers for now. */
export function load(
  forest: Forest,
  saved: Pick<SavedGroups, 'servers' | 'groups' | 'homes' | 'references'>,
): void {
  const { network, servers, serverScope, settings } = forest;
  const indexOf = (id: string): number => network.indexOf(id);
  for (const id of [...saved.servers, ...settings.pool]) {
    if (!network.hasNode(id)) continue;
    servers.add(indexOf(id));
    serverScope.add(indexOf(id));
  }
  const transaction = new Transaction();
  for (const { name: group, members, leaves } of saved.groups) {
    for (const id of members) transaction.requests.push({ kind: 'join', group, node: indexOf(id) });
    for (const id of leaves)
      transaction.requests.push({
        kind: forest.isServer(id) ? 'join' : 'join as leaf',
        group,
        node: indexOf(id),
      });
  }
  const revision = new Revision(forest, transaction);
  revision.apply();
  if (forest.homes) {
    const edges = saved.homes.map(([parent, child]) => [indexOf(parent), indexOf(child)] as const);
    const references = saved.references
      .filter(([id]) => network.hasNode(id))
      .map(([id, delay]) => [indexOf(id), delay] as const);
    forest.homes.load(edges, references, revision.density, (leaf, homing) =>
      revision.moveLeaf(leaf, homing, Cause.JITTER),
    );
  }
  for (const group of saved.groups) loadGroup(forest, revision.editOf(group.name), group);
  commit(forest, revision);
}

function loadGroup({ network, usage }: Forest, edit: GroupEdit, { root, edges }: SavedGroup): void {
  const { tree } = edit.group;
  const rootNode = root === null ? NO_NODE : network.indexOf(root);
  if (rootNode !== tree.scope.rootNode) edit.ownScope().setRoot(rootNode);
  for (const home of tree.leaves?.takeChangedHomes() ?? []) edit.onTerminalChanged(home);
  tree.updateGoal();
  tree.addEdges(edges.map(([parent, child]) => [network.indexOf(parent), network.indexOf(child)]));
  usage?.book(tree);
}

/** Lets some nodes fail, and repairs the trees in which an edge, a root or a server does not fit, and those that are `worse` than they were. */
export function repairLoaded(
  forest: Forest,
  failing: readonly number[],
  worse: ReadonlySet<Group>,
): Change[] {
  const transaction = new Transaction();
  const links = { neighbours: new Int32Array(0), pairWith: () => undefined };
  for (const node of failing) {
    transaction.down.add(node);
    transaction.requests.push({ kind: 'fail', node, links });
  }
  for (const node of forest.servers) transaction.requests.push({ kind: 'add', node });
  const revision = new Revision(forest, transaction);
  revision.apply();
  revision.recheck(worse);
  forest.usage?.suspectAll();
  revision.plan(false);
  return commit(forest, revision);
}
