import { Random } from '../src/random.js';

/** Joins and leaves that keep a group within ten members of `size`, at which it starts. */
export function drift(nodes: readonly string[], events: number, seed: number, size = 45) {
  const random = new Random(seed);
  const outside = random.shuffle([...nodes]);
  const inside = outside.splice(0, size);
  const start = [...inside];
  const steps = Array.from({ length: events }, () => {
    const joins = inside.length <= size - 10 || (inside.length < size + 10 && random.float() < 0.5);
    const [from, to] = joins ? [outside, inside] : [inside, outside];
    const [id] = from.splice(random.below(from.length), 1);
    to.push(id);
    return { joins, id, members: [...inside] };
  });
  return { start, steps };
}
