import { ArborcastError, show, showAll } from '../../errors.js';
import { NetworkDraft } from '../../network/model/draft.js';
import type { Network } from '../../network/model/network.js';
import { isWeight, weightError } from '../../network/model/values.js';
import { isUnmeasured } from '../cells/kinds.js';
import { nodeFinder } from '../cells/names.js';
import { fileError, joinListings, type Listing } from '../listing.js';
import type { ParseOptions } from '../options.js';
import { costField } from './fields.js';
import { valuesOf } from './values.js';

/** A file of what it costs to send from one node to another: a matrix, a list with a cost or a price, or one price for each sender. */
export class Prices {
  readonly #listing: Listing;
  readonly #costs: readonly unknown[];

  constructor(listings: readonly Listing[], options: ParseOptions) {
    const listing = joinListings(listings);
    const { fields, links, countedIn } = listing;
    const name =
      options.cost ?? costField(listing) ?? (fields.length === 1 ? fields[0] : undefined);
    if (name === undefined)
      throw fileError(
        `The file has no costs or prices. Use \`cost\` with one of ${showAll(fields)}.`,
      );
    this.#listing = listing;
    this.#costs = valuesOf(listing, name, 'cost', options);
    for (const [i, cost] of this.#costs.entries()) {
      if (isWeight(cost) || isUnmeasured(String(cost ?? ''))) continue;
      throw weightError(
        links[i].source,
        links[i].target,
        { delay: 0, cost },
        `${countedIn} ${links[i].at}`,
      );
    }
  }

  /** The network's links at these prices. A link that has none in either direction is left out, since its delay is no price. */
  applyTo(network: Network): { draft: NetworkDraft; notes: string[] } {
    const { links } = this.#listing;
    const nodeOf = nodeFinder(network.nodes());
    const prices = new Map(network.nodes().map((id) => [id, new Map<string, number>()]));
    const isBySender = links.every(
      ({ target }) => target === links[0].target && nodeOf(target) === undefined,
    );
    for (const [i, cost] of this.#costs.entries()) {
      const source = nodeOf(links[i].source);
      if (source === undefined || !isWeight(cost)) continue;
      const row = prices.get(source) as Map<string, number>;
      for (const target of isBySender ? network.neighbours(source) : [nodeOf(links[i].target)]) {
        if (target === undefined) continue;
        const known: number = row.get(target) ?? cost;
        if (known !== cost && network.link(source, target))
          throw twoPricesError(source, target, [known, cost]);
        row.set(target, cost);
      }
    }

    const draft = new NetworkDraft();
    const [unpriced, bare] = [new Set<string>(), new Set(network.nodes())];
    for (const id of bare) draft.addNode(id);
    for (const source of network.nodes()) {
      for (const target of network.neighbours(source)) {
        const link = network.link(source, target);
        if (!link) continue;
        const cost = prices.get(source)?.get(target) ?? prices.get(target)?.get(source);
        if (cost === undefined) unpriced.add([source, target].sort().join(' – '));
        else {
          draft.addLink(
            source,
            target,
            { delay: link.delay, cost, isCostGiven: true },
            'only from',
          );
          bare.delete(source);
        }
      }
    }
    if (bare.size === network.nodeCount && network.linkCount > 0) {
      throw new ArborcastError(
        'INVALID_FILE',
        `No link has a price. The prices are for ${showAll([...new Set(links.map(({ source }) => source))], 3)}, but the nodes are ${showAll(network.nodes(), 3)}.`,
      );
    }
    const notes = [
      `${network.linkCount - unpriced.size} links have a price from the file of costs.`,
    ];
    if (unpriced.size > 0) notes.push(`Left out for lack of one: ${showAll([...unpriced], 2)}.`);
    return { draft, notes };
  }
}

export function twoPricesError(
  source: string,
  target: string,
  [one, other]: readonly number[],
): Error {
  return fileError(
    `The link from ${show(source)} to ${show(target)} has two prices, ${one} and ${other}. Keep only the rows of the one that you pay, or say with \`aggregate\` how to combine both prices and delays.`,
  );
}
