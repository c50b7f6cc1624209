// From the flags and the files of `place` to the options of `chooseRelays`.
import { ArborcastError, printable, showAll } from '../../errors.js';
import { nodeFinder } from '../../formats/cells/names.js';
import { NodeTableError } from '../../formats/listing.js';
import { readNodes } from '../../formats/read.js';
import type { NodeFacts } from '../../formats/tables/node-table.js';
import type { SiteObjective, SiteOptions } from '../../sites/options.js';
import type { GroupFlags } from '../flags.js';
import { chooseMembers } from '../input.js';
import {
  byNode,
  coordinatesIn,
  describeUnused,
  gives,
  type Inventory,
  withNodeTables,
  withRole,
} from '../inventory.js';
import { loadFile, modelledSource, readOptionsIn } from '../source.js';
import { counted, say } from '../text.js';

export interface PlaceFlags extends GroupFlags {
  readonly count?: number;
  readonly minimize?: SiteObjective;
  readonly existing?: string[];
  readonly capacity?: number;
  readonly targetDelay?: number;
  readonly targetShare?: number;
  readonly maxDelay?: number;
  readonly hopDelay?: number;
  readonly rent?: number;
  readonly perWeight?: number;
  readonly perRelay?: number;
  readonly html?: string;
}

export interface FleetRequest extends Inventory {
  readonly options: SiteOptions & {
    readonly root: string | undefined;
    /** They include the existing sites, and not the root. */
    readonly candidates: readonly string[];
    readonly existing: readonly string[];
    readonly members: readonly string[];
  };
}

/** Says on stderr what was read, and who was taken for what. */
export async function loadRequest(
  path: string | undefined,
  flags: PlaceFlags,
): Promise<FleetRequest> {
  const inventory = await loadInventory(path, flags);
  const { count, minimize, targetDelay, targetShare, perWeight, perRelay, effort, seed } = flags;
  if (targetShare !== undefined && targetDelay === undefined)
    throw new ArborcastError('INVALID_OPTION', '--target-share needs a --target-delay.');
  const hasTraffic = perWeight !== undefined || perRelay !== undefined;
  const hasPrices = inventory.network.adjacency.hasCosts;
  if (hasTraffic && !hasPrices)
    throw new ArborcastError(
      'INVALID_OPTION',
      'The links have no prices, so their traffic cannot be billed. Give the network a column of costs or a file of --costs, or leave out --per-weight and --per-relay.',
    );

  const root = flags.root ?? withRole(inventory, 'root')?.[0];
  if (root !== undefined) inventory.network.indexOf(root, 'root');
  const existing = [...new Set(flags.existing ?? withRole(inventory, 'existing'))].filter(
    (id) => id !== root,
  );
  const { members, how } = membersOf(inventory, flags, root, existing);
  const offer = candidatesOf(inventory, flags, members);
  const candidates = [...new Set([...existing, ...offer.candidates])].filter((id) => id !== root);
  const options = {
    ...{ count, minimize, root, candidates, existing, members, effort, seed },
    weight: byNode(inventory, 'weight', undefined, 1),
    capacity: byNode(inventory, 'capacity', flags.capacity, Infinity),
    target: targetDelay === undefined ? undefined : { share: targetShare ?? 1, delay: targetDelay },
    maxDelay: byNode(inventory, 'maxDelay', flags.maxDelay, Infinity),
    hopDelay: byNode(inventory, 'hopDelay', flags.hopDelay, 0),
    rent: byNode(inventory, 'rent', flags.rent, 0),
    traffic: hasTraffic ? { perWeight, perRelay } : undefined,
  };
  const ofRoot = inventory.nodes.get(root as string);
  const rentFree = candidates.filter((id) => inventory.nodes.get(id)?.rent === undefined);
  const notes = [
    `Sites: ${counted(candidates.length, 'candidate')}${offer.how}. Members: ${members.length}${how}.`,
    root === undefined
      ? 'There is no root, so only the last hop counts.'
      : `Delays count from the root ${printable(root)}.`,
    ...(hasPrices && !hasTraffic
      ? ["The links' prices are not billed without --per-weight or --per-relay."]
      : []),
    ...(gives(inventory, 'rent') && flags.rent === undefined && rentFree.length > 0
      ? [`No rent is given for ${showAll(rentFree, 3)}, so it counts as 0.`]
      : []),
    ...(ofRoot?.rent || ofRoot?.hopDelay
      ? ["Not used: the root's own rent and hop delay, which no plan changes."]
      : []),
    ...describeUnused(
      inventory,
      ['maxDegree'],
      'The command tree keeps to it; a plan goes by capacity.',
    ),
  ];
  return { ...inventory, options, notes: [...inventory.notes, ...notes.map(say)] };
}

async function loadInventory(path: string | undefined, flags: PlaceFlags): Promise<Inventory> {
  const source =
    path !== undefined &&
    (await loadFile(path, flags).catch((error) => {
      if (!(error instanceof NodeTableError)) throw error;
    }));
  if (source) return withNodeTables(source, flags);

  const { encoding, decimal, ...others } = readOptionsIn(flags);
  const [stray] = Object.keys(others);
  if (stray !== undefined)
    throw new ArborcastError(
      'INVALID_OPTION',
      `\`${stray}\` is for a file of measured links, but here the delays are modelled. Leave it out.`,
    );
  const nodes = [...(path === undefined ? [] : [path]), ...(flags.nodes ?? [])];
  const rows: [string, NodeFacts][] = [];
  for (const file of [...nodes, ...(flags.coordinates === undefined ? [] : [flags.coordinates])])
    for (const row of (await readNodes(file, undefined, { encoding, decimal })).nodes)
      rows.push(row);
  const places = new Map(coordinatesIn(rows));
  if (places.size === 0)
    throw new ArborcastError(
      'INVALID_OPTION',
      'Name a file: a network, or a table of nodes with latitudes and longitudes.',
    );
  const isPlaced = nodeFinder([...places.keys()]);
  const unplaced = rows.map(([id]) => id).filter((id) => !isPlaced(id));
  if (unplaced.length > 0)
    throw new ArborcastError(
      'INVALID_FILE',
      `Delays are modelled from coordinates, but ${showAll(unplaced)} ${unplaced.length > 1 ? 'have' : 'has'} none.`,
    );
  return withNodeTables(modelledSource(places, 'places'), { ...flags, nodes });
}

/** If the table gives weights, the members are its rows: those with a weight or a member's role, and those that say nothing of a site. */
function membersOf(
  inventory: Inventory,
  flags: PlaceFlags,
  root: string | undefined,
  existing: readonly string[],
): { members: string[]; how: string } {
  const sites = [...existing, ...(flags.relays ?? withRole(inventory, 'relay', 'existing') ?? [])];
  if (flags.members !== undefined || !gives(inventory, 'weight')) {
    const { members, how } = chooseMembers(inventory, { ...flags, relays: sites }, root);
    return { members, how: root === undefined ? how.replace('other ', '') : how };
  }
  const isMember = ([id, { role, weight, rent, capacity }]: [string, NodeFacts]): boolean =>
    role === 'member' ||
    role === 'leaf' ||
    (role || id === root || sites.includes(id) || rent !== undefined || capacity !== undefined
      ? Boolean(weight)
      : true);
  const strangers = [...inventory.unknown].filter(([, { weight }]) => weight).map(([name]) => name);
  if (strangers.length > 0)
    throw new ArborcastError(
      'UNKNOWN_NODE',
      `The table gives a weight to ${showAll(strangers)}, which the network lacks. Spell each as the network does, remove its row, or list the --members.`,
    );
  return {
    members: [...inventory.nodes].filter(isMember).map(([id]) => id),
    how: ', the rows of the table',
  };
}

function candidatesOf(
  inventory: Inventory,
  flags: PlaceFlags,
  members: readonly string[],
): { candidates: readonly string[]; how: string } {
  const { network, nodes } = inventory;
  if (flags.relays) return { candidates: flags.relays, how: '' };
  const named = withRole(inventory, 'relay');
  if (named)
    return {
      candidates: [...named, ...(withRole(inventory, 'existing') ?? [])],
      how: ', by their role',
    };
  const mayForward = network.nodes().filter((id) => nodes.get(id)?.role !== 'leaf');
  if (gives(inventory, 'rent') && flags.rent === undefined)
    return {
      candidates: mayForward.filter((id) => nodes.get(id)?.rent !== undefined),
      how: ', the nodes with a rent',
    };
  // Where members have pinged servers and not each other, they are no places for a server themselves.
  const isMember = new Set(members);
  const pinged = new Set<string>();
  for (const id of members) for (const other of network.neighbours(id)) pinged.add(other);
  return members.length > 1 && ![...pinged].some((id) => isMember.has(id))
    ? {
        candidates: mayForward.filter((id) => pinged.has(id)),
        how: ', the nodes with a link to a member',
      }
    : {
        candidates: mayForward,
        how: mayForward.length < network.nodeCount ? ', all but the leaves' : ', every node',
      };
}
