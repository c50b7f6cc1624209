import { ArborcastError, show } from './errors.js';

/** What an option must be: `expected` completes "must be …" for a value that `accepts` refuses. */
export interface Rule {
  readonly expected: string;
  readonly accepts: (value: unknown) => boolean;
  readonly required?: true;
}

/** One rule for each option of `Options`. */
export type Rules<Options> = { readonly [Name in keyof Options]-?: Rule };

export function rule(expected: string, accepts: (value: unknown) => boolean): Rule {
  return { expected, accepts };
}

export function required(optional: Rule): Rule {
  return { ...optional, required: true };
}

export function numeric(expected: string, accepts: (value: number) => boolean): Rule {
  return rule(expected, (value) => typeof value === 'number' && accepts(value));
}

export function oneOf(choices: readonly string[]): Rule {
  return rule(`one of ${choices.join(', ')}`, (value) => choices.includes(value as string));
}

export function listOf(choices: readonly string[]): Rule {
  return rule(
    `a list of some of ${choices.join(', ')}`,
    (value) =>
      Array.isArray(value) && value.length > 0 && value.every((item) => choices.includes(item)),
  );
}

export function wholeBetween(least: number, most: number): Rule {
  return numeric(
    `a whole number from ${least} to ${most}`,
    (n) => Number.isInteger(n) && n >= least && n <= most,
  );
}

/** Also accepts a function, whose results are checked where it is called. */
export function orFunction(plain: Rule): Rule {
  return rule(
    `${plain.expected}, or a function`,
    (value) => typeof value === 'function' || plain.accepts(value),
  );
}

export function orNull(plain: Rule): Rule {
  return rule(`${plain.expected}, or null`, (value) => value === null || plain.accepts(value));
}

export const FUNCTION = rule('a function', (value) => typeof value === 'function');
export const CHANCE = numeric('a number from 0 to 1', (n) => n >= 0 && n <= 1);
export const TEXT = rule('a string', (value) => typeof value === 'string');
export const BOOLEAN = rule('true or false', (value) => typeof value === 'boolean');
export const INTEGER = numeric('a whole number', Number.isSafeInteger);
export const COUNT = numeric(
  'a whole number of at least 0',
  (n) => Number.isSafeInteger(n) && n >= 0,
);
export const POSITIVE_COUNT = numeric(
  'a whole number of at least 1',
  (n) => Number.isSafeInteger(n) && n >= 1,
);
export const FINITE = numeric('a finite number', Number.isFinite);
export const POSITIVE = numeric('a finite number above 0', (n) => n > 0 && n < Infinity);
export const NOT_NEGATIVE = numeric('a finite number of at least 0', (n) => n >= 0 && n < Infinity);
export const LIST = rule(
  'an array or another iterable',
  (value) => typeof value === 'object' && value !== null && Symbol.iterator in value,
);

/** What each iterator gave when it was first read. */
const readIterators = new WeakMap<object, readonly unknown[]>();

/** The options with an array for each iterator, such as `map.keys()`, which can itself be read only once. */
export function withArrays<Options extends object>(options: Options): Options {
  let result = options;
  for (const name in options) {
    const value = options[name] as IterableIterator<unknown> | undefined;
    if (typeof value !== 'object' || typeof value?.next !== 'function') continue;
    if (!readIterators.has(value)) readIterators.set(value, Array.from(value));
    result = { ...result, [name]: readIterators.get(value) };
  }
  return result;
}

export function checkValue(name: string, value: unknown, { expected, accepts }: Rule): void {
  if (!accepts(value)) {
    throw new ArborcastError('INVALID_OPTION', `${name} must be ${expected}, not ${show(value)}.`);
  }
}

/** Refuses unknown, missing and ill-formed options. An undefined option counts as left out. */
export function checkOptions<Options extends object>(
  owner: string,
  options: Options,
  rules: Rules<Options>,
): void {
  if (typeof options !== 'object' || options === null) {
    throw new ArborcastError(
      'INVALID_OPTION',
      `${owner} takes an object of options, not ${show(options)}.`,
    );
  }
  for (const name in options) {
    if (!Object.hasOwn(rules, name)) {
      throw new ArborcastError(
        'INVALID_OPTION',
        `${owner} has no option ${show(name)}. Its options are ${Object.keys(rules).join(', ')}.`,
      );
    }
  }
  for (const name in rules) {
    const value = options[name];
    if (value !== undefined || rules[name].required) checkValue(name, value, rules[name]);
  }
}

export const PORT = wholeBetween(0, 65_535);
