export type { Aggregate, Format, ParseOptions, TimeUnit } from './options.js';
export { type NetworkFile, parseNetwork, parseNetworkFile } from './parse.js';
export { type ReadOptions, readNetwork, readNetworkFile, readNodes } from './read.js';
export type { Directions, Reading } from './reading.js';
export type { NodeFacts, NodeTable, Role } from './tables/node-table.js';
