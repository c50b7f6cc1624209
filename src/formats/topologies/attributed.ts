import { show, showAll } from '../../errors.js';
import type { NodeLabel } from '../../network/model/network.js';
import { findField, positionFrom } from '../cells/names.js';
import { fileError, type ListedLink, type Listing, type Position } from '../listing.js';
import type { ParseOptions } from '../options.js';

export type Attributes = ReadonlyMap<string, unknown>;

export interface AttributedLink {
  readonly source: string;
  readonly target: string;
  readonly directed: boolean;
  readonly at: number;
  readonly attributes: Attributes;
  readonly tally?: ListedLink['tally'];
}

/** The listing of a graph whose nodes and links have named attributes. Without `nodes`, links may name any. It adds to `fields`, which gives each name its place. */
export function listAttributed(
  nodes: ReadonlyMap<string, Attributes> | undefined,
  links: readonly AttributedLink[],
  traits: Pick<Listing, 'kind' | 'countedIn' | 'loneArcs'>,
  options: ParseOptions,
  fields = new Map<string, number>(),
): Listing {
  const { nameOf, notes } = namer(nodes ?? new Map(), options.names);
  const positions = new Map<string, Position>();
  const labels = new Map<string, NodeLabel>();
  for (const [id, attributes] of nodes ?? []) {
    const position = positionFrom(attributes);
    if (position) positions.set(nameOf(id), position);
    for (const [attribute, value] of attributes)
      if (/label|name/i.test(attribute) && typeof value === 'string')
        labels.set(value, { id: nameOf(id), attribute });
  }
  const listed = links.map(({ source, target, directed, at, attributes, tally }) => {
    const unknown = nodes && [source, target].find((id) => !nodes.has(id));
    if (unknown !== undefined)
      throw fileError(
        `A link (${traits.countedIn} ${at}) ends at ${show(unknown)}, which is not among the nodes.`,
      );
    const values: unknown[] = [];
    for (const [name, value] of attributes) {
      if (!fields.has(name)) fields.set(name, fields.size);
      values[fields.get(name) as number] = value;
    }
    // `links()` and `toGraph()` mark a link that has no way back with this attribute.
    const isOneWay = attributes.get('directed') === true;
    return {
      source: nameOf(source),
      target: nameOf(target),
      directed,
      isOneWay,
      at,
      values,
      tally,
    };
  });
  return {
    ...traits,
    nodes: Array.from(nodes?.keys() ?? [], nameOf),
    links: listed,
    fields: [...fields.keys()],
    positions,
    labels,
    notes,
  };
}

/** Names nodes by an attribute. One without it keeps its id, and those that share a name get their ids after it. */
function namer(
  nodes: ReadonlyMap<string, Attributes>,
  asked: string | undefined,
): { nameOf: (id: string) => string; notes: string[] } {
  if (asked === undefined) return { nameOf: (id) => id, notes: [] };
  const known = [...new Set([...nodes.values()].flatMap((attributes) => [...attributes.keys()]))];
  const attribute = known[findField(known, asked)];
  if (attribute === undefined)
    throw fileError(
      `No node has the attribute ${show(asked)}. ${known.length > 0 ? `Use \`names\` with one of ${showAll(known)}.` : 'Leave out `names`.'}`,
    );
  const names = new Map(
    [...nodes].map(([id, attributes]) => [id, String(attributes.get(attribute) ?? '') || id]),
  );
  const [seen, repeated] = [new Set<string>(), new Set<string>()];
  for (const name of names.values()) (seen.has(name) ? repeated : seen).add(name);
  for (const [id, name] of names) if (repeated.has(name)) names.set(id, `${name} (${id})`);
  return {
    nameOf: (id) => names.get(id) as string,
    notes:
      repeated.size > 0
        ? [`Several nodes are called ${showAll([...repeated], 3)}, so each has its id after that.`]
        : [],
  };
}
