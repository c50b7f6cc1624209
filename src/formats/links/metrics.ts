import { show, showAll } from '../../errors.js';
import { wordsOf } from '../cells/names.js';
import { timeUnit } from '../cells/units.js';
import { fileError, type Listing } from '../listing.js';
import { speaksOfDelay } from './fields.js';

/** How monitoring systems call the column that says what a row measures. */
const METRIC_COLUMN = /^(?:field|metric|metric name|measure|variable)$/;
/** A column with more distinct values than this names no metrics. */
const MAX_METRICS = 100;

function namesMetrics(column: string): boolean {
  return METRIC_COLUMN.test(wordsOf(column).join(' '));
}

/** Refuses a log whose column of values holds several metrics, such as bandwidth and loss beside the delay. */
export class MetricWatch {
  /** By column: its distinct texts so far. */
  readonly #texts = new Map<string, Set<string>>();

  check({ fields, links }: Listing, delayField: number): void {
    const isSurelyDelay = speaksOfDelay(fields[delayField] ?? 'delay');
    const isWatched = fields.map(
      (name, i) => i !== delayField && (!isSurelyDelay || namesMetrics(name)),
    );
    if (!isWatched.includes(true)) return;
    for (const { values } of links) {
      values.forEach((value, i) => {
        if (!isWatched[i] || typeof value !== 'string' || value === '') return;
        const texts = this.#texts.get(fields[i]) ?? new Set();
        if (texts.size === 0) this.#texts.set(fields[i], texts);
        if (texts.size <= MAX_METRICS) texts.add(value);
      });
    }
    for (const [name, texts] of this.#texts) {
      if (texts.size < 2 || texts.size > MAX_METRICS) continue;
      const metrics = [...texts];
      if (metrics.every(timeUnit)) continue;
      const delay = metrics.find(speaksOfDelay);
      const isNamed = !isSurelyDelay && namesMetrics(name);
      if (isNamed || (delay !== undefined && !metrics.every(speaksOfDelay)))
        throw fileError(
          `${show(fields[delayField])} holds several metrics, which the column ${show(name)} calls ${showAll(metrics, 6)}. Pick the rows of the delay with \`where\`, such as ${show(`${name}=${delay ?? metrics[0]}`)}.`,
        );
    }
  }
}
