import { show } from '../errors.js';
import { fileError, type Listing, type Position } from './listing.js';
import { positionFrom } from './names.js';
import { decimal } from './numbers.js';

export type Attributes = ReadonlyMap<string, unknown>;

export interface AttributedLink {
  readonly source: string;
  readonly target: string;
  readonly directed: boolean;
  readonly at: number;
  readonly attributes: Attributes;
}

/** The listing of a graph whose nodes and links have named attributes. Without `nodes`, links may name any. */
export function listAttributed(
  nodes: ReadonlyMap<string, Attributes> | undefined,
  links: readonly AttributedLink[],
  unit: Listing['unit'],
): Listing {
  const positions = new Map<string, Position>();
  for (const [id, attributes] of nodes ?? []) {
    const position = positionFrom(attributes);
    if (position) positions.set(id, position);
  }
  const fields = [...new Set(links.flatMap(({ attributes }) => [...attributes.keys()]))];
  function* listed(): Iterable<AttributedLink & { values: unknown[] }> {
    for (const link of links) {
      const unknown = [link.source, link.target].find((id) => nodes && !nodes.has(id));
      if (unknown !== undefined) {
        throw fileError(
          `A link (${unit} ${link.at}) ends at ${show(unknown)}, which is not among the nodes.`,
        );
      }
      yield { ...link, values: fields.map((field) => link.attributes.get(field)) };
    }
  }
  return {
    nodes: nodes?.keys() ?? [],
    links: listed(),
    fields,
    unit,
    positions,
    numbers: () => decimal,
  };
}
