/** What went wrong. Codes are stable across releases; messages are for people and may change. */
export type ErrorCode =
  | 'INVALID_OPTION'
  | 'INVALID_ID'
  | 'INVALID_WEIGHT'
  | 'INVALID_POSITION'
  | 'INVALID_NETWORK'
  | 'INVALID_TREE'
  | 'INVALID_FILE'
  | 'INVALID_FRAME'
  | 'INVALID_STATE'
  | 'MISSED_FRAME'
  | 'LOST_INPUT'
  | 'UNREADABLE_FILE'
  | 'UNKNOWN_NODE'
  | 'UNREACHABLE'
  | 'DEGREE_INFEASIBLE'
  | 'TOO_LARGE';

/** The only error that arborcast throws on purpose. */
export class ArborcastError extends Error {
  override readonly name = 'ArborcastError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** Text with its control characters spelt out, so that it can neither drive a terminal nor break an XML file. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Bidi_Control}\p{Surrogate}\uFFFE\uFFFF]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** A value as a message quotes it. */
export function show(value: unknown): string {
  if (typeof value === 'string') {
    return `"${printable(value.length > 80 ? `${value.slice(0, 80)}…` : value)}"`;
  }
  if (typeof value === 'function') return 'a function';
  if (Array.isArray(value)) return 'an array';
  return typeof value === 'object' && value !== null ? 'an object' : String(value);
}

/** The first values of a list as a message quotes them, and a count of the rest. */
export function showAll(values: readonly unknown[], most = 12): string {
  const shown = values.slice(0, most).map(show).join(', ');
  return values.length > most ? `${shown} and ${values.length - most} more` : shown;
}
