import { accessSync, constants, statSync, writeFileSync } from 'node:fs';
import { dirname, extname } from 'node:path';
import { ArborcastError, printable, show } from '../errors.js';

const EXTENSIONS = { html: ['.html', '.htm'], svg: ['.svg'] };

/** Checks the file that a flag names before any work is done, and returns the function that writes it. */
export function outputFile(
  kind: keyof typeof EXTENSIONS,
  path: string | undefined,
): ((text: string) => void) | undefined {
  if (path === undefined) return undefined;
  const attempt = <Result>(action: () => Result): Result => {
    try {
      return action();
    } catch (cause) {
      const reason = printable((cause as Error).message);
      throw new ArborcastError(
        'INVALID_OPTION',
        `--${kind} cannot write ${show(path)} (${reason}).`,
        { cause },
      );
    }
  };
  const existing = attempt(() => statSync(path, { throwIfNoEntry: false }));
  // `compare --html pings.csv` is an easy slip.
  if (
    existing?.isDirectory() ||
    (existing?.isFile() && !EXTENSIONS[kind].includes(extname(path).toLowerCase()))
  ) {
    throw new ArborcastError(
      'INVALID_OPTION',
      `--${kind} would overwrite ${show(path)}. It takes the file to write, such as --${kind} out.${kind}.`,
    );
  }
  attempt(() => accessSync(existing ? path : dirname(path), constants.W_OK));
  return (text) => {
    attempt(() => writeFileSync(path, text));
    console.error(`Wrote ${printable(path)}.`);
  };
}
