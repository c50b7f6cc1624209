// The stored form of a manager's groups. Every version that was ever released must go on being read.
import { ArborcastError, show } from '../../errors.js';
import { parseTileName, Tiling } from '../../interest/tiling.js';
import {
  BOOLEAN,
  COUNT,
  INTEGER,
  NOT_NEGATIVE,
  oneOf,
  orNull,
  type Rule,
  rule,
  TEXT,
  wholeBetween,
} from '../../options.js';

type SavedEdge = readonly [parent: string, child: string];
type SavedTile = readonly [column: number, row: number];

/** A manager's groups and trees, as plain JSON. */
export interface SavedGroups {
  readonly version: 1;
  /** The `version` of the last change. */
  readonly changes: number;
  /** The fixed root, the hub of `sspt` and the pool, with those that were down. */
  readonly servers: readonly string[];
  /** The nodes that `addNode` put into the pool. */
  readonly addedToPool: readonly string[];
  readonly drained: readonly string[];
  /** Under `estimate`, the pairs that `removeLink` has forbidden. */
  readonly forbidden: readonly (readonly [a: string, b: string])[];
  readonly configurations: readonly SavedConfiguration[];
  readonly groups: readonly SavedGroup[];
  /** The tree of homes, parents first. Where each group has its own root, it has only the edges to the leaves. */
  readonly homes: readonly SavedEdge[];
  /** For each homed leaf that a tile holds to a tighter stretch limit than the rest: the route that this rests on. */
  readonly references: readonly (readonly [leaf: string, delay: number])[];
  readonly players: SavedPlayers | null;
}

/** What `configure` has given a group. Null stands for infinity. */
export interface SavedConfiguration {
  readonly group: string;
  readonly options: Readonly<Record<string, unknown>>;
  /** The options that were functions, with their answers for the group's nodes. That for `root` lists the root alone, and an algorithm has none. */
  readonly functions: readonly (readonly [
    option: string,
    answers: readonly (readonly [id: string, answer: number | boolean | null])[],
  ])[];
}

export interface SavedGroup {
  readonly name: string;
  readonly root: string | null;
  /** The members that are not homed leaves, the longest-standing first. */
  readonly members: readonly string[];
  readonly leaves: readonly string[];
  /** The tree's edges, parents first. */
  readonly edges: readonly SavedEdge[];
  /** The bounds that its tree missed, and the members with a route that it left out. Only a tree that has more by now is repaired. */
  readonly faults: number;
}

/** An `AoiManager`'s part. */
export interface SavedPlayers {
  /** The options that decide who is in which group, with their defaults. Null is an unbounded side. */
  readonly options: {
    readonly tileSize: number;
    readonly range: number;
    readonly columns: number | null;
    readonly rows: number | null;
    readonly torus: boolean;
    readonly peerForwarding: boolean;
    readonly globalGroup: boolean;
  };
  /** Each player's tile at the last commit, and now. */
  readonly tiles: readonly (readonly [
    id: string,
    committed: SavedTile | null,
    now: SavedTile | null,
  ])[];
}

export const SAVED = rule(
  'what `save` returned',
  (value) => typeof value === 'object' && value !== null,
);

/** A rule; or the shapes of an object's fields, of a tuple's items or of each item of a list. */
type Shape =
  | Rule
  | { fields: Record<string, Shape>; orNull?: true }
  | { items: Shape[]; orNull?: true }
  | { each: Shape };

const IDS: Shape = { each: TEXT };
const EDGES: Shape = { each: { items: [TEXT, TEXT] } };
const TILE: Shape = { items: [INTEGER, INTEGER], orNull: true };
const FUNCTION_OPTION = oneOf([
  'algorithm',
  'root',
  'leaves',
  'maxDelay',
  'maxDegree',
  'rent',
  'hopDelay',
]);
const ANSWER = rule(
  'a number, true, false or null',
  (value) => value === null || typeof value === 'number' || typeof value === 'boolean',
);
const SHAPE: Shape = {
  fields: {
    changes: wholeBetween(0, 2 ** 52),
    servers: IDS,
    addedToPool: IDS,
    drained: IDS,
    forbidden: EDGES,
    configurations: {
      each: {
        fields: {
          group: TEXT,
          options: { fields: {} },
          functions: { each: { items: [FUNCTION_OPTION, { each: { items: [TEXT, ANSWER] } }] } },
        },
      },
    },
    groups: {
      each: {
        fields: {
          name: TEXT,
          root: orNull(TEXT),
          members: IDS,
          leaves: IDS,
          edges: EDGES,
          faults: COUNT,
        },
      },
    },
    homes: EDGES,
    references: { each: { items: [TEXT, NOT_NEGATIVE] } },
    players: {
      orNull: true,
      fields: {
        options: {
          fields: {
            tileSize: NOT_NEGATIVE,
            range: COUNT,
            columns: orNull(COUNT),
            rows: orNull(COUNT),
            torus: BOOLEAN,
            peerForwarding: BOOLEAN,
            globalGroup: BOOLEAN,
          },
        },
        tiles: { each: { items: [TEXT, TILE, TILE] } },
      },
    },
  },
};

/** Checks saved groups of any version, and returns them in the present one. */
export function readSavedGroups(saved: SavedGroups): SavedGroups {
  if (saved.version !== 1) {
    throw new ArborcastError(
      'INVALID_OPTION',
      `The saved groups have the version ${show(saved.version)}, but this release reads only 1. Give what \`save\` returned, to the release that saved it or a later one.`,
    );
  }
  checkShape('saved', saved, SHAPE);
  checkDistinct(
    'saved.groups',
    saved.groups.map(({ name }) => name),
  );
  checkDistinct(
    'saved.homes',
    saved.homes.map(([, child]) => child),
  );
  checkDistinct('saved.players', saved.players?.tiles.map(([id]) => id) ?? []);
  const homes = new Map(saved.homes.map(([parent, child]) => [child, parent]));
  const servers = new Set(saved.servers);
  const leaves = new Set(saved.groups.flatMap((group) => group.leaves));
  const listed = new Set<string>();
  for (const [parent, child] of saved.homes) {
    if (!servers.has(parent) || (homes.has(parent) && !listed.has(parent)))
      throw damaged(
        `saved.homes has an edge from ${show(parent)}, which is no server that the root reaches`,
      );
    if (!servers.has(child) && !leaves.has(child))
      throw damaged(`saved.homes has ${show(child)}, which is no server and in no group`);
    listed.add(child);
  }
  const stranger = saved.addedToPool.find((id) => !servers.has(id));
  if (stranger !== undefined)
    throw damaged(`saved.addedToPool has ${show(stranger)}, which saved.servers lacks`);
  checkDistinct(
    'saved.configurations',
    saved.configurations.map(({ group }) => group),
  );
  for (const group of saved.groups) checkGroup(group, homes, servers);
  checkTiles(saved);
  return saved;
}

export function damaged(cause: string): ArborcastError {
  return new ArborcastError(
    'INVALID_OPTION',
    `The saved groups are damaged: ${cause}. Give what \`save\` returned, unchanged, or start without \`saved\`.`,
  );
}

function checkShape(path: string, value: unknown, shape: Shape): void {
  if ('accepts' in shape) {
    if (!shape.accepts(value))
      throw damaged(`${path} must be ${shape.expected}, not ${show(value)}`);
  } else if (value === null && 'orNull' in shape) return;
  else if ('fields' in shape) {
    if (typeof value !== 'object' || value === null)
      throw damaged(`${path} must be an object, not ${show(value)}`);
    for (const [name, field] of Object.entries(shape.fields))
      checkShape(`${path}.${name}`, (value as Record<string, unknown>)[name], field);
  } else if (!Array.isArray(value)) throw damaged(`${path} must be an array, not ${show(value)}`);
  else if ('each' in shape)
    for (const [i, item] of value.entries()) checkShape(`${path}[${i}]`, item, shape.each);
  else for (const [i, item] of shape.items.entries()) checkShape(`${path}[${i}]`, value[i], item);
}

function checkDistinct(owner: string, ids: readonly string[]): void {
  const seen = new Set<string>();
  for (const id of ids) {
    if (seen.has(id)) throw damaged(`${owner} has ${show(id)} twice`);
    seen.add(id);
  }
}

/** The edges must be a tree from the root over members and servers, in which each homed leaf hangs from its home. */
function checkGroup(
  group: SavedGroup,
  homes: ReadonlyMap<string, string>,
  servers: ReadonlySet<string>,
): void {
  const { root, members, edges } = group;
  const name = `the group ${show(group.name)}`;
  const leaves = new Set(group.leaves);
  const forwarders = new Set(members);
  checkDistinct(name, [...members, ...group.leaves]);
  if (members.length + leaves.size === 0) throw damaged(`${name} has no members`);
  const server = group.leaves.find((id) => servers.has(id));
  if (server !== undefined) throw damaged(`${name} has the server ${show(server)} as a homed leaf`);
  const reached = new Set(root === null ? [] : [root]);
  for (const [parent, child] of edges) {
    if (!reached.has(parent) || (leaves.has(parent) && parent !== root) || reached.has(child))
      throw damaged(
        `the edge from ${show(parent)} to ${show(child)} does not fit the tree of ${name}`,
      );
    if (
      leaves.has(child)
        ? homes.get(child) !== parent
        : !forwarders.has(child) && !servers.has(child)
    )
      throw damaged(`${show(child)} has no right to its place in the tree of ${name}`);
    reached.add(child);
  }
  const loose = group.leaves.find((id) => !reached.has(id) && reached.has(homes.get(id) as string));
  if (loose !== undefined) throw damaged(`the tree of ${name} lacks the edge to ${show(loose)}`);
}

/** Each homed leaf must be a player in range of its groups' tiles, or it could never leave them. */
function checkTiles({ groups, players }: SavedGroups): void {
  const { tileSize = 1, range, columns, rows, torus } = players?.options ?? {};
  const tiling = new Tiling({
    tileSize,
    range,
    columns: columns ?? undefined,
    rows: rows ?? undefined,
    torus,
  });
  const committed = new Map(players?.tiles.map(([id, tile]) => [id, tile]));
  for (const { name, leaves } of groups) {
    const tile = parseTileName(name);
    const stranger = leaves.find((id) => {
      const at = committed.get(id);
      return !at || (tile && tiling.distance(tile, at[0], at[1]) > tiling.range);
    });
    if (stranger !== undefined)
      throw damaged(
        `saved.players does not have ${show(stranger)} in range of the group ${show(name)}`,
      );
  }
}
