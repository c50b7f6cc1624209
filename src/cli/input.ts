// Who is who in a network: from the flags, else from the table of nodes, else from the file.
import { ArborcastError, printable, showAll } from '../errors.js';
import type { NodeFacts, Role } from '../formats/node-table.js';
import { readNodes } from '../formats/read.js';
import type { Network } from '../network/model/network.js';
import { Random } from '../random.js';
import type { TreeOptions } from '../trees/build.js';
import type { GroupFlags, TreeFlags } from './flags.js';
import type { Plugin } from './plugins.js';
import { builtInCities, loadFile, type Source } from './source.js';
import { counted, say } from './text.js';

/** A network with its table of nodes, which may be empty. */
export interface Fleet extends Source {
  readonly nodes: ReadonlyMap<string, NodeFacts>;
}

export interface Input extends Fleet {
  readonly options: TreeOptions & { readonly root: string; readonly members: readonly string[] };
  readonly plugins?: readonly Plugin[];
}

export async function loadFleet(path: string | undefined, flags: GroupFlags): Promise<Fleet> {
  const source = (await loadFile(path, flags)) ?? builtInCities();
  const { network } = source;
  if (network.linkCount === 0 && network.nodeCount > 1)
    throw new ArborcastError(
      'INVALID_FILE',
      'The file has no links. A delay of 0 counts as a failed probe, unless you say `keepZeros`.',
    );
  const { encoding, decimal } = flags;
  const [table, places] = await Promise.all(
    [flags.nodes, flags.coordinates].map((file) =>
      file === undefined ? undefined : readNodes(file, network, { encoding, decimal }),
    ),
  );
  const notes = table
    ? [
        `Read ${printable(flags.nodes as string)}: ${counted(table.nodes.size, 'node')}, with ${showAll(table.columns)}.`,
        ...table.notes,
      ]
    : [];
  const coordinates = new Map(source.coordinates);
  for (const [id, facts] of [...(table?.nodes ?? []), ...(places?.nodes ?? [])])
    if (facts.coordinates) coordinates.set(id, facts.coordinates);
  if (places && ![...places.nodes.values()].some((facts) => facts.coordinates))
    throw new ArborcastError(
      'INVALID_FILE',
      `${printable(flags.coordinates as string)} has no latitudes and longitudes.`,
    );
  return {
    ...source,
    coordinates,
    nodes: table?.nodes ?? new Map(),
    notes: [...source.notes, ...notes.map(say)],
  };
}

/** The nodes to which the table gives one of these roles; undefined if there are none. */
export function withRole({ nodes }: Fleet, ...roles: Role[]): string[] | undefined {
  const ids = [...nodes].filter(([, { role }]) => role && roles.includes(role)).map(([id]) => id);
  return ids.length > 0 ? ids : undefined;
}

/** An option that the table may give node by node. The flag holds for the others, or else `unset`. */
export function byNode(
  { nodes }: Fleet,
  option: 'maxDegree' | 'maxDelay' | 'rent' | 'hopDelay' | 'weight',
  flag: number | undefined,
  unset: number,
): number | ((id: string) => number) | undefined {
  if ([...nodes.values()].every((facts) => facts[option] === undefined)) return flag;
  return (id) => nodes.get(id)?.[option] ?? flag ?? unset;
}

/** The members, and a phrase on how they were chosen. By default they are all nodes but the root and the named relays. */
export function chooseMembers(
  fleet: Fleet,
  flags: GroupFlags,
  root: string | undefined,
): { members: string[]; how: string } {
  const { network, terminals } = fleet;
  const others = (ids: Iterable<string>): string[] => [...new Set(ids)].filter((id) => id !== root);
  if (typeof flags.members === 'object') return { members: others(flags.members), how: '' };
  const relays = new Set(flags.relays ?? withRole(fleet, 'relay'));
  if (flags.members !== undefined) {
    const connected = root === undefined ? undefined : connectedTo(network, root);
    const pool = others(network.nodes()).filter((id) => connected?.has(id) !== false);
    if (flags.members <= pool.length)
      return {
        members: new Random(flags.seed).sample(pool, flags.members),
        how: `, drawn with seed ${flags.seed}`,
      };
    throw new ArborcastError(
      'INVALID_OPTION',
      `--members asks to draw ${flags.members}, but only ${pool.length} nodes are connected to the root. For the node with the id ${flags.members}, write "${flags.members},".`,
    );
  }
  const listed = withRole(fleet, 'member', 'leaf');
  if (listed) return { members: others(listed), how: ', by their roles' };
  if (terminals.length > 0) return { members: others(terminals), how: ", the file's terminals" };
  return {
    members: others(network.nodes()).filter((id) => !relays.has(id)),
    how: relays.size > 0 ? ': every other node that is no relay' : ': every other node',
  };
}

/** The network and the tree that the flags ask for. Says on stderr how the group was chosen. */
export async function loadInput(path: string | undefined, flags: TreeFlags): Promise<Input> {
  const fleet = await loadFleet(path, flags);
  const { network, terminals } = fleet;
  const { senders, server, maxStretch, maxHops, minimize, effort, seed } = flags;
  const root =
    flags.root ??
    withRole(fleet, 'root')?.[0] ??
    terminals[0] ??
    (typeof flags.members === 'object' ? flags.members[0] : withRole(fleet, 'member')?.[0]) ??
    network.nodes().find((id) => network.neighbours(id).length > 0) ??
    network.nodes()[0];
  network.indexOf(root, 'root');
  const { members: others, how } = chooseMembers(fleet, flags, root);
  // A root that others send to is a member too, unless a list of the members leaves it out.
  const isRootListed = typeof flags.members !== 'object' || flags.members.includes(root);
  const members = senders && isRootListed ? [root, ...others] : others;
  const options = {
    root,
    members,
    senders,
    relays: flags.relays ?? withRole(fleet, 'relay'),
    leaves: flags.leaves ?? withRole(fleet, 'leaf'),
    server,
    maxDelay: byNode(fleet, 'maxDelay', flags.maxDelay, Infinity),
    maxStretch,
    maxDegree: byNode(fleet, 'maxDegree', flags.maxDegree, Infinity),
    maxHops,
    rent: byNode(fleet, 'rent', flags.rent, 0),
    hopDelay: byNode(fleet, 'hopDelay', flags.hopDelay, 0),
    minimize,
    effort,
    seed,
  };
  const note = say(
    `Group: root ${printable(root)} and ${counted(others.length, 'member')}${how}.${senders ? ` ${senders === 'all' ? 'All send' : `The senders are ${showAll(senders)}`}.` : ''}`,
  );
  return { ...fleet, options, notes: [...fleet.notes, note] };
}

function connectedTo(network: Network, root: string): Set<string> {
  const connected = new Set([root]);
  for (const id of connected)
    for (const next of network.neighbours(id)) if (network.link(id, next)) connected.add(next);
  return connected;
}
