import { expect, it } from 'vitest';
import { parseNodeTable } from '../../src/formats/tables/node-table.js';
import { expectError } from '../support/errors.js';

const parse = (text) => parseNodeTable(text, ['Lima', 'aws:eu', 'Oslo'], {});

it.each([
  'name,latitude,longitude\nLima,-12.05,-77.04\nAtlantis,,',
  'Offices\n\nLong;City;Lat;People\r\n-77,04;Lima;−12,05;9\r\n',
  'id,name,lat,lng\n7,LIMA,-12.05,-77.04\nAs of March,,,',
])('reads the coordinates in %j', (text) => {
  expect(parse(text).nodes).toEqual(
    new Map([['Lima', { coordinates: { latitude: -12.05, longitude: -77.04 } }]]),
  );
});

it('reads roles, limits, charges and weights, with a name that spans two columns, and says what it leaves', () => {
  const header = 'cloud,region,Role,Max Degree,max_delay_ms,rent ($),hopDelay,weight,owner';
  expect(parse(`${header}\nAWS,eu,Relay,4,80 ms,$0.50,2,1200,ops\ngcp,us,relay,,,,,,ops`)).toEqual({
    nodes: new Map([
      [
        'aws:eu',
        { role: 'relay', maxDegree: 4, maxDelay: 80, rent: 0.5, hopDelay: 2, weight: 1200 },
      ],
    ]),
    columns: header.split(',').slice(0, -1),
    unknown: new Map([['gcp:us', expect.any(Object)]]),
    notes: ['Columns that are not used: "owner".', 'Not in the network: "gcp:us".'],
  });
});

it.each([
  ['Lima,-12.05,-77.04\nOslo,59.9,10.7', /Line 1: expected a header/],
  ['name,lat,lon\nLima,139.69,35.68', /Line 2: .* not a latitude and a longitude/],
  ['name,lat,lon\nLima,12.05 S,77.04 W', /signed degrees/],
  ['name,lat,longitude (W)\nLima,-12.05,77.04', /counts the other way/],
  ['name,lat,lon\nLima,1,2\nLima,3,4', /Line 3: "Lima" has another row/],
  ['name,lat,lon\nLima,-12,05,-77,04', /Line 2: the row has 5 cells/],
  ['name,role\nLima,boss', /must be one of root, member, leaf, relay, existing, not "boss"/],
  ['name,role\nLima,root\nOslo,root', /one root/],
  ['name,role\nLima,root\nOsloo,member', /Line 3: the member "Osloo" is not in the network/],
  ['name,max degree\nLima,2.5', /whole number/],
  ['name,hop delay\nLima,1 s', /unit of the network's delays/],
])('refuses %j', (text, message) => {
  expectError(() => parse(text), 'INVALID_FILE', message);
});
