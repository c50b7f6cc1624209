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
  ['name,lat,lon\nLima,1,2\nLima,3,4', /Line 3: "Lima" has other coordinates/],
  ['name,lat,lon\nLima,-12,05,-77,04', /Line 2: the row has 5 cells/],
])('refuses the coordinates in %j', (text, message) => {
  expectError(() => parseCoordinates(text, {}, () => true), 'INVALID_FILE', message);
});
