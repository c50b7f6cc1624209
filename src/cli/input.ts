// Who is who in a network: from the flags, else from the table of nodes, else from the file.
import { ArborcastError, printable, showAll } from '../errors.js';
import type { Network } from '../network/model/network.js';
import { Random } from '../random.js';
import { CITY_COORDINATES } from '../sim/cities.js';
import type { TreeOptions } from '../trees/build.js';
import type { GroupFlags, TreeFlags } from './flags.js';
import { byNode, describeUnused, type Inventory, withNodeTables, withRole } from './inventory.js';
import type { Plugin } from './plugins.js';
import { loadFile, modelledSource } from './source.js';
import { counted, say } from './text.js';

export interface Input extends Inventory {
  readonly options: TreeOptions & { readonly root: string; readonly members: readonly string[] };
  readonly plugins?: readonly Plugin[];
}

/** The members, and a phrase on how they were chosen. By default they are all nodes but the root and the named relays. */
export function chooseMembers(
  inventory: Inventory,
  flags: GroupFlags,
  root: string | undefined,
): { members: string[]; how: string } {
  const { network, terminals } = inventory;
  const others = (ids: Iterable<string>): string[] => [...new Set(ids)].filter((id) => id !== root);
  if (typeof flags.members === 'object') return { members: others(flags.members), how: '' };
  const relays = new Set(flags.relays ?? withRole(inventory, 'relay', 'existing'));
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
  const listed = withRole(inventory, 'member', 'leaf');
  if (listed) return { members: others(listed), how: ', by their roles' };
  if (terminals.length > 0) return { members: others(terminals), how: ", the file's terminals" };
  return {
    members: others(network.nodes()).filter((id) => !relays.has(id)),
    how: relays.size > 0 ? ': every other node that is no relay' : ': every other node',
  };
}

/** The network and the tree that the flags ask for. Says on stderr how the group was chosen. */
export async function loadInput(path: string | undefined, flags: TreeFlags): Promise<Input> {
  const source =
    (await loadFile(path, flags)) ?? modelledSource(CITY_COORDINATES, 'built-in cities');
  const inventory = await withNodeTables(source, flags);
  const { network, terminals } = inventory;
  const { senders, server, maxStretch, maxHops, minimize, effort, seed } = flags;
  const root =
    flags.root ??
    withRole(inventory, 'root')?.[0] ??
    terminals[0] ??
    (typeof flags.members === 'object' ? flags.members[0] : withRole(inventory, 'member')?.[0]) ??
    network.nodes().find((id) => network.neighbours(id).length > 0) ??
    network.nodes()[0];
  network.indexOf(root, 'root');
  const { members: others, how } = chooseMembers(inventory, flags, root);
  // A root that others send to is a member too, unless a list of the members leaves it out.
  const isRootListed = typeof flags.members !== 'object' || flags.members.includes(root);
  const members = senders && isRootListed ? [root, ...others] : others;
  const options = {
    root,
    members,
    senders,
    relays: flags.relays ?? withRole(inventory, 'relay', 'existing'),
    leaves: flags.leaves ?? withRole(inventory, 'leaf'),
    server,
    maxDelay: byNode(inventory, 'maxDelay', flags.maxDelay, Infinity),
    maxStretch,
    maxDegree: byNode(inventory, 'maxDegree', flags.maxDegree, Infinity),
    maxHops,
    rent: byNode(inventory, 'rent', flags.rent, 0),
    hopDelay: byNode(inventory, 'hopDelay', flags.hopDelay, 0),
    minimize,
    effort,
    seed,
  };
  const note = say(
    `Group: root ${printable(root)} and ${counted(others.length, 'member')}${how}.${senders ? ` ${senders === 'all' ? 'All send' : `The senders are ${showAll(senders)}`}.` : ''}`,
  );
  const unused = describeUnused(
    inventory,
    ['weight', 'capacity'],
    'A tree counts each member once. The command place plans by weights and capacities.',
  );
  return { ...inventory, options, notes: [...inventory.notes, note, ...unused.map(say)] };
}

/** A library's advice to raise `maxDegree` must name the table's column if the limits come from there, since the flag yields to it. */
export function withDegreeColumn({ options }: Input, message: string): string {
  return typeof options.maxDegree === 'function'
    ? message.replace('Raise `maxDegree`', 'Raise the column "max degree" in the table of nodes')
    : message;
}

function connectedTo(network: Network, root: string): Set<string> {
  const connected = new Set([root]);
  for (const id of connected)
    for (const next of network.neighbours(id)) if (network.link(id, next)) connected.add(next);
  return connected;
}
