export type { Format, ParseOptions } from './listing.js';
export { type NetworkFile, parseNetwork, parseNetworkFile } from './parse.js';
export { type ReadOptions, readNetwork, readNetworkFile } from './read.js';
