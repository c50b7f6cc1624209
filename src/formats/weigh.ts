// From what a reader has listed to a network.
import { show } from '../errors.js';
import { NetworkDraft } from '../network/model/draft.js';
import { Network } from '../network/model/network.js';
import { isWeight, weightError } from '../network/model/values.js';
import { isFailure, isUnmeasured } from './cells.js';
import { costField, delayField, statusField } from './fields.js';
import { fileError, type ListedLink, type Listing } from './listing.js';
import { findField } from './names.js';
import type { ParseOptions } from './options.js';
import type { Prices } from './prices.js';
import { directionsOf, type Reading } from './reading.js';
import { Repeats } from './repeats.js';
import { checkNoSummary } from './summaries.js';
import { isUnitField, unitsOf } from './units.js';
import { valuesOf } from './values.js';

/** One direction of a link, or both, with weights that are yet to be checked. */
interface Weighed {
  readonly link: ListedLink;
  readonly delay: unknown;
  readonly cost: unknown;
}

type Merged = Pick<Reading, 'unit' | 'converted' | 'skipped' | 'merged'> & {
  readonly weighed: Weighed[];
};

/** Chooses the delay and the cost of a file's links, and builds the network. `prices` replace the file's costs. */
export function toNetwork(
  whole: Listing,
  options: ParseOptions,
  prices?: Prices,
): { network: Network; reading: Reading } {
  const draft = new NetworkDraft();
  for (const id of whole.nodes) draft.addNode(id);
  for (const { source, target } of whole.links)
    for (const id of [source, target]) draft.addNode(id);
  const listing = {
    ...whole,
    links: whole.links.filter(({ source, target }) => source !== target),
  };
  const delayName = options.delay ?? delayField(whole);
  const costName = prices ? undefined : (options.cost ?? costField(whole));
  if (draft.indices.size === 0) throw fileError('The file has no nodes and no links.');

  const delays = valuesOf(listing, delayName, 'delay', options);
  const costs =
    costName === undefined || costName === delayName
      ? undefined
      : valuesOf(listing, costName, 'cost', options);
  const { weighed, ...facts } = (listing.kind === 'probes' ? mergeProbes : keepParallel)(
    listing,
    delayName,
    delays,
    costs,
    options,
  );
  const isOneWay = oneWayTest(listing, options);
  let at = 0;
  const place = (): string => `${listing.countedIn} ${at}`;
  for (const { link, delay, cost } of weighed) {
    at = link.at;
    draft.addLink(
      link.source,
      link.target,
      { delay, cost, isCostGiven: costs !== undefined },
      link.directed ? (isOneWay(link) ? 'only from' : 'from') : 'between',
      place,
    );
  }
  const unpriced = Network.fromDraft(draft, {}, listing.labels);
  const priced = prices?.applyTo(unpriced);
  const measured = priced ? Network.fromDraft(priced.draft, {}, listing.labels) : unpriced;

  const fieldName = (name: string | undefined): string | undefined =>
    name === undefined ? undefined : (listing.fields[findField(listing.fields, name)] ?? name);
  const used = [fieldName(delayName), fieldName(costName), listing.fields[statusField(listing)]];
  const unused = listing.fields.filter(
    (name) => name !== '' && !used.includes(name) && !isUnitField(name),
  );
  const isMatrix = listing.heading !== undefined;
  return {
    network: options.symmetric
      ? Network.fromDraft(priced?.draft ?? draft, options, listing.labels)
      : measured,
    reading: {
      columns: isMatrix
        ? {}
        : { ...listing.ends, delay: fieldName(delayName), cost: fieldName(costName), unused },
      ...facts,
      rows: listing.links.length,
      aggregate: listing.kind === 'probes' ? (options.aggregate ?? 'median') : 'fastest',
      directions: directionsOf(measured),
      notes: [...(listing.notes ?? []), ...(priced?.notes ?? [])],
    },
  };
}

/** Tells whether a link that is listed in one direction exists in that direction only. */
function oneWayTest(
  { loneArcs, links, countedIn }: Listing,
  { directed, symmetric }: ParseOptions,
): (link: ListedLink) => boolean {
  if (directed !== undefined || symmetric) return () => directed === true;
  const isOneWay = (link: ListedLink): boolean => loneArcs === 'one-way' || link.isOneWay === true;
  if (loneArcs !== 'ambiguous') return isOneWay;
  const key = (from: string, to: string): string => JSON.stringify([from, to]);
  const listed = new Set(links.map(({ source, target }) => key(source, target)));
  const undirected = links.filter((link) => !link.directed);
  for (const { source, target } of undirected) listed.add(key(target, source));
  const lone = links.find((link) => !isOneWay(link) && !listed.has(key(link.target, link.source)));
  if (!lone) return isOneWay;
  throw fileError(
    `The directed link from ${show(lone.source)} to ${show(lone.target)} (${countedIn} ${lone.at}) has none back. Say \`directed: true\` if such links exist in one direction only, or \`directed: false\` if each stands for both.`,
  );
}

function keepParallel(
  listing: Listing,
  delayName: string,
  delays: readonly unknown[],
  costs: readonly unknown[] | undefined,
  options: ParseOptions,
): Merged {
  const weighed = listing.links.map((link, i) => ({
    link,
    delay: delays[i],
    cost: (costs ?? delays)[i],
  }));
  const field = findField(listing.fields, delayName);
  const unit = field >= 0 ? unitsOf(listing, field, [], options).unit : undefined;
  const pairs = new Set(
    listing.links.map(({ source, target, directed }) =>
      JSON.stringify(directed || source < target ? [source, target] : [target, source]),
    ),
  );
  return { weighed, unit, converted: [], skipped: 0, merged: weighed.length - pairs.size };
}

/** Skips the failed probes, and makes one link of the others for each direction. */
function mergeProbes(
  listing: Listing,
  delayName: string,
  delays: readonly unknown[],
  costs: readonly unknown[] | undefined,
  options: ParseOptions,
): Merged {
  const { links, countedIn } = listing;
  const status = statusField(listing);
  const answered = [...links.keys()].filter(
    (i) =>
      !saysFailed(links[i].values[status]) && isAnswer(links[i], delays[i], countedIn, options),
  );
  const field = findField(listing.fields, delayName);
  const units =
    field >= 0
      ? unitsOf(
          listing,
          field,
          answered.map((i) => links[i]),
          options,
        )
      : undefined;
  if (options.footer !== 0 && !options.labels)
    checkNoSummary(
      answered.map((i) => ({
        source: links[i].source,
        target: links[i].target,
        value: delays[i] as number,
        line: countedIn === 'line' ? links[i].at : undefined,
      })),
    );

  const [delaysByPair, costsByPair] = [new Repeats(), new Repeats()];
  for (const i of answered)
    delaysByPair.add(
      links[i],
      units?.convert(delays[i] as number, links[i]) ?? (delays[i] as number),
    );
  for (const [i, cost] of costs?.entries() ?? []) {
    const { source, target, at } = links[i];
    if (isWeight(cost)) costsByPair.add(links[i], cost);
    else if (!isBlank(cost))
      throw weightError(source, target, { delay: 0, cost }, `${countedIn} ${at}`);
  }

  const weigh = (link: ListedLink, from: string, to: string): Weighed => {
    const delay = delaysByPair.combined(from, to, options.aggregate ?? 'median');
    const cost = (a: string, b: string): number | undefined =>
      costsByPair.combined(a, b, options.aggregate);
    return {
      link,
      delay,
      cost: costs ? (cost(link.source, link.target) ?? cost(link.target, link.source)) : delay,
    };
  };
  const weighed = Array.from(delaysByPair.links(), (link) => weigh(link, link.source, link.target));
  // A direction whose probes all failed keeps its own price, with the delay of the way back.
  for (const link of options.directed ? [] : costsByPair.links()) {
    if (delaysByPair.has(link.source, link.target) || !delaysByPair.has(link.target, link.source))
      continue;
    weighed.push(weigh(link, link.target, link.source));
  }
  const skipped = links.length - answered.length;
  return {
    weighed,
    unit: units?.unit,
    converted: units?.converted ?? [],
    skipped,
    merged: answered.length - delaysByPair.size,
  };
}

function saysFailed(status: unknown): boolean {
  return (
    status === false ||
    (typeof status === 'string' &&
      !isUnmeasured(status) &&
      (isFailure(status) || /^(?:false|no|down)$/i.test(status)))
  );
}

function isBlank(value: unknown): boolean {
  return typeof value === 'string'
    ? isFailure(value.trim())
    : value === null || value === undefined;
}

function isAnswer(
  { source, target, at }: ListedLink,
  delay: unknown,
  countedIn: string,
  { keepZeros }: ParseOptions,
): boolean {
  if (typeof delay === 'number') return delay > 0 || (delay === 0 && keepZeros === true);
  if (isBlank(delay)) return false;
  throw fileError(
    `The delay from ${show(source)} to ${show(target)} (${countedIn} ${at}) is ${show(delay)}, not a number. Leave it empty if the probe failed.`,
  );
}
