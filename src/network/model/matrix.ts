import { ArborcastError, show } from '../../errors.js';
import { Adjacency } from './adjacency.js';
import { isWeight, type LoadOptions, symmetricError, weightError } from './values.js';

export type Rows = readonly ArrayLike<number | null>[];

/** The links of a square matrix of delays, in which null means that a direction was not measured. */
export function matrixLinks(
  ids: readonly string[],
  rows: Rows,
  { symmetric, directed }: LoadOptions,
): Adjacency {
  const size = ids.length;
  for (const [u, id] of ids.entries())
    checkLength(`The row of ${show(id)}`, rows[u], size, 'cells');
  const degree = new Int32Array(size);
  for (let u = 0; u < size; u++) {
    const row = rows[u];
    for (let v = 0; v < size; v++) {
      const delay = row[v];
      if (v === u || (delay === null && rows[v][u] === null)) continue;
      if (delay !== null && !isWeight(delay))
        throw weightError(ids[u], ids[v], { delay, cost: delay });
      degree[u]++;
    }
  }
  const adjacency = new Adjacency(degree);
  for (let u = 0; u < size; u++) {
    const row = rows[u];
    for (let v = u + 1; v < size; v++) {
      if (row[v] === null && rows[v][u] === null) continue;
      let there = row[v] ?? (directed ? Infinity : (rows[v][u] as number));
      let back = rows[v][u] ?? (directed ? Infinity : there);
      if (symmetric && there + back === Infinity) throw symmetricError();
      if (symmetric) there = back = (there + back) / 2;
      adjacency.append(u, v, there, undefined, back, undefined);
    }
  }
  return adjacency;
}

export function checkLength(
  owner: string,
  list: ArrayLike<unknown> | undefined,
  expected: number,
  unit: string,
): void {
  if (list?.length === expected) return;
  throw new ArborcastError(
    'INVALID_NETWORK',
    `${owner} has ${list?.length ?? 'no'} ${unit} for ${expected} ids. A matrix must be square; write null where there is no link.`,
  );
}
