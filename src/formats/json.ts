import * as v from 'valibot';
import { printable, show } from '../errors.js';
import { type AttributedLink, listAttributed } from './attributed.js';
import { fileError, type Listing, type ParseOptions } from './listing.js';
import { fieldsNamed, NAMES } from './names.js';

type JsonObject = Record<string, unknown>;

const Id = v.pipe(v.union([v.string(), v.number()]), v.transform(String));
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
    const line = /position|end of JSON/.test(message)
      ? text.slice(0, position).split('\n').length
      : undefined;
    throw fileError(`the JSON is broken or cut short (${printable(message)}).`, line);
  }
  if (Array.isArray(json)) return readLinks(json, options);
  if (!isObject(json)) throw fileError(`The JSON holds ${show(json)}, not a network.`);
  if (Array.isArray(json.edges)) return readExport(json);
  return Array.isArray(json.links) ? readLinks(json.links, options) : readNested(json, options);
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

function readLinks(items: readonly unknown[], options: ParseOptions): Listing {
  const links = items.map((item, i): AttributedLink => {
    const attributes = new Map(isObject(item) ? Object.entries(item) : []);
    const [source, target] = (['source', 'target'] as const).map((end) => {
      const keys = [...attributes.keys()];
      const key = options[end] ?? keys[fieldsNamed(keys, NAMES[end])[0]];
      const id = v.safeParse(Id, attributes.get(key));
      if (!id.success) {
        throw fileError(
          `Link ${i + 1} has no ${end}. If it goes by another name, say so with --${end}.`,
        );
      }
      attributes.delete(key);
      return id.output;
    });
    return { source, target, directed: true, at: i + 1, attributes };
  });
  return listAttributed(undefined, links, 'link');
}

function readNested(json: JsonObject, options: ParseOptions): Listing {
  const nodes = new Map<string, Map<string, unknown>>();
  const links: AttributedLink[] = [];
  for (const [source, row] of Object.entries(unwrap(json, options))) {
    if (!isObject(row)) {
      throw fileError(
        `${show(source)} holds ${show(row)}. Expected a graphology export, an array of links, or { "from": { "to": delay } }.`,
      );
    }
    nodes.set(source, new Map());
    for (const [target, value] of Object.entries(row)) {
      nodes.set(target, new Map());
      if (value === null) continue;
      const attributes = new Map(isObject(value) ? Object.entries(value) : [['delay', value]]);
      links.push({ source, target, directed: true, at: links.length + 1, attributes });
    }
  }
  return listAttributed(nodes, links, 'link');
}

/** Takes the table out of an envelope such as `{ "data": …, "date": … }`. */
function unwrap(json: JsonObject, options: ParseOptions): JsonObject {
  const isRow = (value: unknown): boolean =>
    isObject(value) &&
    fieldsNamed(Object.keys(value), NAMES.delay).length === 0 &&
    !Object.hasOwn(value, options.delay ?? 'delay');
  const tables = Object.values(json).filter(
    (value) => isObject(value) && Object.values(value).some(isRow),
  );
  return tables.length === 1 ? (tables[0] as JsonObject) : json;
}
