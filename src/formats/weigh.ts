import { show, showAll } from '../errors.js';
import { NetworkDraft } from '../network/draft.js';
import { greatCircleKm } from '../network/geography.js';
import { Network } from '../network/network.js';
import {
  fileError,
  type ListedLink,
  type Listing,
  type ParseOptions,
  type Position,
} from './listing.js';
import { fieldsNamed, findField, NAMES, onlyOne, plainName, SPEAKS_OF_DELAY } from './names.js';

/** Light in fibre. */
const KM_PER_MS = 200;

type Weigh = (link: ListedLink) => unknown;

/** Chooses the delay and the cost of a file's links, and builds the network. */
export function toNetwork(listing: Listing, options: ParseOptions): Network {
  const { fields, unit } = listing;
  const nodes = [...listing.nodes];
  const delayName = options.delay ?? delayField(listing);
  const costName =
    options.cost ??
    onlyOne(
      fieldsNamed(fields, NAMES.cost).map((i) => fields[i]),
      'cost',
    );
  const delayOf = weigher(listing, nodes, delayName, 'delay');
  const costOf = costName === undefined ? undefined : weigher(listing, nodes, costName, 'cost');

  const draft = new NetworkDraft();
  let at = 0;
  const place = (): string => `${unit} ${at}`;
  for (const id of nodes) draft.addNode(id);
  for (const link of listing.links) {
    at = link.at;
    const delay = delayOf(link);
    const cost = costOf ? costOf(link) : delay;
    draft.addLink(link.source, link.target, { delay, cost }, link.directed, place);
  }
  if (draft.indices.size === 0) throw fileError('The file has no nodes and no links.');
  checkAccents(draft.indices);
  return Network.fromDraft(draft);
}

/** Two such ids would look the same wherever they are shown. */
function checkAccents(ids: ReadonlyMap<string, unknown>): void {
  for (const id of ids.keys()) {
    if (id !== id.normalize() && ids.has(id.normalize()))
      throw fileError(
        `${show(id)} is written in two ways, with its accents joined to their letters and apart. Use one.`,
      );
  }
}

function delayField(listing: Listing): string {
  const { fields } = listing;
  const named = fieldsNamed(fields, NAMES.delay).map((i) => fields[i]);
  // `delay` says it outright, and `weight` may be anything.
  const likelier = fields.filter((name) => SPEAKS_OF_DELAY.test(name) || /[_ (]ms\)?$/i.test(name));
  const candidates = [
    named.filter((name) => plainName(name) === 'delay'),
    named.filter((name) => plainName(name) !== 'weight'),
    named.length > 0 ? [...named, ...likelier] : [],
  ].find((names) => names.length > 0);
  if (candidates) return onlyOne(candidates, 'delay') as string;
  if (listing.links[Symbol.iterator]().next().done) throw fileError('The file has no links.');
  throw fileError(`The file has no delays. ${offer(listing, 'delay')}`);
}

function offer({ fields, positions }: Listing, option: string): string {
  const ways = [`--${option} hops to count each link as 1`];
  if (positions?.size) ways.push(`--${option} distance to derive them from its coordinates`);
  if (fields.length > 0) ways.push(`--${option} with one of ${showAll(fields)}`);
  return `Use ${ways.join(', or ')}.`;
}

function weigher(listing: Listing, nodes: readonly string[], name: string, option: string): Weigh {
  const field = findField(listing.fields, name);
  if (field >= 0) {
    const toNumber = listing.numbers?.(field);
    return ({ values }) => (toNumber ? toNumber(values[field]) : values[field]);
  }
  if (name === 'hops') return () => 1;
  const { positions } = listing;
  if (name !== 'distance' || !positions?.size) {
    const lacks = name === 'distance' ? 'coordinates' : `column or attribute ${show(name)}`;
    throw fileError(`The file has no ${lacks}. ${offer(listing, option)}`);
  }
  const unplaced = nodes.filter((id) => !positions.has(id));
  if (unplaced.length > 0) {
    throw fileError(
      `These nodes have no coordinates: ${showAll(unplaced, 50)}. Give them some, or use --${option} hops.`,
    );
  }
  return ({ source, target }) =>
    distance(positions.get(source) as Position, positions.get(target) as Position);
}

/** On Earth, the one-way delay in ms of a straight fibre; in a plane, the length. */
function distance(a: Position, b: Position): number {
  if ('latitude' in a && 'latitude' in b) return greatCircleKm(a, b) / KM_PER_MS;
  if ('x' in a && 'x' in b) return Math.hypot(a.x - b.x, a.y - b.y);
  throw fileError('Some nodes have a latitude and longitude, others x and y. Use one kind.');
}
