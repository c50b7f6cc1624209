// JSON that is read whole: graphs, matrices and nested delays.
import * as v from 'valibot';
import { printable, show } from '../../errors.js';
import { fieldsNamed, NAMES } from '../cells/names.js';
import { speaksOfDelay } from '../links/fields.js';
import { fileError, type Listing } from '../listing.js';
import type { ParseOptions } from '../options.js';
import { isLinkList, LinkList } from '../tables/link-list.js';
import { readMatrix } from '../tables/matrix.js';
import { type AttributedLink, type Attributes, listAttributed } from '../topologies/attributed.js';
import { tableIn } from './matrix.js';
import { LOG, Records } from './records.js';
import { isObject, type JsonObject } from './syntax.js';

const Id = v.pipe(
  v.union([
    v.string(),
    v.pipe(v.number(), v.safeInteger('An id must be a string, or a whole number below 2^53')),
  ]),
  v.transform(String),
);
const NodeList = v.array(v.looseObject({ id: v.optional(Id) }));
const GRAPH = { kind: 'topology', countedIn: 'link' } as const;
/** The keys under which a service may wrap a whole network. */
export const ENVELOPE =
  /^(?:data|results?|matrix|delays|latenc(?:y|ies)|pings|rtts?|probes|measurements|rows|records|items)$/i;
const AttributeObject = v.optional(v.custom<JsonObject>(isObject, 'Expected an object'), {});
const GraphologyExport = v.object({
  options: v.optional(v.object({ type: v.optional(v.string()) }), {}),
  nodes: v.optional(v.array(v.object({ key: Id, attributes: AttributeObject }))),
  edges: v.array(
    v.object({
      source: Id,
      target: Id,
      attributes: AttributeObject,
      undirected: v.optional(v.boolean()),
    }),
  ),
});

/** A graphology export, a graph of nodes and links, a matrix, or delays nested as `{ from: { to: delay } }`. */
export function readValue(
  json: unknown,
  options: ParseOptions,
  labels?: readonly string[],
): Listing {
  const table = Array.isArray(json) && tableIn(json, labels);
  if (table) {
    const isList = isLinkList(table, options) && !labels;
    const listing = isList
      ? new LinkList(table, options).list(table.rows, true)
      : readMatrix(table, options);
    return { ...listing, countedIn: 'row' };
  }
  if (Array.isArray(json)) return new Records(json, options).list(json, true);
  if (!isObject(json)) throw fileError(`The JSON holds ${show(json)}, not a network.`);
  const listed = v.safeParse(NodeList, json.nodes);
  const nodes = listed.success && listed.output.length > 0 ? listed.output : undefined;
  // networkx calls its links `edges` too, but graphology gives each node a `key`.
  const links =
    json.links ??
    (nodes?.every((node) => 'id' in node || !('key' in node)) ? json.edges : undefined);
  if (Array.isArray(json.edges) && !Array.isArray(links)) return readExport(json, options);
  if (Array.isArray(links)) {
    const listing = listLinks(links, nodes, json.directed !== false, options);
    return json.directed === true ? { ...listing, loneArcs: 'ambiguous' } : listing;
  }
  // An envelope holds a whole network, where a node that happens to have its name holds only numbers.
  const inner = Object.keys(json)
    .filter((key) => ENVELOPE.test(key))
    .map((key) => json[key]);
  const holdsMore = (value: unknown): boolean => typeof value === 'object' && value !== null;
  const content =
    inner.length === 1 && holdsMore(inner[0]) ? Object.values(inner[0] as object) : [];
  const names = Object.values(json).find((value) => v.is(v.array(v.string()), value));
  return content.some(holdsMore) ? readValue(inner[0], options, names) : readNested(json, options);
}

function readExport(json: JsonObject, parseOptions: ParseOptions): Listing {
  const result = v.safeParse(GraphologyExport, json, { abortEarly: true });
  if (!result.success) {
    const [issue] = result.issues;
    throw fileError(
      `This is not a graphology export. At ${v.getDotPath(issue)}: ${printable(issue.message)}.`,
    );
  }
  const { options, nodes, edges } = result.output;
  return listAttributed(
    nodes &&
      new Map(nodes.map(({ key, attributes }) => [key, new Map(Object.entries(attributes))])),
    edges.map(({ source, target, attributes, undirected }, i) => ({
      source,
      target,
      directed: !(undirected ?? options.type === 'undirected'),
      at: i + 1,
      attributes: new Map(Object.entries(attributes)),
    })),
    { ...GRAPH, loneArcs: 'ambiguous' },
    parseOptions,
  );
}

/** With `nodes` they are a graph's links, and without, the probes of a log. */
function listLinks(
  items: readonly unknown[],
  nodes: readonly (JsonObject & { id?: string | undefined })[] | undefined,
  directed: boolean,
  options: ParseOptions,
): Listing {
  const records = new Records(items, options);
  if (!nodes && directed) return records.list(items, true);
  const { ends } = records;
  const links = records.linksOf(items, { directed, mayBeEmpty: nodes !== undefined });
  if (!nodes) return { ...listAttributed(undefined, links, GRAPH, options), ends };

  const byId = new Map<string, Attributes>(
    nodes.map((node, i) => [node.id ?? String(i), new Map(Object.entries(node))]),
  );
  const hasIds = nodes.every(({ id }) => id !== undefined);
  const names =
    options.names ?? (hasIds ? undefined : ['name', 'label'].find((key) => key in nodes[0]));
  // Links may give their ends by place in the list of nodes, as d3 does; or by name, where the nodes have no ids.
  const aliases = new Map(
    [...byId].map(([id, attributes], i) => [
      hasIds ? String(i) : String(attributes.get(names ?? '')),
      id,
    ]),
  );
  const usesAliases = links.every((link) =>
    [link.source, link.target].every((end) => aliases.has(end) && !byId.has(end)),
  );
  const resolved = usesAliases
    ? links.map((link) => ({
        ...link,
        source: aliases.get(link.source) as string,
        target: aliases.get(link.target) as string,
      }))
    : links;
  return { ...listAttributed(byId, resolved, GRAPH, { names }), ends };
}

function readNested(json: JsonObject, options: ParseOptions): Listing {
  const nodes = new Map<string, Map<string, unknown>>();
  const links: AttributedLink[] = [];
  for (const [source, row] of Object.entries(json)) {
    if (!isObject(row)) {
      throw fileError(
        `${show(source)} holds ${show(row)}. Expected a graphology export, an array of links, or { "from": { "to": delay } }.`,
      );
    }
    nodes.set(source, new Map());
    for (const [target, value] of Object.entries(row)) {
      nodes.set(target, new Map());
      for (const probe of Array.isArray(value) ? value : [value]) {
        const attributes = new Map(
          isObject(probe) ? Object.entries(probe) : probe === null ? [] : [['delay', probe]],
        );
        links.push({ source, target, directed: true, at: links.length + 1, attributes });
      }
    }
  }
  const isAmong = (names: readonly string[]): boolean =>
    fieldsNamed([...nodes.keys()], names).length > 0;
  if (
    [NAMES.source, NAMES.target].every(isAmong) &&
    [...nodes.keys()].some((key) => speaksOfDelay(key) || key === 'weight')
  )
    throw fileError(
      'This is a table of links by column or by index. Save it as an array of links (in pandas, orient="records").',
    );
  const notes = Object.keys(json).find(
    (key) => /^_?meta(?:data)?$/i.test(key) && !links.some(({ target }) => target === key),
  );
  if (notes !== undefined)
    throw fileError(
      `${show(notes)} does not look like a node. Remove it, or put the delays under "data".`,
    );
  return listAttributed(nodes, links, LOG, options);
}
