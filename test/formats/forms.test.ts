import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { parseNetwork, readNetwork } from '../../src/formats/index.js';
import { expectError } from '../support/errors.js';

it.each(readdirSync('fixtures/forms'))('reads %s as the same three links', async (name) => {
  const options = name.startsWith('windows') ? { encoding: 'windows-1252' } : {};
  const network = await readNetwork(`fixtures/forms/${name}`, options);
  const delay = (a, b) => network.link(a, b).delay;
  expect([network.nodes(), network.linkCount]).toEqual([['Zürich', 'São Paulo', 'New York'], 3]);
  expect([
    delay('Zürich', 'São Paulo'),
    delay('Zürich', 'New York'),
    delay('São Paulo', 'New York'),
  ]).toEqual([201.5, 88, 115.25]);
});

it.each([
  [',to A,to B\nfrom A,,1\nfrom B,1,', /row "from A" and the column "to A"/],
  [',A,B\nA,0,1\nB,1,0\nMin,1,1', /"Min" .* looks like a summary/],
  [',A,B,C,All\nA,0,1,3,2\nB,1,0,5,3\nC,3,5,0,4\nAll,2,3,4,', /"All" holds the mean/],
  [',A,B\nAverage (ms),1,1\nA,0,1\nB,1,0', /"Average \(ms\)" .* looks like a summary/],
  [',u,v,time\n0,1,2,16\n1,1,3,93\n2,2,3,78', /list of links, a matrix whose rows are numbered/],
  ['eu,us,ap,sa\n20,90,200,180\n85,15,150,120\n210,140,30,300', /rows are numbered/],
  ['from,to,avg_rtt,weight\nA,B,16,1', /any of "weight", "avg_rtt"/],
  ['from,to,rtt\nA,B,1.2 s\nB,C,780', /Line 3: "780" has no unit/],
  ['from;to;rtt\nA;B;1.234\nB;C;780', /Line 2: the point in "1.234"/],
  ['[{"source":"ripe","from":"A","to":"B","rtt":1}]', /any of "source", "from"/],
  ['{"source":{"0":1},"target":{"0":2},"rtt":{"0":16}}', /orient="records"/],
  ['{"meta":{"version":2},"A":{"B":1}}', /"meta" does not look like a node/],
])('does not guess at %j', (text, message) => {
  expectError(() => parseNetwork(text), 'INVALID_FILE', message);
});

it.each([
  ['player,eu,us\nann,1,2\nMax,3,4', {}, 4],
  ['player,eu,us,ap\n7,1,2,3\n8,4,5,6', {}, 6],
  ['player,eu,us\nann,,2\nbo,3,', { labels: true }, 2],
])('still reads players and relays in %j', (text, options, links) => {
  expect(parseNetwork(text, options).linkCount).toBe(links);
});

it('refuses a key that JSON would let overwrite another', () => {
  expectError(
    () => parseNetwork('{"a": {"b": 1},\n"a": {"c": 2}}'),
    'INVALID_FILE',
    /Line 2: the key "a" appears twice/,
  );
  expect(parseNetwork('{"a": {"\\"a\\":": 1, "}": 2}, "}": {"a": 2}}').linkCount).toBe(2);
});
