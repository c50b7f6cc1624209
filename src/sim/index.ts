export { modelledCities } from './cities.js';
export { type WaxmanOptions, waxmanNetwork } from './waxman.js';
