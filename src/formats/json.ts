import * as v from 'valibot';
import { printable, show } from '../errors.js';
import { type AttributedLink, listAttributed } from './attributed.js';
import { fileError, type Listing, type ParseOptions } from './listing.js';
import { fieldsNamed, NAMES, onlyOne } from './names.js';

type JsonObject = Record<string, unknown>;

// A larger number has been rounded by now, and could stand for several ids.
const Id = v.pipe(
  v.union([
    v.string(),
    v.pipe(v.number(), v.safeInteger('An id must be a string, or a whole number below 2^53')),
  ]),
  v.transform(String),
);
const NodeList = v.array(v.looseObject({ id: Id }));
const ENVELOPE = /^(?:data|results?|matrix|delays|latenc(?:y|ies)|pings|rtts?)$/i;
const Attributes = v.optional(v.custom<JsonObject>(isObject, 'Expected an object'), {});
const GraphologyExport = v.object({
  options: v.optional(v.object({ type: v.optional(v.string()) }), {}),
  nodes: v.optional(v.array(v.object({ key: Id, attributes: Attributes }))),
  edges: v.array(
    v.object({
      source: Id,
      target: Id,
      attributes: Attributes,
      undirected: v.optional(v.boolean()),
    }),
  ),
});

/** A graphology export, an array of links, or delays nested as `{ from: { to: delay } }`. */
export function readJson(text: string, options: ParseOptions): Listing {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    const { message } = error as SyntaxError;
    const position = Number(/position (\d+)/.exec(message)?.[1] ?? text.length);
    const line = /position|end of JSON/.test(message) ? lineAt(text, position) : undefined;
    throw fileError(`the JSON is broken or cut short (${printable(message)}).`, line);
  }
  checkKeys(text);
  return readValue(json, options);
}

/** Of two equal keys `JSON.parse` keeps the last, which would drop a row or a delay unnoticed. */
function checkKeys(json: string): void {
  const objects: Set<string>[] = [];
  for (const { 0: token, 1: key, 2: colon, index } of json.matchAll(
    /[{}]|("[^"\\]*(?:\\.[^"\\]*)*")\s*(:)?/g,
  )) {
    if (token === '{') objects.push(new Set());
    else if (token === '}') objects.pop();
    else if (colon && objects.at(-1)?.has(key))
      throw fileError(
        `the key ${show(JSON.parse(key))} appears twice in one object.`,
        lineAt(json, index),
      );
    else if (colon) objects.at(-1)?.add(key);
  }
}

function lineAt(text: string, position: number): number {
  return text.slice(0, position).split('\n').length;
}

function readValue(json: unknown, options: ParseOptions): Listing {
  if (Array.isArray(json)) return listAttributed(undefined, linksOf(json, true, options), 'link');
  if (!isObject(json)) throw fileError(`The JSON holds ${show(json)}, not a network.`);
  const listed = v.safeParse(NodeList, json.nodes);
  // networkx calls its links `edges` too, but gives its nodes an `id`.
  const links = json.links ?? (listed.success && listed.output.length > 0 ? json.edges : undefined);
  if (Array.isArray(json.edges) && !Array.isArray(links)) return readExport(json);
  if (Array.isArray(links)) {
    const nodes = listed.success
      ? new Map(listed.output.map((node) => [node.id, new Map(Object.entries(node))]))
      : undefined;
    return listAttributed(nodes, linksOf(links, json.directed !== false, options), 'link');
  }
  // An envelope holds a whole network, where a node that happens to have its name holds only numbers.
  const inner = Object.keys(json)
    .filter((key) => ENVELOPE.test(key))
    .map((key) => json[key]);
  const holdsMore = (value: unknown): boolean => typeof value === 'object' && value !== null;
  const content =
    inner.length === 1 && holdsMore(inner[0]) ? Object.values(inner[0] as object) : [];
  return content.some(holdsMore) ? readValue(inner[0], options) : readNested(json);
}

function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function readExport(json: JsonObject): Listing {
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
    'link',
  );
}

function linksOf(
  items: readonly unknown[],
  directed: boolean,
  options: ParseOptions,
): AttributedLink[] {
  return items.map((item, i): AttributedLink => {
    const attributes = new Map(isObject(item) ? Object.entries(item) : []);
    const [source, target] = (['source', 'target'] as const).map((end) => {
      const keys = [...attributes.keys()];
      const named = fieldsNamed(keys, NAMES[end]).map((k) => keys[k]);
      const key = (options[end] ?? onlyOne(named, end, `${end} of link ${i + 1}`)) as string;
      const id = v.safeParse(Id, attributes.get(key));
      if (!id.success && attributes.has(key)) {
        throw fileError(
          `The ${end} of link ${i + 1} must be a string, or a whole number below 2^53.`,
        );
      }
      if (!id.success) {
        throw fileError(
          `Link ${i + 1} has no ${end}. If it goes by another name, say so with --${end}.`,
        );
      }
      attributes.delete(key);
      return id.output;
    });
    return { source, target, directed, at: i + 1, attributes };
  });
}

function readNested(json: JsonObject): Listing {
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
      // As in any matrix, 0 is what is left where nothing was measured.
      if (value === null || value === 0) continue;
      const attributes = new Map(isObject(value) ? Object.entries(value) : [['delay', value]]);
      links.push({ source, target, directed: true, at: links.length + 1, attributes });
    }
  }
  const isAmong = (names: readonly string[]): boolean =>
    fieldsNamed([...nodes.keys()], names).length > 0;
  if ([NAMES.source, NAMES.target, NAMES.delay].every(isAmong))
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
  return listAttributed(nodes, links, 'link');
}
