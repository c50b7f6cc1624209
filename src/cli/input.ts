import { ArborcastError, printable } from '../errors.js';
import type { NetworkFile } from '../formats/parse.js';
import { type ReadOptions, readNetworkFile } from '../formats/read.js';
import type { Network } from '../network/network.js';
import { Random } from '../random.js';
import { modelledCities } from '../sim/cities.js';
import type { TreeOptions } from '../trees/build.js';
import type { TreeFlags } from './flags.js';

const DEFAULT_GROUP_SIZE = 20;

export interface Input {
  readonly network: Network;
  readonly options: TreeOptions & { readonly root: string; readonly members: readonly string[] };
}

/** Reads the file, if one is named, and says on stderr what it got. */
export async function loadFile(
  path: string | undefined,
  flags: ReadOptions,
): Promise<NetworkFile | undefined> {
  const { format, source, target, delay, cost, labels, decimal, encoding } = flags;
  const options = { format, source, target, delay, cost, labels, decimal, encoding };
  if (path === undefined) {
    const [stray] = Object.entries(options).find(([, value]) => value !== undefined) ?? [];
    if (stray === undefined) return undefined;
    throw new ArborcastError('INVALID_OPTION', `--${stray} is for reading a file. Name one.`);
  }
  const file = await readNetworkFile(path, options);
  const { nodeCount, linkCount } = file.network;
  const unmeasured = (nodeCount * (nodeCount - 1)) / 2 - linkCount;
  console.error(
    `Read ${printable(path)}: ${file.format}, ${nodeCount} nodes, ${linkCount} links, ${unmeasured} unmeasured pairs.`,
  );
  return file;
}

function builtInCities(): Pick<NetworkFile, 'network' | 'terminals'> {
  const network = modelledCities();
  console.error(
    `Network: ${network.nodeCount} built-in cities. Round-trip times in ms are modelled from distance, not measured.`,
  );
  return { network, terminals: [] };
}

/** The network and the group that the flags ask for. Says on stderr how the group was chosen. */
export async function loadInput(path: string | undefined, flags: TreeFlags): Promise<Input> {
  const { network, terminals } = (await loadFile(path, flags)) ?? builtInCities();
  const { relays, leaves, server, maxDelay, maxStretch, maxDegree, minimize, effort, seed } = flags;
  const wanted = flags.members ?? (terminals.length > 0 ? terminals : undefined);
  const listed = typeof wanted === 'object' ? wanted : undefined;
  const nodes = network.nodes();
  const root =
    flags.root ??
    terminals[0] ??
    listed?.[0] ??
    nodes.find((id) => network.neighbours(id).length > 0) ??
    nodes[0];
  network.indexOf(root, 'root');

  const members = listed
    ? [...new Set(listed)].filter((id) => id !== root)
    : drawMembers(network, root, wanted as number | undefined, seed);
  const origin = listed
    ? flags.members
      ? ''
      : ", the file's terminals"
    : `, drawn with seed ${seed}`;
  const count = `${members.length} ${members.length === 1 ? 'member' : 'members'}`;
  console.error(`Group: root ${printable(root)} and ${count}${origin}.`);
  return {
    network,
    options: {
      root,
      members,
      relays,
      leaves,
      server,
      maxDelay,
      maxStretch,
      maxDegree,
      minimize,
      effort,
      seed,
    },
  };
}

/** Draws among the nodes that are connected to the root. */
function drawMembers(
  network: Network,
  root: string,
  count: number | undefined,
  seed: number,
): string[] {
  const connected = new Set([root]);
  for (const id of connected) for (const next of network.neighbours(id)) connected.add(next);
  const others = network.nodes().filter((id) => id !== root && connected.has(id));
  if (count !== undefined && count > others.length) {
    throw new ArborcastError(
      'INVALID_OPTION',
      `--members asks to draw ${count}, but only ${others.length} nodes are connected to the root. For the node with the id ${count}, write "${count},".`,
    );
  }
  return new Random(seed).sample(others, count ?? DEFAULT_GROUP_SIZE);
}
