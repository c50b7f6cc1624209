import { show } from '../../errors.js';
import { checkSize } from '../../network/model/values.js';
import { positionFrom } from '../cells/names.js';
import { decimal } from '../cells/numbers.js';
import { fileError, type ListedLink, type Listing, type Position } from '../listing.js';
import { checkCount, wholeNumber, wordsByLine } from './lines.js';

/** The words of an edge: id, from, to, length, delay, bandwidth, two AS numbers, type; then U or D. */
const EDGE_WORDS = 9;

/** The output of the BRITE topology generator, in its Java or its C++ dialect. */
export function readBrite(text: string): Listing {
  const stated = new Map<string, number>();
  const positions = new Map<string, Position>();
  const links: ListedLink[] = [];
  let section: string | undefined;

  for (const { line, words } of wordsByLine(text)) {
    const heading = /^(nodes|edges):/i.exec(words[0])?.[1].toLowerCase();
    if (heading) {
      section = heading;
      stated.set(section, wholeNumber(/\(([^)]*)\)/.exec(words.join(''))?.[1], line));
      checkSize(stated.get('nodes') ?? 0, stated.get('edges') ?? 0);
    } else if (/^topology:/i.test(words[0])) {
      const [nodes = 0, edges = 0] = (words.join(' ').match(/\d+/g) ?? []).map(Number);
      checkSize(nodes, edges);
    } else if (section === 'nodes') {
      const position = positionFrom(Object.entries({ x: words[1], y: words[2] }));
      if (!position) throw fileError('a node needs an id, x and y. Is the file cut short?', line);
      positions.set(words[0], position);
    } else if (section === 'edges') {
      if (words.length < EDGE_WORDS) {
        throw fileError(
          `an edge needs ${EDGE_WORDS} fields, not ${words.length}. Is the file cut short?`,
          line,
        );
      }
      const [, source, target] = words;
      const unknown = [source, target].find((id) => !positions.has(id));
      if (unknown) throw fileError(`there is no node ${show(unknown)}.`, line);
      const values = words.slice(3, 6).map(decimal);
      links.push({ source, target, directed: words[EDGE_WORDS] === 'D', at: line, values });
    }
  }

  checkCount('nodes', stated.get('nodes'), positions.size);
  if (!stated.has('edges')) throw fileError('The file has no Edges section. Is it cut short?');
  checkCount('edges', stated.get('edges'), links.length);
  const fields = ['length', 'delay', 'bandwidth'];
  return {
    kind: 'topology',
    loneArcs: 'one-way',
    nodes: [...positions.keys()],
    links,
    fields,
    countedIn: 'line',
    positions,
  };
}
