import { SaxesParser } from 'saxes';
import { checkGraphologyId } from '../../network/model/graphology.js';
import { fileError, type Listing } from '../listing.js';
import type { ParseOptions } from '../options.js';
import { type AttributedLink, type Attributes, listAttributed } from './attributed.js';

interface Key {
  readonly name: string;
  readonly domain: string;
  fallback?: string;
}

/**
 * GraphML, read with a strict XML parser. graphology-graphml is not used: it takes an empty number
 * for 0 and a truncated file for a smaller network.
 */
export function readGraphml(text: string, options: ParseOptions): Listing {
  const parser = new SaxesParser();
  const keys = new Map<string, Key>();
  const nodes = new Map<string, Attributes>();
  const links: AttributedLink[] = [];
  /** The attributes of the open graphs, nodes and edges, innermost last. */
  const owners: Map<string, unknown>[] = [];
  let lastKey: Key | undefined;
  /** For each open graph, whether its edges are directed unless they say otherwise. */
  const directedByDefault: boolean[] = [];
  /** The namespace prefix of the document's own elements, such as `gml:`. */
  let prefix: string | undefined;
  let content = '';

  const open = (domain: string): Attributes => {
    const attributes = new Map<string, unknown>();
    for (const key of keys.values()) {
      const applies = key.domain === domain || key.domain === 'all';
      if (applies && key.fallback !== undefined) attributes.set(key.name, key.fallback);
    }
    owners.push(attributes);
    return attributes;
  };

  const localName = (tag: string): string => {
    prefix ??= tag.slice(0, tag.indexOf(':') + 1);
    return tag.startsWith(prefix) ? tag.slice(prefix.length) : tag;
  };

  parser.on('opentag', ({ name: tag, attributes }) => {
    const name = localName(tag);
    const need = (attribute: string): string => {
      if (attributes[attribute] !== undefined) return attributes[attribute];
      throw fileError(`<${name}> needs the attribute ${attribute}.`, parser.line);
    };
    content = '';
    if (name === 'key') {
      lastKey = { name: attributes['attr.name'] ?? need('id'), domain: attributes.for ?? 'all' };
      keys.set(need('id'), lastKey);
    } else if (name === 'graph') {
      directedByDefault.push(attributes.edgedefault === 'directed');
      open(name);
    } else if (name === 'node') {
      checkGraphologyId(need('id'));
      nodes.set(need('id'), open(name));
    } else if (name === 'edge') {
      const directed = attributes.directed
        ? /^(?:true|1)$/.test(attributes.directed.trim())
        : directedByDefault.at(-1) === true;
      const ends = { source: need('source'), target: need('target') };
      links.push({ ...ends, directed, at: parser.line, attributes: open(name) });
    } else if (name === 'hyperedge') {
      throw fileError('a hyperedge is not a link between two nodes.', parser.line);
    }
  });
  for (const event of ['text', 'cdata'] as const) {
    parser.on(event, (part) => {
      content += part;
    });
  }
  parser.on('closetag', ({ name: tag, attributes: { key } }) => {
    const name = localName(tag);
    if (name === 'graph') directedByDefault.pop();
    if (name === 'data') owners.at(-1)?.set(keys.get(key)?.name ?? key ?? '', content.trim());
    else if (name === 'default' && lastKey) lastKey.fallback = content.trim();
    else if (name === 'graph' || name === 'node' || name === 'edge') owners.pop();
  });
  parser.on('error', ({ message }) => {
    const cause = message.replace(/^[\d:]+ /, '').replace(/\.$/, '');
    throw fileError(`the XML is broken (${cause}). Is the file cut short?`, parser.line);
  });
  parser.write(text.trimStart()).close();
  return listAttributed(
    nodes,
    links,
    { kind: 'topology', loneArcs: 'ambiguous', countedIn: 'line' },
    options,
  );
}
