import { printable } from '../../errors.js';

const MOST_CHARACTERS = 24;

/** Ids cut to fit a picture, no two alike. Long ones first lose the parts that they all share, such as a domain. */
export function shortNames(ids: readonly string[]): Map<string, string> {
  const names = new Map(ids.map((id) => [id, printable(id)]));
  const long = ids.filter((id) => [...printable(id)].length > MOST_CHARACTERS);
  const parts = long.map((id) => printable(id).split(/(?<=[\s.:/_-])|(?=[\s.:/_-])/));
  const fewest = Math.min(Infinity, ...new Set(parts.map(({ length }) => length)));
  const isShared = (at: number): boolean =>
    parts.length > 1 && parts.every((list) => list.at(at) === parts[0].at(at));
  let [head, tail] = [0, 0];
  while (tail < fewest - 1 && isShared(-tail - 1)) tail++;
  while (head + tail < fewest - 1 && isShared(head)) head++;
  const cores = parts.map((list) => [
    ...`${head > 0 ? '…' : ''}${list.slice(head, list.length - tail).join('')}${tail > 0 ? '…' : ''}`,
  ]);
  const longest = cores.reduce((most, { length }) => Math.max(most, length), 0);

  for (let half = MOST_CHARACTERS / 2; ; half += 2) {
    for (const [i, core] of cores.entries())
      names.set(
        long[i],
        core.length > 2 * half
          ? `${core.slice(0, half - 1).join('')}…${core.slice(-half).join('')}`
          : core.join(''),
      );
    if (new Set(names.values()).size === names.size || 2 * half >= longest) return names;
  }
}
