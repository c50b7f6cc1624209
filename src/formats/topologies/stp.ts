import { show } from '../../errors.js';
import { checkSize } from '../../network/model/values.js';
import { positionFrom } from '../cells/names.js';
import { decimal } from '../cells/numbers.js';
import { fileError, type ListedLink, type Listing, type Position } from '../listing.js';
import { checkCount, wholeNumber, wordsByLine } from './lines.js';

/** SteinLib's STP format, and PACE's, which lacks the first line. Nodes are numbered from 1. */
export function readStp(text: string): Listing {
  const stated = new Map<string, number>();
  const links: ListedLink[] = [];
  const terminals: string[] = [];
  const roots: string[] = [];
  const positions = new Map<string, Position>();
  const unused: string[] = [];
  let section: string | undefined;
  let ended = false;

  for (const { line, words } of wordsByLine(text)) {
    const keyword = words[0].toLowerCase();
    const node = (place: number): string => {
      const number = wholeNumber(words[place], line);
      const nodes = stated.get('nodes') ?? 0;
      if (number >= 1 && number <= nodes) return String(number);
      throw fileError(`there is no node ${number}: the file announces ${nodes} nodes.`, line);
    };
    if (keyword === 'section') {
      section = words[1]?.toLowerCase();
      if (!/^(?:comments?|graph|terminals|coordinates)$/.test(section))
        unused.push(words.slice(1).join(' '));
    } else if (keyword === 'end') section = undefined;
    else if (keyword === 'eof') ended = true;
    else if (keyword.startsWith('#')) continue;
    else if (section === 'coordinates' && keyword === 'dd') {
      const position = positionFrom(Object.entries({ x: words[2], y: words[3] }));
      if (position) positions.set(node(1), position);
    } else if (section !== 'graph' && section !== 'terminals') continue;
    else if (keyword === 'e' || keyword === 'a') {
      const values = [decimal(words[3])];
      links.push({ source: node(1), target: node(2), directed: keyword === 'a', at: line, values });
    } else if (keyword === 't') terminals.push(node(1));
    else if (keyword === 'root') roots.push(node(1));
    else if (['nodes', 'edges', 'arcs', 'terminals'].includes(keyword)) {
      stated.set(keyword, wholeNumber(words[1], line));
      checkSize(stated.get('nodes') ?? 0, stated.get('edges') ?? 0);
    } else throw fileError(`${show(words[0])} is not a keyword of this section.`, line);
  }

  const nodes = stated.get('nodes');
  if (nodes === undefined) throw fileError('The file has no Graph section with a count of Nodes.');
  checkCount('edges', stated.get('edges'), links.filter(({ directed }) => !directed).length);
  checkCount('arcs', stated.get('arcs'), links.filter(({ directed }) => directed).length);
  checkCount('terminals', stated.get('terminals'), terminals.length);
  if (section !== undefined || (!ended && !stated.has('terminals'))) {
    throw fileError('The file stops before its END and EOF. Is it cut short?');
  }
  return {
    kind: 'topology',
    loneArcs: 'one-way',
    nodes: Array.from({ length: nodes }, (_, i) => String(i + 1)),
    links,
    fields: ['weight'],
    countedIn: 'line',
    notes: unused.map((name) => `The section ${show(name)} is not used.`),
    positions,
    terminals: [...new Set([...roots, ...terminals])],
  };
}
