// Which of a link's values are its delay and its cost, where the options do not say.
import { showAll } from '../../errors.js';
import { onlyOne, plainName, wordsOf } from '../cells/names.js';
import { looksNumeric } from '../cells/numbers.js';
import { fileError, type Listing } from '../listing.js';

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
    ? fields.findIndex((name) =>
        /^(?:status|result|outcome|success|ok|reachable)$/.test(plainName(name)),
      )
    : -1;
}

export function waysToWeigh({ fields, positions }: Listing, option: string): string {
  const ways = [`\`${option}: 'hops'\` to count each link as 1`];
  if (positions?.size) ways.push(`\`${option}: 'distance'\` to derive them from its coordinates`);
  if (fields.length > 0) ways.unshift(`\`${option}\` with one of ${showAll(fields)}`);
  return `Use ${ways.join(', or ')}.`;
}

/** The fields with such a name. One that holds no number, such as `price_tier`, counts only if its name is a single word. */
function numericFields({ fields, links }: Listing, isNamed: (name: string) => boolean): string[] {
  const isNumber = (value: unknown): boolean =>
    typeof value === 'string' ? looksNumeric(value) : typeof value === 'number';
  return fields.filter(
    (name, i) =>
      isNamed(name) &&
      (wordsOf(plainName(name)).length < 2 || links.some(({ values }) => isNumber(values[i]))),
  );
}
