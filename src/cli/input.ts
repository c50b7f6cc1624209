import { ArborcastError, printable, show, showAll } from '../errors.js';
import { parseCoordinates } from '../formats/coordinates.js';
import { foldName } from '../formats/names.js';
import type { NetworkFile } from '../formats/parse.js';
import { type ReadOptions, readFile, readNetworkFile } from '../formats/read.js';
import type { Network } from '../network/network.js';
import { Random } from '../random.js';
import { CITY_COORDINATES, modelledCities } from '../sim/cities.js';
import type { TreeOptions } from '../trees/build.js';
import type { TreeFlags } from './flags.js';

const DEFAULT_GROUP_SIZE = 20;

/** A network, and where it came from. */
interface Source extends Omit<NetworkFile, 'format'> {
  readonly path: string | undefined;
  readonly reading: ReadOptions;
  /** What was said of it on stderr. */
  readonly notes: readonly string[];
}

export interface Input extends Source {
  readonly options: TreeOptions & { readonly root: string; readonly members: readonly string[] };
}

/** Reads the file, if one is named, and says on stderr what it got. */
export async function loadFile(
  path: string | undefined,
  flags: ReadOptions,
): Promise<Source | undefined> {
  const { format, source, target, delay, cost, labels, decimal, encoding } = flags;
  const reading = { format, source, target, delay, cost, labels, decimal, encoding };
  if (path === undefined) {
    const [stray] = Object.entries(reading).find(([, value]) => value !== undefined) ?? [];
    if (stray === undefined) return undefined;
    throw new ArborcastError('INVALID_OPTION', `--${stray} is for reading a file. Name one.`);
  }
  const file = await readNetworkFile(path, reading);
  const { nodeCount, linkCount } = file.network;
  const unmeasured = (nodeCount * (nodeCount - 1)) / 2 - linkCount;
  const notes = [
    say(
      `Read ${printable(path)}: ${file.format}, ${nodeCount} nodes, ${linkCount} links, ${unmeasured} unmeasured pairs.`,
    ),
  ];
  const spellings = new Map(file.network.nodes().map((id) => [foldName(id), id]));
  const twin = file.network.nodes().find((id) => spellings.get(foldName(id)) !== id);
  if (twin !== undefined)
    notes.push(
      say(`${show(twin)} and ${show(spellings.get(foldName(twin)))} are taken for two nodes.`),
    );
  return { ...file, path, reading, notes };
}

function builtInCities(): Source {
  const network = modelledCities();
  const notes = [
    say(
      `Network: ${network.nodeCount} built-in cities. Round-trip times in ms are modelled from distance, not measured.`,
    ),
  ];
  return {
    network,
    terminals: [],
    coordinates: CITY_COORDINATES,
    path: undefined,
    reading: {},
    notes,
  };
}

function say(note: string): string {
  console.error(note);
  return note;
}

/** The source's own coordinates, and over them those of `--coordinates`, whose names match in any case. */
async function loadCoordinates(
  { network, coordinates }: Source,
  flags: TreeFlags,
): Promise<Source['coordinates']> {
  if (flags.coordinates === undefined) return coordinates;
  const nodes = new Set(network.nodes().map(foldName));
  const listed = await readFile(flags.coordinates, flags.encoding, (text) =>
    parseCoordinates(text, flags, (name) => nodes.has(foldName(name))),
  );
  const folded = new Map([...listed].map(([name, place]) => [foldName(name), place]));
  const found = network.nodes().flatMap((id) => {
    const place = listed.get(id) ?? folded.get(foldName(id));
    return place ? [[id, place] as const] : [];
  });
  if (found.length > 0) return new Map([...coordinates, ...found]);
  throw new ArborcastError(
    'INVALID_FILE',
    `${printable(flags.coordinates)} names ${showAll([...listed.keys()], 3)}, but the nodes are ${showAll(network.nodes(), 3)}.`,
  );
}

/** The network and the group that the flags ask for. Says on stderr how the group was chosen. */
export async function loadInput(path: string | undefined, flags: TreeFlags): Promise<Input> {
  const source = (await loadFile(path, flags)) ?? builtInCities();
  const { network, terminals } = source;
  if (network.linkCount === 0 && network.nodeCount > 1)
    throw new ArborcastError(
      'INVALID_FILE',
      'The file has no links. In a matrix, 0 means not measured.',
    );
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
  let origin = '';
  if (listed && !flags.members) origin = ", the file's terminals";
  else if (!listed && members.length < nodes.length - 1) origin = `, drawn with seed ${seed}`;
  const count = `${members.length} ${members.length === 1 ? 'member' : 'members'}`;
  return {
    ...source,
    coordinates: await loadCoordinates(source, flags),
    notes: [...source.notes, say(`Group: root ${printable(root)} and ${count}${origin}.`)],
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
