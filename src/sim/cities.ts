import { type Coordinates, greatCircleKm } from '../network/model/geography.js';
import { Network } from '../network/model/network.js';
import { checkSize } from '../network/model/values.js';

/** A line fitted to WonderNetwork's round-trip times among 242 cities. */
const BASE_MS = 11.8;
const MS_PER_KM = 0.0195;

// biome-ignore format: a table
const CITIES: readonly (readonly [name: string, latitude: number, longitude: number])[] = [
  ['Frankfurt', 50.11, 8.68], ['Amsterdam', 52.37, 4.9], ['Athens', 37.98, 23.73],
  ['Bucharest', 44.43, 26.1], ['Dublin', 53.35, -6.26], ['Helsinki', 60.17, 24.94],
  ['Istanbul', 41.01, 28.98], ['Kyiv', 50.45, 30.52], ['Lisbon', 38.72, -9.14],
  ['London', 51.51, -0.13], ['Madrid', 40.42, -3.7], ['Milan', 45.46, 9.19],
  ['Paris', 48.86, 2.35], ['Reykjavik', 64.15, -21.94], ['Stockholm', 59.33, 18.07],
  ['Warsaw', 52.23, 21.01], ['Atlanta', 33.75, -84.39], ['Chicago', 41.88, -87.63],
  ['Dallas', 32.78, -96.8], ['Denver', 39.74, -104.99], ['Honolulu', 21.31, -157.86],
  ['Los Angeles', 34.05, -118.24], ['Mexico City', 19.43, -99.13], ['Miami', 25.76, -80.19],
  ['Montreal', 45.5, -73.57], ['New York', 40.71, -74.01], ['San Francisco', 37.77, -122.42],
  ['Seattle', 47.61, -122.33], ['Toronto', 43.65, -79.38], ['Washington', 38.91, -77.04],
  ['Bogota', 4.71, -74.07], ['Buenos Aires', -34.6, -58.38], ['Fortaleza', -3.73, -38.53],
  ['Lima', -12.05, -77.04], ['Santiago', -33.45, -70.67], ['Sao Paulo', -23.55, -46.63],
  ['Cairo', 30.04, 31.24], ['Cape Town', -33.92, 18.42], ['Casablanca', 33.57, -7.59],
  ['Johannesburg', -26.2, 28.05], ['Lagos', 6.52, 3.38], ['Nairobi', -1.29, 36.82],
  ['Bangkok', 13.76, 100.5], ['Bengaluru', 12.97, 77.59], ['Delhi', 28.61, 77.21],
  ['Dubai', 25.2, 55.27], ['Hong Kong', 22.32, 114.17], ['Jakarta', -6.21, 106.85],
  ['Manila', 14.6, 120.98], ['Mumbai', 19.08, 72.88], ['Seoul', 37.57, 126.98],
  ['Shanghai', 31.23, 121.47], ['Singapore', 1.35, 103.82], ['Taipei', 25.03, 121.57],
  ['Tel Aviv', 32.09, 34.78], ['Tokyo', 35.68, 139.69], ['Auckland', -36.85, 174.76],
  ['Melbourne', -37.81, 144.96], ['Perth', -31.95, 115.86], ['Sydney', -33.87, 151.21],
];

export const CITY_COORDINATES: ReadonlyMap<string, Coordinates> = new Map(
  CITIES.map(([name, latitude, longitude]) => [name, { latitude, longitude }]),
);

/** Sixty real cities, with round-trip times in ms that are modelled from distance, not measured. */
export function modelledCities(): Network {
  return modelledNetwork(CITY_COORDINATES);
}

/** A link between every two places, with a round-trip time in ms that is modelled from their distance. */
export function modelledNetwork(coordinates: ReadonlyMap<string, Coordinates>): Network {
  const places = [...coordinates.values()];
  checkSize(places.length, (places.length * (places.length - 1)) / 2);
  const rows = places.map((a) =>
    Float64Array.from(places, (b) => BASE_MS + MS_PER_KM * greatCircleKm(a, b)),
  );
  return Network.fromMatrix([...coordinates.keys()], rows);
}
