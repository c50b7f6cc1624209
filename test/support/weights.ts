/** Ways to draw a weight, from many ties to none. */
export const WEIGHTS = {
  'all equal': () => 1,
  'small and whole': (random) => random.below(4),
  tenths: (random) => (1 + random.below(9)) / 10,
  any: (random) => 1 + 99 * random.float(),
  'far apart': (random) => 10 ** random.below(12),
};
