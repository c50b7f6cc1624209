/**
 * Costs that rank all trees of up to `size` arcs as these do, and are no higher. A price that is meant to forbid a link, such
 * as a billion, would hide the other costs within the solver's tolerance. If all dear arcs cost nearly a multiple of one
 * such price, it is lowered until it only just outweighs everything else.
 */
export function narrowed(costs: readonly number[], size: number): readonly number[] {
  const ascending = costs.filter((cost) => cost > 0).sort((a, b) => a - b);
  const stepTo = (i: number): number => ascending[i] / ascending[i - 1];
  let widest = 1;
  for (let i = 2; i < ascending.length; i++) if (stepTo(i) > stepTo(widest)) widest = i;
  const price = ascending[widest] ?? Infinity;
  const rests = costs.map((cost) => cost - Math.round(cost / price) * price);
  const enough = 4 * size * rests.reduce((most, rest) => Math.max(most, Math.abs(rest)), 0);
  return enough > 0 && enough < price
    ? costs.map((cost, i) => Math.round(cost / price) * enough + rests[i])
    : costs;
}
