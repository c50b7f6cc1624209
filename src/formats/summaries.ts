// A row or a column of totals or averages would pass for a node, and a well-placed one. Its numbers give it away.
import { show } from '../errors.js';
import { fileError } from './listing.js';
import { mean, percentile, sum } from './statistics.js';

export interface Measured {
  readonly source: string;
  readonly target: string;
  readonly value: number;
  readonly line: number | undefined;
}

/** Summaries stand among the first or the last few labels. */
const EDGE = { first: 2, last: 6 };

const deviation = (values: readonly number[], lostDegrees: number): number => {
  const centre = mean(values);
  return Math.sqrt(
    sum(values.map((value) => (value - centre) ** 2)) / (values.length - lostDegrees),
  );
};

type Statistic = [name: string, (values: readonly number[]) => number];

/** Those after the first two may equal a node's own figures by chance, and so take more evidence. */
const STATISTICS: Statistic[] = [
  ['sum', sum],
  ['mean', mean],
  ['median', (values) => percentile(values, 50)],
  ['least', (values) => percentile(values, 0)],
  ['greatest', (values) => percentile(values, 100)],
  ...[90, 95, 99].map(
    (percent): Statistic => [`${percent}th percentile`, (values) => percentile(values, percent)],
  ),
  ['count', (values) => values.length],
  ['standard deviation', (values) => deviation(values, 0)],
  ['standard deviation', (values) => deviation(values, 1)],
];

/** Refuses a source or a target each of whose values is the same statistic of the others' for that partner. */
export function checkNoSummary(measured: readonly Measured[]): void {
  for (const [side, other] of [
    ['source', 'target'],
    ['target', 'source'],
  ] as const) {
    const byLabel = new Map<string, Measured[]>();
    const byPartner = new Map<string, Measured[]>();
    for (const one of measured) {
      if (!byLabel.get(one[side])?.push(one)) byLabel.set(one[side], [one]);
      if (!byPartner.get(one[other])?.push(one)) byPartner.set(one[other], [one]);
    }
    const labels = [...byLabel.keys()];
    for (const [i, label] of labels.entries()) {
      if (i >= EDGE.first && i < labels.length - EDGE.last) continue;
      const own = byLabel.get(label) as Measured[];
      // Summaries stand side by side, and none counts those nearer the edge.
      const othersOf = (one: Measured): number[] => {
        const all = byPartner.get(one[other]) as Measured[];
        const place = all.indexOf(one);
        return (i < EDGE.first ? all.slice(place + 1) : all.slice(0, place)).map(
          ({ value }) => value,
        );
      };
      const name = statisticOf(own, othersOf, byPartner.has(label));
      if (name === undefined) continue;
      throw fileError(
        `${show(label)} holds the ${name} of the others, so it looks like a summary and not a node. Remove it${side === 'source' && own[0].line ? ', leave out last rows with `footer`' : ''}, or say \`footer: 0\` if it is a node.`,
        own[0].line,
      );
    }
  }
}

function statisticOf(
  own: readonly Measured[],
  othersOf: (one: Measured) => number[],
  isAlsoPartner: boolean,
): string | undefined {
  if (own.length < (isAlsoPartner ? 3 : 2)) return undefined;
  const hasEvidence = own.length > 2 && !isAlsoPartner;
  const found = STATISTICS.slice(0, hasEvidence ? undefined : 2).find(([, statistic]) =>
    // A spreadsheet counts a 0 on the diagonal with the rest.
    [[], [0]].some((diagonal) =>
      own.every((one) => {
        const others = othersOf(one);
        if (others.every((value) => value === others[0])) return false;
        const decimals = String(one.value).split('.')[1]?.length ?? 0;
        const rounding = decimals === 0 && !hasEvidence ? 0 : 0.5 * 10 ** -decimals;
        return (
          Math.abs(statistic([...others, ...diagonal]) - one.value) <= rounding + 1e-9 * one.value
        );
      }),
    ),
  );
  return found?.[0];
}
