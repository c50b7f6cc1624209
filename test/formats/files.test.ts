import { readdirSync, readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseNetwork, parseNetworkFile, readNetwork } from '../../src/formats/index.js';
import { parseNodeTable } from '../../src/formats/tables/node-table.js';
import { buildTree, Network } from '../../src/index.js';
import { errorOf, expectError } from '../support/errors.js';
import { runs } from '../support/runs.js';
import { scratchFile } from '../support/scratch.js';

const fixture = (name) => readFileSync(`fixtures/${name}`, 'utf8');
const delays = (text, options) =>
  parseNetwork(text, options)
    .links()
    .map(({ delay }) => delay);

describe('STP', () => {
  it("reads SteinLib's and PACE's form, with the terminals", () => {
    const text = fixture('triangle.stp');
    for (const form of [text, text.slice(text.indexOf('SECTION Graph'))]) {
      expect(parseNetworkFile(form)).toMatchObject({ format: 'stp', terminals: ['2', '1', '3'] });
      expect(delays(form)).toEqual([5, 5, 3, 5, 3, 3]);
    }
  });

  it.each([
    ['Nodes 4', 'Nodes 1000000000000', 'TOO_LARGE', /1000000000000 nodes/],
    ['E 3 4 3', 'E 3 9 3', 'INVALID_FILE', /Line 15: there is no node 9/],
    ['E 3 4 3', 'E 3 4', 'INVALID_WEIGHT', /"3" to "4" \(line 15\) has no delay/],
    ['E 3 4 3\n', '', 'INVALID_FILE', /announces 6 edges but has 5/],
  ])('refuses %j written as %j', (from, to, code, message) => {
    expectError(() => parseNetwork(fixture('triangle.stp').replace(from, to)), code, message);
  });
});

it('names a section of an STP file that it does not use', () => {
  const text = fixture('triangle.stp').replace('EOF', 'SECTION MaximumDegrees\nMD 2\nEND\nEOF');
  expect(parseNetworkFile(text).reading.notes).toEqual([
    'The section "MaximumDegrees" is not used.',
  ]);
});

describe('BRITE', () => {
  it('reads both dialects, and any of their fields', () => {
    const java = fixture('line.brite');
    const cpp = java
      .replaceAll('\t', ' ')
      .replace('1024.0', '1024\0')
      .replace('Edges: ( 2 )', 'Edges: (2):');
    expect([delays(java), delays(cpp)]).toEqual([
      [1.67, 1],
      [1.67, 1],
    ]);
    expect(delays(java, { delay: 'distance' })).toEqual(delays(java, { delay: 'length' }));
  });

  it('refuses a header that claims too much', () => {
    expectError(
      () => parseNetwork('Topology: ( 1000000000000 Nodes, 1 Edges )'),
      'TOO_LARGE',
      /nodes/,
    );
  });
});

describe('GraphML', () => {
  const text = fixture('equator.graphml');

  const graphml = (body, prefix = '') =>
    `<graphml><key id="d" for="edge" attr.name="delay"/><key id="l" for="node" attr.name="label"/>${body}</graphml>`.replace(
      /<(\/?)/g,
      `<$1${prefix}`,
    );
  const edge = (source, target, delay, more = '') =>
    `<edge source="${source}" target="${target}" ${more}><data key="d">${delay}</data></edge>`;
  const NODES = '<node id="p"><data key="l">Porto</data></node><node id="q"/>';

  it.each([
    [
      'a nested graph',
      `<graph edgedefault="directed"><node id="n"><graph edgedefault="undirected"/></node>${NODES}${edge('p', 'q', 4)}${edge('q', 'p', 9)}</graph>`,
      '',
    ],
    [
      'directed="1"',
      `<graph edgedefault="undirected">${NODES}${edge('p', 'q', 4, 'directed="1"')}${edge('q', 'p', 9, 'directed="1"')}</graph>`,
      '',
    ],
    [
      'a prefix',
      `<graph edgedefault="directed">${NODES}${edge('p', 'q', 4)}${edge('q', 'p', 9)}${edge('q', 'p', 11)}</graph>`,
      'g:',
    ],
  ])('keeps directions with %s', (_, body, prefix) => {
    expect(delays(graphml(body, prefix))).toEqual([4, 9]);
  });

  it('names nodes by an attribute, or says that an unknown id is a label', () => {
    const body = `<graph>${NODES}${edge('p', 'q', 4)}</graph>`;
    expect(parseNetwork(graphml(body), { names: 'label' }).nodes()).toEqual(['Porto', 'q']);
    expectError(
      () => parseNetwork(graphml(body)).link('Porto', 'q'),
      'UNKNOWN_NODE',
      /"label" of the node "p".*`names`/,
    );
    expectError(
      () => parseNetwork(graphml(body), { names: 'city' }),
      'INVALID_FILE',
      /one of "label"/,
    );
    const twins = body.replace('<node id="q"/>', '<node id="q"><data key="l">Porto</data></node>');
    expect(parseNetwork(graphml(twins), { names: 'label' }).nodes()).toEqual([
      'Porto (p)',
      'Porto (q)',
    ]);
  });

  it('reads delays, hops and distances', () => {
    expect(delays(text)).toEqual([120, 66]);
    expect(delays(text.replace('"undirected"', '"directed"'), { directed: false })).toEqual([
      140.5, 120, 66,
    ]);
    expect(delays(text, { delay: 'hops' })).toEqual([1, 1]);
    // A quarter of the way round the Earth, at 200 km per ms.
    expect(delays(text, { delay: 'distance' })[0]).toBeCloseTo(10_007.5 / 200, 2);
  });

  it.each([
    ['"rtt" attr.type', '"speed" attr.type', {}, /no delays.*`delay: 'hops'`.*`delay: 'distance'`/],
    ['<data key="lon">45</data>', '', { delay: 'distance' }, /no coordinates: "east"/],
    ['>66<', '><', {}, /"middle" to "east" \(line 12\) has no delay/],
    ['target="east"', 'target="north"', {}, /"north", which is not among the nodes/],
    ['id="east"', 'id="__proto__"', {}, /"__proto__"/],
  ])('refuses %j written as %j', (from, to, options, message) => {
    expect(errorOf(() => parseNetwork(text.replace(from, to), options)).message).toMatch(message);
  });
});

describe('a directed link without a reverse', () => {
  const arcs = [
    [1, 2, 10],
    [2, 3, 10],
    [3, 1, 1],
  ];
  const ends = arcs.map(([source, target, weight]) => ({ source, target, weight }));
  const stp = `SECTION Graph\nNodes 3\nArcs 3\n${arcs.map((arc) => `A ${arc.join(' ')}\n`).join('')}END\nEOF\n`;
  const nodes = [1, 2, 3].map((id) => ({ id }));
  const costOf = (text, options) =>
    buildTree(parseNetwork(text, options), { root: 1, members: [3] }).metrics.cost;

  it('stays one-way when a network is saved as JSON', () => {
    const network = parseNetwork(stp);
    for (const saved of [network.links(), { nodes, links: network.links() }, network.toGraph()])
      expect(parseNetwork(JSON.stringify(saved)).links()).toEqual(network.links());
  });

  it('is one-way in STP', () => {
    expect([
      costOf(stp),
      costOf(stp, { directed: false }),
      costOf(stp, { symmetric: true }),
    ]).toEqual([20, 1, 1]);
  });

  it.each([
    ['a log', `from,to,rtt\n${arcs.join('\n')}`],
    ['a graph that does not say that it is directed', JSON.stringify({ nodes, links: ends })],
  ])('stands for both in %s, unless told otherwise', (_, text) => {
    expect([costOf(text), costOf(text, { directed: true })]).toEqual([1, 20]);
  });

  it.each([
    ['node-link JSON', JSON.stringify({ directed: true, nodes, links: ends })],
    [
      "graphology's JSON",
      JSON.stringify({
        options: { type: 'directed' },
        nodes: nodes.map(({ id }) => ({ key: id })),
        edges: ends.map(({ weight, ...edge }) => ({ ...edge, attributes: { weight } })),
      }),
    ],
    [
      'GraphML',
      `<graphml><key id="w" for="edge" attr.name="weight"/><graph edgedefault="directed">${nodes.map(({ id }) => `<node id="${id}"/>`).join('')}${arcs.map(([u, v, w]) => `<edge source="${u}" target="${v}"><data key="w">${w}</data></edge>`).join('')}</graph></graphml>`,
    ],
  ])('is ambiguous in %s', (_, text) => {
    expect(errorOf(() => parseNetwork(text)).message).toMatch(/from "1" to "2".*`directed: true`/);
    expect([true, false].map((directed) => costOf(text, { directed }))).toEqual([20, 1]);
  });
});

describe('JSON', () => {
  it('reads nested delays, bare or in an envelope, with any id', () => {
    expect(delays(fixture('nested.json'), { symmetric: true })).toEqual([91, 212, 150.25]);
    expect(
      parseNetwork('{"__proto__": {"constructor": 2}}').link('constructor', '__proto__').delay,
    ).toBe(2);
    expect(delays('{"a": {"b": {"rtt": 4}}}')).toEqual([4]);
  });

  it('keeps the nodes and the direction of a node-link object', () => {
    const links = [
      { source: 'a', target: 'b', delay: 10 },
      { source: 'b', target: 'a', delay: 20 },
    ];
    const nodes = ['a', 'b', 'alone'].map((id) => ({ id }));
    const network = parseNetwork(JSON.stringify({ directed: false, nodes, links }));
    expect([network.nodeCount, network.link('a', 'b').delay]).toEqual([3, 10]);
    expect(delays(JSON.stringify({ data: links }))).toEqual([10, 20]);
  });

  it.each([
    [[{ name: 'x' }, { name: 'y' }], 0, 1],
    [[{ name: 'x' }, { name: 'y' }], 'x', 'y'],
    [[{ id: 'x' }, { id: 'y' }], 0, 1],
  ])('finds the nodes %j by the ends %j and %j', (nodes, source, target) => {
    expect(
      parseNetwork(JSON.stringify({ nodes, links: [{ source, target, weight: 3 }] })).link('x', 'y')
        .delay,
    ).toBe(3);
  });

  it('reads a graphology export and an array of links', () => {
    const network = Network.fromLinks([{ source: 'a', target: 'b', delay: 2, cost: 7 }]);
    for (const json of [network.toGraph(), network.links()]) {
      expect(parseNetwork(JSON.stringify(json)).links()).toEqual(network.links());
    }
  });

  it.each([
    ['{"a": {"b": "soon"}}', /"a" to "b" .* "soon"/],
    ['[{"source": 76561198000000001, "target": "r", "delay": 1}]', /below 2\^53/],
    ['{"a": {"b": {"avg": 1}, "c": {"avg": 2}}}', /`delay` with one of "avg"/],
    ['{"name": "x"}', /"name" holds "x"/],
    ['{"edges": [{"source": "a"}]}', /edges\.0\.target/],
    ['[{"source": "a"}]', /ends of a link with `source` and `target`/],
    ['{\n"a": {"b": 1,}}', /Line 2: the JSON is broken/],
  ])('refuses %s', (text, message) => {
    expect(errorOf(() => parseNetwork(text)).message).toMatch(message);
  });
});

describe('damaged files', () => {
  it.each([
    ['triangle.stp', 'END\n\nEOF'],
    ['line.brite', 'E_RT'],
    ['equator.graphml', '</graphml>'],
    ['nested.json', '}'],
  ])('%s is refused wherever it is cut before its last %j', (name, ending) => {
    const text = fixture(name);
    const cuts = Array.from({ length: text.lastIndexOf(ending) }, (_, length) =>
      text.slice(0, length),
    );
    expect(cuts.filter((cut) => !errorOf(() => parseNetwork(cut)))).toEqual([]);
  });

  it('give a network or an ArborcastError', () => {
    const texts = readdirSync('fixtures', { recursive: true })
      .filter((name) => name.includes('.'))
      .map(fixture);
    const junk = fc.oneof(
      fc.string(),
      fc.constantFrom('', '\n', ',', ';', '"', '\t', '-1', '1e999', '{}', '[', '<a>', '\0'),
    );
    const edit = fc.tuple(fc.nat(), fc.nat(40), junk);
    fc.assert(
      fc.property(
        fc.constantFrom(...texts),
        fc.array(edit, { maxLength: 4 }),
        (original, edits) => {
          const text = edits.reduce(
            (t, [at, cut, put]) =>
              t.slice(0, at % (t.length + 1)) + put + t.slice((at % (t.length + 1)) + cut),
            original,
          );
          errorOf(() => expect(parseNetwork(text)).toBeInstanceOf(Network));
          errorOf(() =>
            expect(parseNodeTable(text, ['London', 'Tokyo'], {}).nodes.size).toBeGreaterThan(0),
          );
        },
      ),
      runs(50),
    );
  });
});

describe('readNetwork', () => {
  it('unpacks gzip', async () => {
    const network = await readNetwork(scratchFile('a.csv.gz', gzipSync(fixture('regions.csv'))));
    expect(network.link('São Paulo', 'Tokyo').delay).toBe(270.5);
  });

  it('reads another encoding only when told', async () => {
    const path = scratchFile('a.csv', Buffer.from(fixture('regions.csv'), 'latin1'));
    await expect(readNetwork(path)).rejects.toThrow(/a\.csv: .*`encoding: /);
    expect((await readNetwork(path, { encoding: 'windows-1252' })).hasNode('São Paulo')).toBe(true);
    await expect(readNetwork(path, { encoding: 'klingon' })).rejects.toThrow(
      /no encoding "klingon"/,
    );
  });

  it('refuses a workbook by name', async () => {
    await expect(
      readNetwork(scratchFile('a.xlsx', Buffer.from('504b0304ff00', 'hex'))),
    ).rejects.toThrow(/workbook \(xlsx.*as CSV/);
  });

  it('names a file that it cannot read, and a misspelt option', async () => {
    await expect(readNetwork('absent.csv.gz')).rejects.toMatchObject({ code: 'UNREADABLE_FILE' });
    await expect(readNetwork(scratchFile('a.gz', 'text'))).rejects.toMatchObject({
      code: 'UNREADABLE_FILE',
    });
    await expect(readNetwork('fixtures/pings.csv', { dealy: 'x' })).rejects.toThrow(/"dealy"/);
  });
});
