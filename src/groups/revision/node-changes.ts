// Takes the nodes that a transaction has added, drained or failed to the scopes and the trees that may use them.
import type { Forest } from '../forest/forest.js';
import type { Group } from '../forest/group.js';
import type { GroupTree } from '../forest/group-tree.js';
import { NO_NODE, type Scope } from '../forest/scope.js';
import { Cause, type Job } from '../planning/job.js';

/** Takes in a node that has been added, has joined the pool or has failed. `jobOf` is called for each group that then needs planning. */
export function followNode(
  forest: Forest,
  node: number,
  isDown: boolean,
  jobOf: (group: Group) => Job,
): void {
  const { network, servers, journal, homes, settings } = forest;
  const mayHaveOwnRoots = typeof settings.root !== 'string' || forest.configurations.size > 0;
  for (const group of mayHaveOwnRoots ? forest.groups.values() : [])
    if (group.root === (isDown ? node : NO_NODE)) jobOf(group).raise(Cause.MEMBERS);
  const isServer = !isDown && forest.isServer(network.idOf(node));
  if (isServer === servers.has(node)) return;

  journal.record(() => (isServer ? servers.delete(node) : servers.add(node)));
  if (isServer) servers.add(node);
  else servers.delete(node);
  const follow = (scope: Scope, hasFixedRoot: boolean): void => {
    if (!isServer) scope.remove(scope.slotOf(node));
    else if (hasFixedRoot && node === forest.fixedRoot) scope.setRoot(node);
    else scope.addServer(node);
  };
  const isOfUse = isServer && network.adjacency.count[node] > 0;
  forest.planner.builder.shared.clear();
  follow(forest.serverScope, true);
  if (homes) follow(homes.tree.scope, settings.guidesHomes);
  homes?.onServersChanged(isOfUse);
  for (const group of forest.groups.values()) {
    const { tree } = group;
    const { root, mayRelay } = tree.context.settings;
    const job = jobOf(group);
    if (!tree.scope.isShared) {
      follow(tree.scope, typeof root === 'string');
      const slot = tree.scope.slotOf(node);
      if (slot >= 0) tree.scope.setTerminal(slot, tree.isMember(slot));
      // Estimates rest on the servers, and a server may have another role than a member.
      if (settings.estimate || mayRelay) {
        tree.scope.restart();
        tree.followAll();
        job.raise(Cause.NETWORK);
      }
    }
    if (!isOfUse) continue;
    tree.reweighAll();
    job.raise(Cause.NETWORK);
    job.centres.push(tree.scope.slotOf(node));
    for (const member of tree.live.goal.members) job.movable.push(member);
  }
}

/** Takes in a node that has been drained, or has resumed forwarding. */
export function followRole(forest: Forest, node: number, jobOf: (group: Group) => Job): void {
  const { servers, serverScope, homes } = forest;
  const follow = (tree: GroupTree, job: Job): void => {
    const slot = tree.scope.slotOf(node);
    if (slot < 0) return;
    if (!tree.scope.isShared) tree.scope.reassign(slot);
    for (let v = tree.live.firstChild[slot] ?? -1; v >= 0; v = tree.live.nextSibling[v])
      job.centres.push(v);
    tree.followAll();
    // Another member may now be the better root.
    job.raise(tree.context.settings.root === undefined ? Cause.MEMBERS : Cause.NETWORK);
    job.centres.push(slot);
  };
  if (servers.has(node)) {
    serverScope.reassign(serverScope.slotOf(node));
    forest.planner.builder.shared.clear();
    if (homes) follow(homes.tree, homes.job);
    homes?.onServersChanged(!forest.drained.has(node));
  }
  for (const group of servers.has(node) ? forest.groups.values() : forest.groupsAt(node))
    follow(group.tree, jobOf(group));
}
