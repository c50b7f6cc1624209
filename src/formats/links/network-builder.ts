// From what a reader lists to a network.
import { show } from '../../errors.js';
import { NetworkDraft } from '../../network/model/draft.js';
import { Network } from '../../network/model/network.js';
import { findField } from '../cells/names.js';
import { isUnitField, unitIn } from '../cells/units.js';
import { fileError, type ListedLink, type Listing } from '../listing.js';
import type { ParseOptions } from '../options.js';
import { directionsOf, type Reading } from '../reading.js';
import { costField, delayField, statusField } from './fields.js';
import type { Prices } from './prices.js';
import { type Drafted, ProbeLog } from './probe-log.js';
import { valuesOf } from './values.js';

/** Chooses the delay and the cost of a file's links, and builds the network. */
export class NetworkBuilder {
  /** The last listing so far. A file that is no log has only one. */
  listing: Listing | undefined;
  readonly #options: ParseOptions;
  readonly #prices: Prices | undefined;
  readonly #notes: string[] = [];
  #probes: ProbeLog | undefined;

  /** `prices` replace the file's own costs. */
  constructor(options: ParseOptions, prices: Prices | undefined) {
    this.#options = options;
    this.#prices = prices;
  }

  add(listing: Listing): void {
    this.listing = listing;
    this.#notes.push(...(listing.notes ?? []));
    if (listing.kind === 'topology') return;
    this.#probes ??= new ProbeLog(listing, this.#options, !this.#prices);
    this.#probes.add(listing);
  }

  finish(): { network: Network; reading: Reading } {
    const [listing, options] = [this.listing as Listing, this.#options];
    const { draft, delayName, costName, notes, ...facts } =
      this.#probes?.finish() ?? draftTopology(listing, options, !this.#prices);
    if (draft.indices.size === 0) throw fileError('The file has no nodes and no links.');
    const unpriced = Network.fromDraft(draft, {}, listing.labels);
    const priced = this.#prices?.applyTo(unpriced);
    const measured = priced ? Network.fromDraft(priced.draft, {}, listing.labels) : unpriced;

    const { fields } = listing;
    const [delay, cost] = [delayName, costName].map(
      (name) => name && (fields[findField(fields, name)] ?? name),
    );
    const used = [delay, cost, fields[statusField(listing)]];
    const unused = fields.filter(
      (name) => name !== '' && !used.includes(name) && !isUnitField(name),
    );
    const isMatrix = listing.ends === undefined && listing.heading !== undefined;
    return {
      network: options.symmetric
        ? Network.fromDraft(priced?.draft ?? draft, options, listing.labels)
        : measured,
      reading: {
        columns: isMatrix ? {} : { ...listing.ends, delay, cost, unused },
        ...facts,
        directions: directionsOf(measured),
        notes: [...this.#notes, ...notes, ...(priced?.notes ?? [])],
      },
    };
  }
}

/** Every link must have a delay, and of parallel links the fastest stays. */
function draftTopology(whole: Listing, options: ParseOptions, takesCosts: boolean): Drafted {
  const draft = new NetworkDraft();
  for (const id of whole.nodes) draft.addNode(id);
  for (const { source, target } of whole.links)
    for (const id of [source, target]) draft.addNode(id);
  const links = whole.links.filter(({ source, target }) => source !== target);
  const listing = { ...whole, links };
  const delayName = options.delay ?? delayField(whole);
  const costName = takesCosts ? (options.cost ?? costField(whole)) : undefined;
  const delays = valuesOf(listing, delayName, 'delay', options);
  const isCostGiven = costName !== undefined && costName !== delayName;
  const costs = isCostGiven ? valuesOf(listing, costName, 'cost', options) : delays;
  const isOneWay = oneWayTest(listing, options);
  const pairs = new Set<string>();
  for (const [i, link] of links.entries()) {
    const { source, target, directed } = link;
    draft.addLink(
      source,
      target,
      { delay: delays[i], cost: costs[i], isCostGiven },
      directed ? (isOneWay(link) ? 'only from' : 'from') : 'between',
      () => `${listing.countedIn} ${link.at}`,
    );
    pairs.add(JSON.stringify(directed || source < target ? [source, target] : [target, source]));
  }
  const field = listing.fields[findField(listing.fields, delayName)];
  return {
    ...{ draft, delayName, costName },
    unit: field === undefined ? undefined : (unitIn(field) ?? options.unit),
    converted: [],
    rows: links.length,
    skipped: 0,
    merged: links.length - pairs.size,
    aggregate: 'fastest',
    notes: [],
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
