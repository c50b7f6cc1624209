import { show } from './errors.js';

/** Tells the listeners for `error`, or the console if there are none. */
export function report(
  emitter: { emit(name: 'error', error: unknown, id: string): boolean },
  error: unknown,
  id: string,
): void {
  if (!emitter.emit('error', error, id)) console.error(`arborcast: ${show(id)}:`, error);
}

/** Makes every call, even if one throws; the first error is then passed on. */
export function callAll(calls: Iterable<() => void>): void {
  const errors: unknown[] = [];
  for (const call of calls) {
    try {
      call();
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length > 0) throw errors[0];
}
