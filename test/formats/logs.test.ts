import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseNetwork, parseNetworkFile, readNetwork } from '../../src/formats/index.js';
import { NetworkFileReader } from '../../src/formats/parse.js';
import { Random } from '../../src/random.js';
import { arborcast } from '../support/cli.js';
import { expectError } from '../support/errors.js';
import { scratchFile } from '../support/scratch.js';

const IDS = ['São Paulo', 'Hall 2, "west"', 'a\n# b', '{[x\\]}', '😀', 'eu'];

function probes(count, seed) {
  const random = new Random(seed);
  return Array.from({ length: count }, () => {
    const [from, to] = random.sample(IDS, 2);
    return { from, to, rtt: random.below(10) ? (1000 + random.below(300_000)) / 1000 : null };
  });
}

const quoted = (cell) => `"${String(cell ?? '').replaceAll('"', '""')}"`;
const FORMS = {
  CSV: (rows) =>
    `Pings\r\nfrom,to,rtt\r\n${rows.map((row) => Object.values(row).map(quoted).join(', ')).join('\r\n# more\r\n')}\r\nThe end`,
  'CSV with decimal commas': (rows) =>
    `from;to;rtt\n${rows.map(({ from, to, rtt }) => `${quoted(from)};${quoted(to)};${rtt?.toFixed(3).replace('.', ',') ?? ''}`).join('\n')}`,
  'JSON lines': (rows) => rows.map((row) => JSON.stringify(row)).join('\n'),
  'an array': (rows) => JSON.stringify(rows, null, 1),
  'an array in an envelope': (rows) =>
    JSON.stringify({ meta: { data: [{}] }, results: rows, next: null }),
};

describe.each(Object.entries(FORMS))('a long log as %s', (_, write) => {
  it('gives the medians of its probes, wherever its pieces end', () => {
    fc.assert(
      fc.property(fc.noShrink(fc.nat()), (seed) => {
        const rows = probes(6000, seed);
        const [text, reader, random] = [write(rows), new NetworkFileReader({}), new Random(seed)];
        for (let start = 0, end = 0; start < text.length; start = end) {
          end = start + 1 + random.below(300);
          reader.write(text.slice(start, end));
        }
        const { network, reading } = reader.end();
        expect([network.nodes().sort(), reading.rows]).toEqual([IDS.toSorted(), rows.length]);
        for (const { source, target, delay } of network.links()) {
          const sorted = rows
            .flatMap(({ from, to, rtt }) => (from === source && to === target && rtt ? rtt : []))
            .sort((a, b) => a - b);
          expect(delay).toBeCloseTo(
            (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2,
            9,
          );
        }
      }),
      { numRuns: 3 },
    );
  });
});

const longTable = (header, row, last) => `${header}\n${`${row}\n`.repeat(20_000)}${last}`;

it('lets a late row decide what the earlier ones left open', () => {
  const link = (...parts) => parseNetwork(longTable(...parts)).link('a', 'b');
  expect(link('from;to;rtt', 'a;b;1.234', 'a;c;0,5').delay).toBe(1234);
  expect(link('from,to,rtt (s)', 'a,b,1.1', 'a,c,40 ms').delay).toBe(1100);
  expect(link('from,to,rtt,price_usd', 'a,b,7,', 'b,a,7,0.25').cost).toBe(0.25);
});

it.each([
  [longTable('from,to,rtt', 'a,b,7', 'a,b,soon'), /\(line 20002\) is "soon"/],
  [longTable('from,to,rtt', 'a,b,7', '"a,b,7'), /Line 20002: a quoted cell/],
  [`from,to,rtt\n"${'a,b,7\n'.repeat(800_000)}`, /Line 2: the row is longer than/],
  [
    longTable('[', '{"from":"a","to":"b","rtt":7},', '{"from":"a"'),
    /Line 20002: the JSON is broken/,
  ],
  [
    longTable('', '{"from":"a","to":"b","rtt":7}', '{"from":"a","to":"b","rtt":7,"rtt":8}'),
    /Line 20002: the key "rtt" appears twice/,
  ],
  ['[{"from":"a","to":"b","rtt":7}{"from":"a","to":"c","rtt":7}]', /a comma is missing/],
  ['{"data":[{"from":"a","to":"b","rtt":7}]', /JSON is broken/],
])('says where a log is damaged, case %#', (text, message) => {
  expectError(() => parseNetwork(text), 'INVALID_FILE', message);
});

it.each([
  ['a million probes', () => `from,to,rtt\n${'eu-west-1,us-east-1,81.5\n'.repeat(1_000_000)}`],
  [
    'rows that each have a key of their own',
    () =>
      JSON.stringify(
        Array.from({ length: 20_000 }, (_, i) => ({ from: 'a', to: 'b', rtt: 7, [`k${i}`]: 1 })),
      ),
  ],
])('reads %s with a heap of 48 MB', (_, text) => {
  const args = ['--max-old-space-size=48', 'dist/cli/main.js', 'tree', scratchFile('log', text())];
  expect(spawnSync(process.execPath, args).status).toBe(0);
});

it('reports its progress through a file', async () => {
  const text = longTable('from,to,rtt', 'eu-west-1,us-east-1,81.5', '');
  const reports = [];
  await readNetwork(scratchFile('log.csv', text), {
    onProgress: (...report) => reports.push(report),
  });
  expect([reports.length > 2, reports.at(-1)]).toEqual([true, [text.length, text.length]]);
});

describe('a log of several metrics', () => {
  const path = () =>
    scratchFile(
      'metrics.csv',
      '#datatype,string,double,string,string,string\n,result,_value,_field,host,peer\n,,900,mbps,a,b\n,,33,latency_ms,a,b\n,,2,loss,a,b\n,,9,latency_ms,a,c',
    );
  const COLUMNS = ['--source', 'host', '--target', 'peer', '--delay', '_value', '--json'];

  it.each([
    [[], /several metrics.*--where, such as "_field=latency_ms"/],
    [
      ['--where', '_field=rtt'],
      /No row fits --where. The column "_field" has "mbps", "latency_ms", "loss"/,
    ],
    [['--where', 'kind=rtt'], /no column "kind"/],
  ])('is refused with %j', (flags, message) => {
    expect(arborcast('tree', path(), ...COLUMNS, ...flags).stderr).toMatch(message);
  });

  it('gives the rows that are picked', () => {
    const picks = ['_field=latency_ms', 'peer=b', 'peer=z'].flatMap((pick) => ['--where', pick]);
    expect(JSON.parse(arborcast('tree', path(), ...COLUMNS, ...picks).stdout).metrics.cost).toBe(
      33,
    );
  });

  it('is picked from in JSON too, but no matrix is', () => {
    const text =
      '[{"from":"a","to":"b","rtt":5,"v":4},{"from":"a","to":"b","rtt":9,"v":6},{"v":0}]';
    expect(parseNetwork(text, { where: { v: 6 } }).link('a', 'b').delay).toBe(9);
    expectError(
      () => parseNetwork(',a,b\na,0,1\nb,1,0', { where: { a: 0 } }),
      'INVALID_FILE',
      /Only a log/,
    );
  });
});

it('takes no way back for a link that is lossy, and judges a one-way link alone', () => {
  const text = `from,to,rtt\na,b,10\n${'a,b,timeout\n'.repeat(4)}${'b,a,10\n'.repeat(9)}a,c,12\nc,a,timeout`;
  const pairs = (options) =>
    parseNetwork(text, options)
      .links()
      .map(({ source, target }) => source + target);
  expect([pairs({}), pairs({ directed: true })]).toEqual([['ac'], ['ac', 'ba']]);
});

describe('RIPE Atlas results', () => {
  const result = (id, avg, more) => ({
    prb_id: id,
    from: `203.0.113.${id}`,
    src_addr: '192.168.0.2',
    dst_addr: '192.0.2.1',
    sent: 3,
    rcvd: 3,
    min: avg - 1,
    avg,
    ...more,
  });
  const RESULTS = [
    result(7, 12),
    result(8, 180),
    result(9, 5, { rcvd: 1 }),
    { prb_id: 10, dst_name: 'example.net', avg: -1, result: [{ error: 'no address' }] },
    { prb_id: 11, dst_addr: '192.0.2.1', result: [{ rtt: 30 }, { x: '*' }, { rtt: 40 }] },
  ];

  it.each([
    JSON.stringify(RESULTS),
    RESULTS.map((one) => JSON.stringify(one)).join('\n'),
    JSON.stringify({ probes: [{ id: 7 }], results: RESULTS }),
  ])('go by probe, without those that failed, in form %#', (text) => {
    for (const options of [{}, { delay: 'avg' }]) {
      const { network, format, reading } = parseNetworkFile(text, options);
      expect([format, reading.unit, network.nodes()]).toEqual([
        'atlas',
        'ms',
        ['7', '192.0.2.1', '8', '11'],
      ]);
      expect(['7', '8', '11'].map((id) => network.link(id, '192.0.2.1').delay)).toEqual([
        12, 180, 35,
      ]);
    }
  });

  it('may be read by their least delay, but not if they are traceroutes', () => {
    expect(parseNetwork(JSON.stringify(RESULTS[0]), { delay: 'min' }).links()[0].delay).toBe(11);
    const text = JSON.stringify([result(7, 1, { type: 'traceroute' })]);
    expectError(() => parseNetwork(text), 'INVALID_FILE', /Only those of ping/);
  });
});

it.each(['time,from,to,rtt\ns,,,ms\n5,us,eu,81\n', 'from,to,rtt_ms,loss\n,,[ms],%\nus,eu,81,0\n'])(
  'a row of units below the header gives the unit: %j',
  (text) => {
    const { network, reading } = parseNetworkFile(text);
    expect([network.nodes(), network.link('us', 'eu').delay, reading.unit]).toEqual([
      ['us', 'eu'],
      81,
      'ms',
    ]);
  },
);

it('mixed units of time are one metric', () => {
  const text = 'src,dst,metric,value,unit\nA,B,rtt,10,ms\nB,C,rtt,0.03,s\nA,B,bandwidth,9,Mbit/s\n';
  const network = parseNetwork(text, { where: { metric: 'rtt' }, delay: 'value' });
  expect(network.links().map(({ delay }) => delay)).toEqual([10, 30]);
});

describe.each([3, 12_000])('a log that begins with %d other rows', (count) => {
  const csv = (header, row, last) => `${header}\n${`${row}\n`.repeat(count)}${last}\n`;
  const json = (record, last) => JSON.stringify([...Array(count).fill(record), last]);
  const [failed, answered] = [
    { from: 'a', to: 'c', error: 'timeout' },
    { from: 'a', to: 'b', rtt: 20 },
  ];

  it('finds its delays after them', () => {
    for (const [text, options] of [
      [csv('from,to,avg_rtt', 'a,c,timeout', 'a,b,20')],
      [json(failed, answered)],
      [json(failed, answered), { delay: 'rtt' }],
    ])
      expect(parseNetwork(text, options).link('a', 'b').delay).toBe(20);
  });

  it('is refused if a later row shows a second column of delays', () => {
    for (const text of [
      csv('from,to,ping_time,weight', 'a,c,timeout,1', 'a,b,20,1'),
      csv('from,to,avg_rtt,max_rtt', 'a,c,,1000', 'a,b,20,90'),
      json({ from: 'a', to: 'c', rtt_ms: 10 }, { from: 'a', to: 'b', latency_ms: 20 }),
    ])
      expect(() => parseNetwork(text)).toThrow(/The delay could be any of/);
  });

  it('takes no last row that names an early node for a footer', () => {
    expect(() => parseNetwork(csv('from,to,rtt\nx,y,5', 'a,b,10\na,b,10', 'x,y'))).toThrow(
      /cut short/,
    );
  });

  it('is refused if its envelope has a second list', () => {
    const text = `{"results":${json(answered, answered)},"data":${json(answered, answered)}}`;
    expect(() => parseNetwork(text)).toThrow(/second list/);
  });
});

it('reads a graph, and not the measurements beside it', () => {
  const links = [{ source: 'a', target: 'b', delay: 3 }];
  const measurements = [{ from: 'a', to: 'b', rtt: 99 }];
  const text = JSON.stringify({ measurements, nodes: [{ id: 'a' }, { id: 'b' }], links });
  expect(parseNetwork(text).link('a', 'b').delay).toBe(3);
});

it.each([
  ['from,Summe,a,b,c\np,60,10,20,30\nq,120,20,40,60\nr,135,30,45,60', /holds the sum/],
  ['src,dst,metric,value_ms\na,b,rtt,81\na,b,jitter,2', /several metrics/],
])('refuses %j', (text, message) => expect(() => parseNetwork(text)).toThrow(message));

it.each([
  ['success', 10],
  ['status', 2505],
])('takes 0 in a column called %s for a failure only if that is a yes or a no', (column, delay) => {
  expect(parseNetwork(`from,to,rtt,${column}\na,b,10,1\na,b,5000,0`).link('a', 'b').delay).toBe(
    delay,
  );
});
