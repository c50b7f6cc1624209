import { show } from '../errors.js';
import { fileError, type ListedLink } from './listing.js';
import type { Aggregate } from './options.js';
import { aggregate } from './statistics.js';

/** Values for one direction of a link, such as the delays of its probes. */
export class Repeats {
  /** The directions that have a value. */
  size = 0;
  /** By source and by target, with the first link that gave one. */
  readonly #pairs = new Map<string, Map<string, { link: ListedLink; values: number[] }>>();

  add(link: ListedLink, value: number): void {
    const { source, target } = link;
    const row = this.#pairs.get(source) ?? new Map();
    this.#pairs.set(source, row);
    if (row.get(target)?.values.push(value)) return;
    row.set(target, { link, values: [value] });
    this.size++;
  }

  has(source: string, target: string): boolean {
    return this.#pairs.get(source)?.has(target) ?? false;
  }

  /** The first link of each direction that has a value. */
  *links(): Generator<ListedLink> {
    for (const row of this.#pairs.values()) for (const { link } of row.values()) yield link;
  }

  /** Undefined if there is none in this direction. Without `how`, values that differ are refused as prices. */
  combined(source: string, target: string, how: Aggregate | undefined): number | undefined {
    const values = this.#pairs.get(source)?.get(target)?.values;
    const other = how ? undefined : values?.find((value) => value !== values[0]);
    if (other === undefined) return values && aggregate(values, how ?? 'median');
    throw fileError(
      `The link from ${show(source)} to ${show(target)} has two prices, ${values?.[0]} and ${other}. Keep only the rows of the one that you pay, or say with \`aggregate\` how to combine both prices and delays.`,
    );
  }
}
