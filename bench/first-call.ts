// A process of its own, in which nothing is compiled yet. It reads a matrix and options as JSON, and prints the ms of one build.
import { readFileSync } from 'node:fs';
import { buildTree, Network } from 'arborcast';

const { ids, rows, request } = JSON.parse(readFileSync(0, 'utf8'));
const network = Network.fromMatrix(ids, rows);
const start = performance.now();
buildTree(network, request);
console.log(performance.now() - start);
