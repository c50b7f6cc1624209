// The network that a command works on, and what is said of it.
import { ArborcastError, printable, show, showAll } from '../errors.js';
import { foldName } from '../formats/cells/names.js';
import type { NetworkFile } from '../formats/parse.js';
import { READ_RULES, type ReadOptions, readNetworkFile } from '../formats/read.js';
import type { Reading } from '../formats/reading.js';
import { modelledNetwork } from '../sim/cities.js';
import { withProgress } from './progress.js';
import { counted, formatNumber, say } from './text.js';

export interface Source extends Pick<NetworkFile, 'network' | 'terminals' | 'coordinates'> {
  readonly path: string | undefined;
  readonly readOptions: ReadOptions;
  /** The unit of the network's delays, if that is known. */
  readonly unit: string | undefined;
  /** Whether its delays come from distances, and not from measurements. */
  readonly isModelled: boolean;
  /** What was said of it on stderr. */
  readonly notes: readonly string[];
}

/** Reads the file, if one is named, and says on stderr what it got. */
export async function loadFile(
  path: string | undefined,
  flags: ReadOptions,
): Promise<Source | undefined> {
  const readOptions = readOptionsIn(flags);
  if (path === undefined) {
    const [stray] = Object.keys(readOptions);
    if (stray === undefined) return undefined;
    throw new ArborcastError('INVALID_OPTION', `\`${stray}\` is for reading a file. Name one.`);
  }
  const file = await withProgress(
    (onProgress) => readNetworkFile(path, { ...readOptions, onProgress }),
    'Reading',
  );
  const { network, reading } = file;
  const { nodeCount, linkCount } = network;
  const unmeasured = (nodeCount * (nodeCount - 1)) / 2 - linkCount;
  const spellings = new Map(network.nodes().map((id) => [foldName(id), id]));
  const twin = network.nodes().find((id) => spellings.get(foldName(id)) !== id);
  const notes = [
    `Read ${printable(path)}: ${file.format}, ${nodeCount} nodes, ${linkCount} links, ${unmeasured} ${readOptions.costs ? 'pairs without a delay or a price' : 'unmeasured pairs'}.`,
    describeColumns(reading, readOptions),
    describeRows(reading, file.format === 'matrix' ? 'cell' : 'row'),
    describeDirections(reading, readOptions),
    ...reading.notes.map(printable),
    ...(twin === undefined
      ? []
      : [`${show(twin)} and ${show(spellings.get(foldName(twin)))} are taken for two nodes.`]),
  ];
  return {
    ...file,
    path,
    readOptions,
    unit: reading.unit,
    isModelled: false,
    notes: notes.map(say),
  };
}

export function readOptionsIn(flags: ReadOptions): ReadOptions {
  return Object.fromEntries(Object.entries(flags).filter(([name]) => name in READ_RULES));
}

/** A network of these places, which `what` names in the note on stderr. */
export function modelledSource(coordinates: Source['coordinates'], what: string): Source {
  const note = `Network: ${coordinates.size} ${what}. Round-trip times in ms are modelled from distance, not measured.`;
  return {
    network: modelledNetwork(coordinates),
    terminals: [],
    coordinates,
    path: undefined,
    readOptions: {},
    unit: 'ms',
    isModelled: true,
    notes: [say(note)],
  };
}

function describeColumns(
  { columns: { source, target, delay, cost, unused = [] }, unit, converted }: Reading,
  { costs }: ReadOptions,
): string {
  const ends = source && target ? `Links run from ${showAll(source)} to ${showAll(target)}. ` : '';
  const conversion =
    converted.length > 0 ? `, converted from ${converted.join(' and ')} where need be` : '';
  const delays = `The delay is ${delay === undefined ? 'from row to column' : show(delay)}, in ${unit ?? 'no stated unit'}${conversion}.`;
  const price =
    costs === undefined
      ? cost === undefined
        ? 'the delay'
        : show(cost)
      : `from ${printable(String(costs))}`;
  return `${ends}${delays} The cost is ${price}.${unused.length > 0 ? ` Not used: ${showAll(unused)}.` : ''}`;
}

function describeRows({ rows, merged, skipped, aggregate }: Reading, noun: string): string {
  if (aggregate === 'fastest')
    return `Of ${counted(rows, 'edge')}, ${merged} were parallel to another; the fastest stays.`;
  return `Of ${counted(rows, noun)}, ${skipped} were skipped as failed probes, and ${merged} were repeats, merged by their ${aggregate}.`;
}

function describeDirections(
  { directions: { delays, costs, oneWay, medianDifference, widest } }: Reading,
  { symmetric }: ReadOptions,
): string {
  const sentences = [];
  if (widest) {
    const median =
      medianDifference < Infinity ? `, by a median of ${(100 * medianDifference).toFixed(1)}%` : '';
    sentences.push(
      `The delay differs by direction on ${counted(delays, 'link')}${median}; most from ${show(widest.source)} to ${show(widest.target)}, ${formatNumber(widest.delay)} against ${formatNumber(widest.back)} back.`,
    );
  }
  if (costs > 0 && costs !== delays)
    sentences.push(`The cost differs by direction on ${counted(costs, 'link')}.`);
  if (oneWay > 0) sentences.push(`Only one direction exists on ${counted(oneWay, 'link')}.`);
  if (sentences.length === 0) return 'Every link is the same in both directions.';
  return [...sentences, ...(symmetric ? ['Each link gets the mean of its two.'] : [])].join(' ');
}
