import { Random } from '../src/random.js';

/** Joins and leaves that keep a group between 35 and 55 members, after a start of 45. */
export function drift(nodes: readonly string[], events: number, seed: number) {
  const random = new Random(seed);
  const outside = random.shuffle([...nodes]);
  const inside = outside.splice(0, 45);
  const start = [...inside];
  const steps = Array.from({ length: events }, () => {
    const joins = inside.length <= 35 || (inside.length < 55 && random.float() < 0.5);
    const [from, to] = joins ? [outside, inside] : [inside, outside];
    const [id] = from.splice(random.below(from.length), 1);
    to.push(id);
    return { joins, id, members: [...inside] };
  });
  return { start, steps };
}
