import { showAll } from '../../errors.js';
import { NetworkDraft } from '../../network/model/draft.js';
import { checkSize, isWeight, weightError } from '../../network/model/values.js';
import { findField } from '../cells/names.js';
import { NumberReader } from '../cells/numbers.js';
import { isUnitField, timeUnit } from '../cells/units.js';
import { joinListings, type ListedLink, type Listing } from '../listing.js';
import type { ParseOptions } from '../options.js';
import type { Reading } from '../reading.js';
import { DelayReader, isBlank } from './delay-reader.js';
import { costField, DelayFieldChoice, isBooleanStatus, statusField } from './fields.js';
import { MetricWatch } from './metrics.js';
import { twoPricesError } from './prices.js';
import { Samples } from './samples.js';
import { Spellings } from './spellings.js';
import { aggregate, sum } from './statistics.js';
import { checkNoSummary } from './summaries.js';
import { checkOneCurrency, noFieldError } from './values.js';

/** A log may begin with this many failed probes before it has shown which field holds its delays. */
const MAX_HELD_PROBES = 100_000;
const DEFAULT_MAX_LOSS = 0.5;

/** A file's links, ready to become a network, and what is to be said of them. */
export interface Drafted extends Omit<Reading, 'columns' | 'directions'> {
  readonly draft: NetworkDraft;
  readonly delayName: string;
  readonly costName: string | undefined;
}

/** The probes from one node to another. */
interface Direction {
  readonly number: number;
  readonly from: number;
  readonly to: number;
  /** Where the first one stands in the file. */
  readonly at: number;
  readonly isOneWay: boolean;
  answered: number;
  lost: number;
}

/** Takes probes as they come, keeps only their numbers, and makes one link of those for each direction. */
export class ProbeLog {
  readonly #options: ParseOptions;
  readonly #first: Omit<Listing, 'links'>;
  readonly #takesCosts: boolean;
  #delayName: string | undefined;
  #costName: string | undefined;
  #delayReader: DelayReader | undefined;
  readonly #costReader: NumberReader;
  readonly #currencies = new Set<string | undefined>();
  readonly #metrics = new MetricWatch();
  readonly #nodes = new Spellings();
  readonly #directions: Direction[] = [];
  /** The directions again, by the numbers of their two nodes. */
  readonly #byEnds: Map<number, Direction>[] = [];
  readonly #delays = new Samples();
  readonly #costs = new Samples();
  readonly #delayChoice = new DelayFieldChoice();
  /** The first listings, while none has had a delay. */
  readonly #held: Listing[] = [];
  #rows = 0;
  #skipped = 0;

  /** `first` is the first listing, which must be given to `add` too. */
  constructor({ links: _, ...first }: Listing, options: ParseOptions, takesCosts: boolean) {
    this.#first = first;
    this.#options = options;
    this.#takesCosts = takesCosts;
    this.#costReader = new NumberReader({ delimiter: first.delimiter, decimal: options.decimal });
  }

  add(listing: Listing): void {
    this.#held.push(listing);
    const heldProbes = sum(this.#held.map(({ links }) => links.length));
    if (this.#delayReader || heldProbes > MAX_HELD_PROBES || this.#hasDelays(listing))
      this.#readHeld();
  }

  #hasDelays(listing: Listing): boolean {
    const name = this.#options.delay ?? listing.delayName;
    return name === undefined
      ? this.#delayChoice.hasNumbers(listing)
      : findField(listing.fields, name) >= 0;
  }

  #readHeld(): void {
    const held = this.#held.splice(0);
    if (held.length > 0) this.#read(held.length === 1 ? held[0] : joinListings(held));
  }

  #read(listing: Listing): void {
    const { nodes, links, fields } = listing;
    for (const id of nodes) this.#nodes.numberOf(id);
    if (links.length === 0) return;
    const reader = this.#chooseFields(listing);
    const placeOf = (name: string | undefined): number =>
      name === undefined ? -1 : findField(fields, name);
    const status = statusField(listing);
    const places = {
      delay: placeOf(this.#delayName),
      unit: fields.findIndex(
        (name, i) => isUnitField(name) && links.some(({ values }) => timeUnit(String(values[i]))),
      ),
      status,
      isStatusBoolean: isBooleanStatus(fields[status]),
    };
    const costPlace = placeOf(this.#costName);
    // The only names that need no field of the file are those for 1 on each link.
    const [givenDelay, givenCost] = [places.delay, costPlace].map((place) =>
      place < 0 ? 1 : undefined,
    );
    this.#metrics.check(listing, places.delay);
    for (const link of links) {
      const direction = this.#directionOf(link);
      if (!direction) continue;
      const delay = reader.read(link, places, givenDelay);
      this.#rows++;
      if (delay === undefined) {
        this.#skipped++;
        direction.lost += link.tally?.lost || 1;
      } else {
        this.#delays.add(direction.number, delay, reader.code);
        direction.answered += link.tally?.answered || 1;
        direction.lost += link.tally?.lost ?? 0;
      }
      if (this.#hasCosts) this.#addCost(link, direction, givenCost ?? link.values[costPlace]);
    }
  }

  finish(): Drafted {
    this.#readHeld();
    const { footer, labels, directed, symmetric, aggregate: how } = this.#options;
    const { countedIn, omitsSilentNodes } = this.#first;
    const { ids } = this.#nodes;
    const reader = this.#delayReader ?? this.#chooseFields({ ...this.#first, links: [] });
    const { unit, converted, settled } = reader.settle();
    const delaysOf = this.#delays.group(this.#directions.length, settled);
    const delays = this.#directions.map(({ number, answered }) =>
      answered > 0 ? aggregate(delaysOf(number), how ?? 'median') : undefined,
    );
    const answered = this.#directions.filter((direction) => direction.answered > 0);
    if (footer !== 0 && !labels)
      checkNoSummary(
        answered.map(({ from, to, at, number }) => ({
          source: ids[from],
          target: ids[to],
          delay: delays[number] as number,
          line: countedIn === 'line' ? at : undefined,
        })),
      );

    const costOf = this.#settleCosts();
    const lossy = new Set(answered.filter((direction) => this.#isLossy(direction)));
    const kept = this.#directions.filter((direction) => {
      const back = this.#backOf(direction);
      if (lossy.has(direction) || (!directed && back && lossy.has(back))) return false;
      // A direction whose probes all failed keeps its own price, with the delay of the way back.
      return (
        direction.answered > 0 ||
        (!directed && back && back.answered > 0 && costOf(direction) !== undefined)
      );
    });
    const linked = new Set(
      omitsSilentNodes ? kept.flatMap(({ from, to }) => [from, to]) : ids.keys(),
    );
    const draft = new NetworkDraft();
    for (const [node, id] of ids.entries()) if (linked.has(node)) draft.addNode(id);
    for (const direction of kept) {
      const back = this.#backOf(direction) ?? direction;
      const delay = delays[direction.number] ?? delays[back.number];
      draft.addLink(
        ids[direction.from],
        ids[direction.to],
        {
          delay,
          cost: this.#hasCosts ? (costOf(direction) ?? costOf(back)) : delay,
          isCostGiven: this.#hasCosts,
        },
        (directed ?? (direction.isOneWay && !symmetric)) ? 'only from' : 'from',
        () => `${countedIn} ${direction.at}`,
      );
    }

    const lossyLinks = [
      ...new Set([...lossy].map(({ from, to }) => [ids[from], ids[to]].sort().join(' – '))),
    ];
    const silent = ids.filter((_, node) => !linked.has(node));
    return {
      draft,
      delayName: this.#delayName as string,
      costName: this.#costName,
      unit,
      converted,
      rows: this.#rows,
      skipped: this.#skipped,
      merged: this.#rows - this.#skipped - answered.length,
      aggregate: how ?? 'median',
      notes: [
        ...this.#nodes.notes,
        ...(lossy.size > 0
          ? [
              `Left out for losing more than ${Math.round(100 * this.#maxLoss)}% of its probes: ${showAll(lossyLinks, 5)}.`,
            ]
          : []),
        ...(silent.length > 0 ? [`Left out for lack of an answer: ${showAll(silent, 5)}.`] : []),
      ],
    };
  }

  get #hasCosts(): boolean {
    return this.#costName !== undefined && this.#costName !== this.#delayName;
  }

  get #maxLoss(): number {
    return this.#options.maxLoss ?? DEFAULT_MAX_LOSS;
  }

  /** The field of costs may get its first number in any listing. */
  #chooseFields(listing: Listing): DelayReader {
    const options = this.#options;
    this.#delayName = options.delay ?? listing.delayName ?? this.#delayChoice.choose(listing);
    if (this.#takesCosts) this.#costName ??= options.cost ?? costField(listing);
    if (this.#delayReader) return this.#delayReader;
    for (const [option, name] of [
      ['delay', this.#delayName],
      ['cost', this.#costName],
    ] as const)
      if (name !== undefined && name !== 'hops' && findField(listing.fields, name) < 0)
        throw noFieldError(listing, name, option);
    const field = listing.fields[findField(listing.fields, this.#delayName)];
    this.#delayReader = new DelayReader(listing, field, options);
    return this.#delayReader;
  }

  /** The direction that a probe belongs to; undefined for a probe from a node to itself. */
  #directionOf({ source, target, at, isOneWay = false }: ListedLink): Direction | undefined {
    const from = this.#nodes.numberOf(source);
    const to = this.#nodes.numberOf(target);
    if (from === to) return undefined;
    this.#byEnds[from] ??= new Map();
    const known = this.#byEnds[from].get(to);
    if (known) return known;
    const direction = {
      number: this.#directions.length,
      from,
      to,
      at,
      isOneWay,
      answered: 0,
      lost: 0,
    };
    checkSize(0, direction.number >> 1);
    this.#byEnds[from].set(to, direction);
    this.#directions.push(direction);
    return direction;
  }

  #backOf({ from, to }: Direction): Direction | undefined {
    return this.#byEnds[to]?.get(from);
  }

  /** A round trip crosses a link both ways, so the probes of the way back count too, unless links are `directed`. */
  #isLossy(direction: Direction): boolean {
    const back = this.#options.directed ? undefined : this.#backOf(direction);
    const losesTooMany = (lost: number, answered: number): boolean =>
      lost > this.#maxLoss * (lost + answered);
    return (
      losesTooMany(direction.lost, direction.answered) ||
      (back !== undefined &&
        losesTooMany(direction.lost + back.lost, direction.answered + back.answered))
    );
  }

  #addCost({ source, target, at }: ListedLink, direction: Direction, cell: unknown): void {
    const { countedIn } = this.#first;
    const cost = this.#costReader.read(cell, countedIn === 'line' ? at : undefined);
    if (this.#costReader.unit) this.#currencies.add(this.#costReader.unit);
    if (isWeight(cost)) this.#costs.add(direction.number, cost, this.#costReader.doubt);
    else if (!isBlank(cost))
      throw weightError(source, target, { delay: 0, cost }, `${countedIn} ${at}`);
  }

  /** Returns the function that gives a direction's price, if it has one. Prices that differ are refused, unless the options say how to combine them. */
  #settleCosts(): (direction: Direction) => number | undefined {
    checkOneCurrency(this.#currencies);
    const { ids } = this.#nodes;
    const how = this.#options.aggregate;
    const costsOf = this.#costs.group(this.#directions.length, this.#costReader.settle());
    return ({ number, from, to }) => {
      const costs = costsOf(number);
      const other = how ? undefined : costs.find((cost) => cost !== costs[0]);
      if (other !== undefined) throw twoPricesError(ids[from], ids[to], [costs[0], other]);
      return costs.length > 0 ? aggregate(costs, how ?? 'median') : undefined;
    };
  }
}
