import { show } from '../../errors.js';
import { findEnds, joinEnd } from '../links/ends.js';
import { RowFilter } from '../links/row-filter.js';
import { fileError, type Listing } from '../listing.js';
import type { ParseOptions } from '../options.js';
import { type AttributedLink, listAttributed } from '../topologies/attributed.js';
import { ATLAS_ENDS, isAtlasResult, probeOfAtlas } from './atlas.js';
import { isObject } from './syntax.js';

export const LOG = { kind: 'probes', countedIn: 'link' } as const;

/** Objects that are one link or probe each. */
export class Records {
  readonly isAtlas: boolean;
  /** The keys that hold the ends of a link. */
  readonly ends: NonNullable<Listing['ends']>;
  readonly #options: ParseOptions;
  readonly #filter: RowFilter;
  readonly #fields = new Map<string, number>();
  #count = 0;

  /** The keys are told from `sample`, the first objects, which must be given to `list` too. */
  constructor(sample: readonly unknown[], options: ParseOptions) {
    this.isAtlas = options.format === 'atlas' || (!options.format && sample.some(isAtlasResult));
    this.#options = options;
    const records = sample.map((item) => this.#attributesOf(item).attributes);
    const keys = [...new Set(records.flatMap((record) => [...record.keys()]))];
    const holdsText = (key: number): boolean =>
      records.some((record) => typeof record.get(keys[key]) === 'string');
    const asked = this.isAtlas
      ? {
          ...options,
          source: options.source ?? ATLAS_ENDS.source,
          target: options.target ?? ATLAS_ENDS.target,
        }
      : options;
    const [source, target] =
      records.length > 0
        ? findEnds(keys, holdsText, asked).map((end) => end.map((i) => keys[i]))
        : [[], []];
    this.ends = { source, target };
    this.#filter = new RowFilter(options.where, keys);
  }

  /** The next objects, as the probes of a log. */
  list(items: readonly unknown[], isLast: boolean): Listing {
    const links = this.linksOf(items, { directed: true, mayBeEmpty: false });
    return {
      ...listAttributed(undefined, links, LOG, this.#options, this.#fields),
      ...(this.isAtlas && { heading: 'ms', omitsSilentNodes: true, delayName: 'avg' }),
      ends: this.ends,
      notes: isLast ? this.#filter.finish() : [],
    };
  }

  /** The links of the next objects. `mayBeEmpty` says whether the empty text is an id. */
  linksOf(
    items: readonly unknown[],
    { directed, mayBeEmpty }: { directed: boolean; mayBeEmpty: boolean },
  ): AttributedLink[] {
    const links: AttributedLink[] = [];
    for (const item of items) {
      const at = ++this.#count;
      const { attributes, tally } = this.#attributesOf(item);
      if (!this.#filter.accepts(attributes)) continue;
      const source = takeId(attributes, this.ends.source, at, mayBeEmpty);
      const target = takeId(attributes, this.ends.target, at, mayBeEmpty);
      links.push({ source, target, directed, at, attributes, tally });
    }
    return links;
  }

  /** The values of an object within a record go by names such as `from.region`. */
  #attributesOf(item: unknown): {
    attributes: Map<string, unknown>;
    tally?: AttributedLink['tally'];
  } {
    const attributes = new Map<string, unknown>();
    if (!isObject(item)) return { attributes };
    for (const key in item) {
      const value = item[key];
      if (!isObject(value)) attributes.set(key, value);
      else for (const part in value) attributes.set(`${key}.${part}`, value[part]);
    }
    return this.isAtlas ? probeOfAtlas(attributes) : { attributes };
  }
}

/** Removes the keys of one end from a record, and returns its id. */
function takeId(
  attributes: Map<string, unknown>,
  keys: readonly string[],
  at: number,
  mayBeEmpty: boolean,
): string {
  const parts = keys.map((key) => {
    const id = attributes.get(key);
    if (id === undefined || (id === '' && !mayBeEmpty))
      throw fileError(`Link ${at} has no ${show(key)}.`);
    // A larger number has been rounded by now, and could stand for several ids.
    if (typeof id !== 'string' && !Number.isSafeInteger(id))
      throw fileError(
        `The ${show(key)} of link ${at} must be a string, or a whole number below 2^53.`,
      );
    attributes.delete(key);
    return String(id);
  });
  return parts.length === 1 ? parts[0] : joinEnd(parts);
}
