// What one cell of a table may be.
import { looksNumeric } from './numbers.js';

/** Whether a cell says that there is no measurement. */
export function isUnmeasured(cell: string): boolean {
  return /^(?:|[-–—]|#?n\/?a|null)$/i.test(cell);
}

/** Whether a cell is what a tool writes for a probe that got no answer. */
export function isFailure(cell: string): boolean {
  return (
    isUnmeasured(cell) ||
    /^(?:nan|none|[+-]?inf(?:inity)?|∞|\*+|(?:request )?time[d -]*out\.?|lost|loss|fail(?:ed|ure)?|err(?:or)?|(?:\w+ )*unreachable\.?|no (?:reply|response|answer)|#(?:div\/0|num|value)!)$/i.test(
      cell,
    )
  );
}

/** Whether a cell is text that cannot stand for a measurement, good or bad. */
export function isWord(cell: string): boolean {
  return !looksNumeric(cell) && !isFailure(cell);
}

/** Whether a cell holds what the diagonal of a matrix does. */
export function isNoDelay(cell: string | undefined): boolean {
  return (
    cell !== undefined &&
    (isUnmeasured(cell) ||
      /^(?:\p{Sc}?0(?:[.,]0*)?(?:e[+-]?\d+)?\s?[\p{L}\p{Sc}]*|[x*]|nan)$/iu.test(cell))
  );
}

export function isWholeNumber(cell: string): boolean {
  return /^\d+$/.test(cell);
}

export function isDateOrTime(cell: string): boolean {
  return /^(?:\d{4}[-/]\d\d?[-/]\d|\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?$|\d\d?[/.]\d\d?[/.]\d{4}\b|\d\d?\/\d\d?\/\d\d\b)/i.test(
    cell,
  );
}
