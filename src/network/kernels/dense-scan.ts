import { MAX_DENSE_NODES } from '../graph/graph.js';
import { TIE } from './tolerance.js';

// The innermost loops of a search on a dense graph. They only list what is worth relaxing, in `found`
// and ended by −1: a call inside them doubles their time, however rarely it runs. Their scratch arrays
// are constants, which spares each access the loads of an address and a length. An exported binding
// is not constant to the compiler, hence `scratch`.

const found = new Int32Array(MAX_DENSE_NODES + 1);
const unsettled = new Int32Array(MAX_DENSE_NODES + 3);
/** For each entry of `unsettled`, the longest distance that would still tie with its own. */
const tentative = new Float64Array(MAX_DENSE_NODES + 3);

export const scratch = { found, unsettled, tentative } as const;

/** Lists the nodes whose distance an arc of a dense row improves on or ties with. */
export function scanAll(
  weights: Float64Array,
  row: number,
  base: number,
  distance: Float64Array,
): void {
  const tie = TIE;
  let listed = 0;
  for (let v = 0, size = distance.length; v < size; v++) {
    if (base + weights[row + v] < distance[v] * tie) found[listed++] = v;
  }
  found[listed] = -1;
}

/**
 * Likewise lists places among the first `count` unsettled, and returns that of the nearest, or −1.
 * It takes four at a time; the NaNs that pad the list fail every test.
 */
export function scanRow(weights: Float64Array, row: number, base: number, count: number): number {
  tentative[count] = tentative[count + 1] = tentative[count + 2] = Number.NaN;
  let least = Infinity;
  let nearest = -1;
  let listed = 0;
  for (let i = 0; i < count; i += 4) {
    const a = tentative[i];
    const b = tentative[i + 1];
    const c = tentative[i + 2];
    const d = tentative[i + 3];
    const toA = base + weights[row + unsettled[i]];
    const toB = base + weights[row + unsettled[i + 1]];
    const toC = base + weights[row + unsettled[i + 2]];
    const toD = base + weights[row + unsettled[i + 3]];
    if (toA < a) found[listed++] = i;
    if (toB < b) found[listed++] = i + 1;
    if (toC < c) found[listed++] = i + 2;
    if (toD < d) found[listed++] = i + 3;
    if (a < least) {
      least = a;
      nearest = i;
    }
    if (b < least) {
      least = b;
      nearest = i + 1;
    }
    if (c < least) {
      least = c;
      nearest = i + 2;
    }
    if (d < least) {
      least = d;
      nearest = i + 3;
    }
  }
  found[listed] = -1;
  return nearest;
}
