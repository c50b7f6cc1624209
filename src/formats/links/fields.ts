// Which of a link's values are its delay and its cost, where the options do not say.
import { showAll } from '../../errors.js';
import { onlyOne, plainName, wordsOf } from '../cells/names.js';
import { looksNumeric } from '../cells/numbers.js';
import { fileError, type ListedLink, type Listing } from '../listing.js';

const DELAY = /^(?:avg|mean|median|min|max)?(?:delay|latency|rtt|ping)(?:ms)?$|^ms$/;
/** Words that make a name such as `jitter_ms` or `ping_count` say something else than the delay. */
const OTHER_MEASURE =
  /^(?:jitter|loss|lost|count|sent|received|seq|id|unit|timestamp|ts|epoch|timeout|interval|std|stddev|stdev|mdev|dev|variance)$/;
const EXTREME = /^(?:min|max|p\d+)/;

export function speaksOfDelay(name: string): boolean {
  const words = wordsOf(name);
  return words.some((word) => DELAY.test(word)) && !words.some((word) => OTHER_MEASURE.test(word));
}

export function speaksOfCost(name: string): boolean {
  return wordsOf(name).some((word) => word === 'cost' || word === 'price');
}

export function delayField(listing: Listing): string {
  const spoken = numericFields(listing, speaksOfDelay);
  const isPlain = (name: string): boolean =>
    DELAY.test(plainName(name) || name) && !EXTREME.test(plainName(name));
  const weights = listing.fields.filter((name) => plainName(name) === 'weight');
  // `delay` says it outright, `rtt` is meant beside `min_rtt` and `max_rtt`, and `weight` may be anything.
  const candidates = [
    spoken.filter((name) => plainName(name) === 'delay'),
    spoken.some(isPlain)
      ? spoken.filter((name) => !wordsOf(name).some((word) => EXTREME.test(word)))
      : [],
    [...weights, ...spoken],
  ].find((names) => names.length > 0);
  if (candidates) return onlyOne(candidates, 'delay') as string;
  if (listing.links.length === 0) throw fileError('The file has no links.');
  throw fileError(`The file has no delays. ${waysToWeigh(listing, 'delay')}`);
}

export function costField(listing: Listing): string | undefined {
  const spoken = numericFields(listing, speaksOfCost);
  const plain = spoken.filter((name) => plainName(name) === 'cost');
  return onlyOne(plain.length > 0 ? plain : spoken, 'cost');
}

/** The place of the field that says whether a probe got its answer, or −1. */
export function statusField({ kind, fields }: Listing): number {
  return kind === 'probes'
    ? fields.findIndex(
        (name) => isBooleanStatus(name) || /^(?:status|result|outcome)$/.test(plainName(name)),
      )
    : -1;
}

export function isBooleanStatus(name = ''): boolean {
  return /^(?:success|ok|reachable)$/.test(plainName(name));
}

export function waysToWeigh({ fields, positions }: Listing, option: string): string {
  const ways = [`\`${option}: 'hops'\` to count each link as 1`];
  if (positions?.size) ways.push(`\`${option}: 'distance'\` to derive them from its coordinates`);
  if (fields.length > 0) ways.unshift(`\`${option}\` with one of ${showAll(fields)}`);
  return `Use ${ways.join(', or ')}.`;
}

/** Chooses the delay's field of a log that comes in parts, just as `delayField` would from the whole. */
export class DelayFieldChoice {
  /** By the place of each field that speaks of a delay: the first link that has a number there. */
  readonly #examples = new Map<number, ListedLink>();
  #name: string | undefined;

  /** Takes note of the next part, and says whether any such field has had a number. */
  hasNumbers({ fields, links }: Listing): boolean {
    for (const [i, name] of fields.entries()) {
      if (this.#examples.has(i) || !speaksOfDelay(name)) continue;
      const example = links.find(({ values }) => isNumber(values[i]));
      if (example) this.#examples.set(i, example);
    }
    return this.#examples.size > 0;
  }

  /** Throws if a later part would have led to another choice. */
  choose(listing: Listing): string {
    this.hasNumbers(listing);
    const links = [...this.#examples.values(), ...listing.links.slice(0, 1)];
    const name = delayField({ ...listing, links });
    this.#name ??= name;
    return onlyOne([...new Set([this.#name, name])], 'delay') as string;
  }
}

function isNumber(value: unknown): boolean {
  return typeof value === 'string' ? looksNumeric(value) : typeof value === 'number';
}

/** The fields with such a name. One that holds no number, such as `price_tier`, counts only if its name is a single word. */
function numericFields({ fields, links }: Listing, isNamed: (name: string) => boolean): string[] {
  return fields.filter(
    (name, i) =>
      isNamed(name) &&
      (wordsOf(plainName(name)).length < 2 || links.some(({ values }) => isNumber(values[i]))),
  );
}
