import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { parseCoordinates } from '../../src/formats/coordinates.js';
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
  [',A,A2,C\nA,0,1,2\nA 2,1,0,3\nC,2,3,0', /Line 3: the row "A 2" and the column "A2"/],
  [',to A,to B\nfrom A,,1\nfrom B,1,', /row "from A" and the column "to A"/],
  [',A,B\nA,0,1\nB,1,0\nMin,1,1', /"Min" looks like a summary/],
  [',A,B,All\nA,0,1,1\nB,1,0,1\nAll,1,1,1', /"All" looks like a summary/],
  [',A,B\nAverage (ms),1,1\nA,0,1\nB,1,0', /"Average \(ms\)" looks like a summary/],
  [',u,v,time\n0,1,2,16\n1,1,3,93\n2,2,3,78', /list of links, or a matrix whose rows are numbered/],
  ['eu,us,ap,sa\n20,90,200,180\n85,15,150,120\n210,140,30,300', /rows are numbered/],
  ['from,to,avg_rtt,weight\nA,B,16,1', /any of "weight", "avg_rtt"/],
  ['from,to,rtt\nA,B,1.2 s\nB,C,780', /Line 3: "780" has no unit/],
  ['from;to;rtt\nA;B;1.234\nB;C;780', /Line 2: the point in "1.234"/],
  ['from,to,rtt\nZ\u00fcrich,B,1\nZu\u0308rich,C,2', /written in two ways/],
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

it.each([
  'name,latitude,longitude\nLima,-12.05,-77.04\nAtlantis,,',
  'Offices\n\nLong;City;Lat;People\r\n-77,04;Lima;−12,05;9\r\n',
  'id,name,lat,lng\n7,Lima,-12.05,-77.04',
])('reads the coordinates in %j', (text) => {
  expect(parseCoordinates(text, {}, (name) => name === 'Lima')).toEqual(
    new Map([['Lima', { latitude: -12.05, longitude: -77.04 }]]),
  );
});

it.each([
  ['Lima,-12.05,-77.04\nOslo,59.9,10.7', /Line 1: expected a header/],
  ['name,lat,lon\nTokyo,139.69,35.68', /Line 2: .* not a latitude and a longitude/],
  ['name,lat,lon\nLima,12.05 S,77.04 W', /signed degrees/],
  ['name,lat,longitude (W)\nLima,-12.05,77.04', /counts the other way/],
  ['name,lat,lon\nLima,1,2\nLima,3,4', /Line 3: "Lima" has other coordinates/],
  ['name,lat,lon\nLima,-12,05,-77,04', /Line 2: the row has 5 cells/],
])('refuses the coordinates in %j', (text, message) => {
  expectError(() => parseCoordinates(text, {}, () => true), 'INVALID_FILE', message);
});
