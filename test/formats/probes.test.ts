import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { dataPath } from '../../bench/data.js';
import { parseNetwork, parseNetworkFile, readNetworkFile } from '../../src/formats/index.js';
import { describeData } from '../support/data.js';
import { expectError } from '../support/errors.js';
import { scratchFile } from '../support/scratch.js';

const PROBES = [30, 2, 34, 31, 90, 32];
const records = (delays) => delays.map((rtt, i) => ({ at: `9:0${i}`, from: 'a', to: 'b', rtt }));
const FORMS = {
  'a table': (delays) =>
    ['at,from,to,rtt', ...records(delays).map((record) => Object.values(record))].join('\n'),
  'an array': (delays) => JSON.stringify(records(delays)),
  'JSON lines': (delays) =>
    records(delays)
      .map((record) => JSON.stringify(record))
      .join('\n'),
  'nested JSON': (delays) => JSON.stringify({ a: { b: delays } }),
};

describe.each(Object.entries(FORMS))('a log as %s', (_, write) => {
  it('takes the median of repeats, or what is asked for', () => {
    const delay = (aggregate) => parseNetwork(write(PROBES), { aggregate }).link('a', 'b').delay;
    expect([undefined, 'mean', 'min', 'max', 'p90'].map(delay)).toEqual([31.5, 36.5, 2, 90, 62]);
  });

  it('skips and counts failed probes, and keeps zeros if asked to', () => {
    const text = write([30, 0, -1, null, 'NaN', 'timeout', '', 40, 30, 40, 30, 40]);
    const { network, reading } = parseNetworkFile(text);
    expect([network.link('a', 'b').delay, reading]).toMatchObject([
      35,
      { rows: 12, skipped: 6, merged: 5, aggregate: 'median' },
    ]);
    expect(parseNetwork(text, { keepZeros: true }).link('a', 'b').delay).toBe(30);
  });

  it('leaves out and names a link that loses most of its probes', () => {
    const text = write([null, 10, -1]);
    const { network, reading } = parseNetworkFile(text);
    expect([network.linkCount, reading.notes]).toEqual([
      0,
      [expect.stringMatching(/more than 50%.*"a – b"/)],
    ]);
    expect(parseNetwork(text, { maxLoss: 0.7 }).link('b', 'a').delay).toBe(10);
  });
});

it('reads the NaN that Python writes into JSON', () => {
  const text = '[{"from": "NaN", "to": "b", "rtt": NaN}, {"from": "NaN", "to": "b", "rtt": 7}]';
  expect(parseNetwork(text).link('NaN', 'b').delay).toBe(7);
});

it('lets a direction whose probes failed take the delay of the way back, but keep its price', () => {
  const network = parseNetwork('from,to,rtt,price_usd\na,b,timeout,$0.09\nb,a,40,$0.02\na,c,-1,1');
  expect([network.link('a', 'b'), network.link('b', 'a'), network.neighbours('c')]).toEqual([
    { delay: 40, cost: 0.09 },
    { delay: 40, cost: 0.02 },
    [],
  ]);
  expect(parseNetwork(',a,b\na,0,40\nb,NaN,0').link('b', 'a').delay).toBe(40);
});

it('says what it read', () => {
  const text =
    'src_cloud,src_region,src_port,dst_cloud,dst_region,dst_port,RTT (ms),cost\nx,1a,80,y,2b,80,10,1\ny,2b,81,x,1a,80,12,3\nx,1a,82,y,3c,80,7,1';
  const { network, reading } = parseNetworkFile(text);
  expect(network.nodes()).toEqual(['x:1a', 'y:2b', 'y:3c']);
  expect(reading).toEqual({
    columns: {
      source: ['src_cloud', 'src_region'],
      target: ['dst_cloud', 'dst_region'],
      delay: 'RTT (ms)',
      cost: 'cost',
      unused: ['src_port', 'dst_port'],
    },
    unit: 'ms',
    converted: [],
    rows: 3,
    skipped: 0,
    merged: 0,
    aggregate: 'median',
    directions: {
      delays: 1,
      oneWay: 0,
      costs: 1,
      medianDifference: expect.closeTo(0.2),
      widest: { source: 'y:2b', target: 'x:1a', delay: 12, back: 10 },
    },
    notes: [],
  });
  expect(parseNetwork(text, { source: ['src_region'], target: 'dst_region' }).nodes()).toEqual([
    '1a',
    '2b',
    '3c',
  ]);
  expect(
    parseNetwork(text, {
      source: 'src_region,src_cloud',
      target: 'dst_region,dst_cloud',
    }).nodes()[0],
  ).toBe('1a:x');
});

it.each([
  ['from,to,rtt\na,b,1.1 s\na,c,40 ms\na,d,500µs', {}, 'ms', [1100, 40, 0.5]],
  ['from,to,latency,unit\na,b,1.1,s\na,c,40,ms', {}, 'ms', [1100, 40]],
  ['from,to,rtt_ms\na,b,1.1 s\na,c,40', {}, 'ms', [1100, 40]],
  ['from,to,rtt\na,b,1.1 s\na,c,40', { unit: 'ms' }, 'ms', [1100, 40]],
  [',a,b,c\na,0,1.1 s,40 ms', {}, 'ms', [1100, 40]],
  ['from,to,rtt (s)\na,b,1.1\na,c,0.04', {}, 's', [1.1, 0.04]],
  ['from,to,rtt\na,b,1.1', {}, undefined, [1.1]],
])('finds the unit of %j', (text, options, unit, delays) => {
  const { network, reading } = parseNetworkFile(text, options);
  expect([reading.unit, network.links().map(({ delay }) => delay)]).toEqual([unit, delays]);
});

it('takes ids that look the same for one node', () => {
  const { network, reading } = parseNetworkFile(
    'from,to,rtt\nSa\u0303o\u00a0Paulo,b,1\nS\u00e3o Paulo,c,2',
  );
  expect([network.nodes(), reading.notes.length]).toEqual([['S\u00e3o Paulo', 'b', 'c'], 1]);
});

it('refuses an aggregate that it does not know', () => {
  expectError(
    () => parseNetwork('a b 1', { aggregate: 'p101' }),
    'INVALID_OPTION',
    /percentile such as p95/,
  );
});

describe('a file of costs', () => {
  const read = (prices) =>
    readNetworkFile(scratchFile('p.csv', 'from,to,rtt\nA,B,10\nB,A,12\nA,C,20\nB,C,30'), {
      costs: scratchFile('c.csv', prices),
    });

  it.each([
    'from,to,rtt,price\na,b,99,0\nb,a,99,0.5\nc,a,99,2\na,z,99,1',
    '$/GB,A,B,C\nA,,$0,\nB,$0.50,,\nC,$2,,',
  ])('prices each direction from %j', async (prices) => {
    const { network, reading } = await read(prices);
    expect(['AB', 'BA', 'AC', 'BC'].map((pair) => network.link(...pair))).toEqual([
      { delay: 10, cost: 0 },
      { delay: 12, cost: 0.5 },
      { delay: 20, cost: 2 },
      undefined,
    ]);
    expect(reading.notes.at(-1)).toBe('Left out for lack of one: "B – C".');
  });

  it('takes one price for each sender', async () => {
    const { network } = await read('region,egress price\na,0.09\nb,0.02\nc,0.15');
    expect(['AB', 'AC', 'BA', 'CB'].map((pair) => network.link(...pair).cost)).toEqual([
      0.09, 0.09, 0.02, 0.15,
    ]);
  });

  it.each([
    ['from,to,cost\nX,Y,1', /No link has a price/],
    ['from,to,cost\nA,B,-1', /c\.csv: .*the cost -1/],
    ['from,to,cost\nA,B,1\nA,B,2', /two prices/],
    ['from,to,a,b\nA,B,1,2', /no costs or prices/],
  ])('refuses %j', (prices, message) => expect(read(prices)).rejects.toThrow(message));
});

describeData('a public log', () => {
  it('gives each direction the median of its probes', async () => {
    const path = dataPath('fleet', 'probes.csv');
    const [header, ...rows] = readFileSync(path, 'utf8')
      .trim()
      .split(/\r?\n/)
      .map((line) => line.split(','));
    const probes = new Map();
    for (const cells of rows) {
      const cell = (name) => cells[header.indexOf(name)];
      const pair = ['from', 'to'].map((end) => `${cell(`${end}_cloud`)}:${cell(`${end}_region`)}`);
      if (pair[0] !== pair[1] && cell('avgrtt') > 0)
        probes.set(pair.join(), [...(probes.get(pair.join()) ?? []), Number(cell('avgrtt'))]);
    }
    const { network } = await readNetworkFile(path);
    expect(probes.size).toBeGreaterThan(1000);
    for (const [pair, delays] of probes) {
      delays.sort((a, b) => a - b);
      expect(network.link(...pair.split(',')).delay).toBeCloseTo(
        (delays[(delays.length - 1) >> 1] + delays[delays.length >> 1]) / 2,
        9,
      );
    }
  });
});
