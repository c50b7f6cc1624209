// A network together with what its tables of nodes say.
import { ArborcastError, printable, showAll } from '../errors.js';
import { wordsOf } from '../formats/cells/names.js';
import { readNodes } from '../formats/read.js';
import type { NodeFacts, Role } from '../formats/tables/node-table.js';
import type { GroupFlags } from './flags.js';
import type { Source } from './source.js';
import { counted, say } from './text.js';

export interface Inventory extends Source {
  /** The rows of all tables, joined by node. It is empty without a table. */
  readonly nodes: ReadonlyMap<string, NodeFacts>;
  /** The rows whose names the network lacks. */
  readonly unknown: ReadonlyMap<string, NodeFacts>;
}

type Figure = Exclude<keyof NodeFacts, 'role' | 'coordinates'>;

/** Reads the tables that the flags name, and says on stderr what it got. Where two differ on a node, the later holds. */
export async function withNodeTables(source: Source, flags: GroupFlags): Promise<Inventory> {
  const { network } = source;
  if (network.linkCount === 0 && network.nodeCount > 1)
    throw new ArborcastError(
      'INVALID_FILE',
      'The file has no links. A delay of 0 counts as a failed probe, unless you say `keepZeros`.',
    );
  const read = (path: string) =>
    readNodes(path, network, { encoding: flags.encoding, decimal: flags.decimal });
  const nodes = new Map<string, NodeFacts>();
  const unknown = new Map<string, NodeFacts>();
  const notes: string[] = [];
  for (const path of flags.nodes ?? []) {
    const table = await read(path);
    for (const [id, facts] of table.nodes) nodes.set(id, { ...nodes.get(id), ...facts });
    for (const [name, facts] of table.unknown) unknown.set(name, facts);
    notes.push(
      `Read ${printable(path)}: ${counted(table.nodes.size, 'node')}, with ${showAll(table.columns)}.`,
      ...table.notes,
    );
  }
  const places = flags.coordinates === undefined ? undefined : await read(flags.coordinates);
  if (places && coordinatesIn(places.nodes).length === 0)
    throw new ArborcastError(
      'INVALID_FILE',
      `${printable(flags.coordinates as string)} has no latitudes and longitudes.`,
    );
  const coordinates = new Map([
    ...source.coordinates,
    ...coordinatesIn(nodes),
    ...coordinatesIn(places?.nodes),
  ]);
  const inventory = {
    ...source,
    coordinates,
    nodes,
    unknown,
    notes: [...source.notes, ...notes.map(say)],
  };
  const roots = withRole(inventory, 'root') ?? [];
  if (roots.length > 1)
    throw new ArborcastError(
      'INVALID_FILE',
      `The tables name ${showAll(roots)} as the root. Keep one.`,
    );
  return inventory;
}

export function coordinatesIn(nodes: Iterable<[string, NodeFacts]> = []) {
  return [...nodes].flatMap(([id, { coordinates }]) =>
    coordinates ? [[id, coordinates] as const] : [],
  );
}

/** The nodes to which the table gives one of these roles; undefined if there are none. */
export function withRole({ nodes }: Inventory, ...roles: Role[]): string[] | undefined {
  const ids = [...nodes].filter(([, { role }]) => role && roles.includes(role)).map(([id]) => id);
  return ids.length > 0 ? ids : undefined;
}

export function gives({ nodes }: Inventory, figure: Figure): boolean {
  return [...nodes.values()].some((facts) => facts[figure] !== undefined);
}

/** An option that the table may give node by node. The flag holds for the others, or else `unset`. */
export function byNode(
  inventory: Inventory,
  figure: Figure,
  flag: number | undefined,
  unset: number,
): number | ((id: string) => number) | undefined {
  if (!gives(inventory, figure)) return flag;
  return (id) => inventory.nodes.get(id)?.[figure] ?? flag ?? unset;
}

/** A note, if the table gives figures that a command has no use for. `remedy` names the command that has. */
export function describeUnused(
  inventory: Inventory,
  figures: readonly Figure[],
  remedy: string,
): string[] {
  const given = figures.filter((figure) => gives(inventory, figure));
  const names = given.map((figure) => wordsOf(figure).join(' ')).join(' and ');
  return given.length > 0 ? [`Not used: each node's ${names}. ${remedy}`] : [];
}
