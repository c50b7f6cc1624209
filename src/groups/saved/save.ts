import type { Forest } from '../forest/forest.js';
import { NO_NODE, VIRTUAL_ROOT } from '../forest/scope.js';
import { faultsOf } from '../forest/snapshot.js';
import { saveConfiguration } from './configurations.js';
import type { SavedGroups, SavedPlayers } from './format.js';

export function save(forest: Forest, players: SavedPlayers | null): SavedGroups {
  const { network, settings, homes } = forest;
  const idOf = (node: number): string => network.idOf(node);
  const groups = Array.from(forest.groups.values(), (group) => {
    const edges: [string, string][] = [];
    group.forEachEdge((parent, child) => edges.push([idOf(parent), idOf(child)]));
    return {
      name: group.name,
      root: group.root === NO_NODE ? null : idOf(group.root),
      members: group.members.map(idOf),
      leaves: group.allMembers().slice(group.members.length).map(idOf),
      edges,
      faults: faultsOf(group),
    };
  });

  const homeEdges: [string, string][] = [];
  const references: [string, number][] = [];
  if (homes) {
    const { live, scope, maxReferences } = homes.tree;
    const { view, root } = scope;
    for (const v of root < 0 ? [] : live.subtree(root).slice(1))
      if (view.nodes[live.parent[v]] !== VIRTUAL_ROOT)
        homeEdges.push([view.idAt(live.parent[v]), view.idAt(v)]);
    for (const [v, delay] of maxReferences.entries())
      if (delay < Infinity) references.push([view.idAt(v), delay]);
  }

  const servers = new Set(
    [settings.root, settings.server, ...settings.pool].filter((id) => typeof id === 'string'),
  );
  return {
    version: 1,
    changes: forest.version,
    servers: [...servers],
    addedToPool: [...settings.pool].filter((id) => !settings.givenPool.has(id)),
    drained: Array.from(forest.drained, idOf).sort(),
    forbidden: forest.forbidden.pairs().map(([a, b]) => [idOf(a), idOf(b)] as const),
    configurations: Array.from(forest.configurations, ([name, { options }]) =>
      saveConfiguration(forest, name, options),
    ),
    groups,
    homes: homeEdges,
    references,
    players,
  };
}
