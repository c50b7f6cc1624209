// A spreadsheet's row or column of totals or averages would pass for a node, and a well-placed one.
import { show } from '../../errors.js';
import { plainName } from '../cells/names.js';
import { fileError } from '../listing.js';
import { sum } from './statistics.js';

export interface Measured {
  readonly source: string;
  readonly target: string;
  readonly delay: number;
  readonly line: number | undefined;
}

/** A summary has the first label, or one of this many last ones. */
const LAST_LABELS = 4;
const SUMMARY = /^(?:(?:grand |sub)?totals?|sum|average|avg|mean|median|overall|all|σ|ø)$/;
/** These words may also be names, so they count only beside a square matrix. */
const STATISTIC = /^(?:min(?:imum)?|max(?:imum)?|p\d\d|std\.? ?(?:dev)?|count)$/;

export function isSummaryLabel(label: string): boolean {
  return SUMMARY.test(plainName(label));
}

/** Refuses a source or a target that is labelled as a summary, or that holds the sums or the means of the others. */
export function checkNoSummary(measured: readonly Measured[]): void {
  const [bySource, byTarget] = (['source', 'target'] as const).map((side) => {
    const byLabel = new Map<string, Measured[]>();
    for (const one of measured)
      if (!byLabel.get(one[side])?.push(one)) byLabel.set(one[side], [one]);
    return byLabel;
  });
  for (const [own, partners, side, otherSide] of [
    [bySource, byTarget, 'source', 'target'],
    [byTarget, bySource, 'target', 'source'],
  ] as const) {
    const labels = [...own.keys()];
    const isSquare = [...partners.keys()].every((label) => own.has(label));
    for (const label of new Set([...labels.slice(0, 1), ...labels.slice(-LAST_LABELS)])) {
      const cells = own.get(label) as Measured[];
      // A first summary counts all other figures. Last ones stand side by side, and each counts only the figures before it.
      const othersOf = (cell: Measured): number[] => {
        const all = partners.get(cell[otherSide]) as Measured[];
        const others =
          label === labels[0] ? all.filter((one) => one !== cell) : all.slice(0, all.indexOf(cell));
        return others.map(({ delay }) => delay);
      };
      const name = plainName(label);
      const isLabelled =
        isSummaryLabel(label) || (STATISTIC.test(name) && isSquare && !partners.has(label));
      const statistic =
        cells.length > Number(partners.has(label)) + 1 && statisticOf(cells, othersOf);
      if (!isLabelled && !statistic) continue;
      const { line } = cells[0];
      throw fileError(
        `${show(label)} ${statistic ? `holds the ${statistic} of the others, so it` : 'by its name'} looks like a summary and not a node. Remove it${side === 'source' && line ? ', leave out last rows with `footer`' : ''}, or say \`footer: 0\` if it is a node.`,
        line,
      );
    }
  }
}

function statisticOf(
  cells: readonly Measured[],
  othersOf: (cell: Measured) => number[],
): string | undefined {
  const holds = (divisorOf: (count: number) => number): boolean =>
    cells.every((cell) => {
      const others = othersOf(cell);
      if (others.every((delay) => delay === others[0])) return false;
      const decimals = String(cell.delay).split('.')[1]?.length ?? 0;
      // Whole numbers in a small table are often within a half of a mean by chance.
      const rounding = decimals === 0 && cells.length < 5 ? 0 : 0.5 * 10 ** -decimals;
      return (
        Math.abs(sum(others) / divisorOf(others.length) - cell.delay) <=
        rounding + 1e-9 * cell.delay
      );
    });
  if (holds(() => 1)) return 'sum';
  // A spreadsheet counts a 0 on the diagonal with the rest.
  return holds((count) => count) || holds((count) => count + 1) ? 'mean' : undefined;
}
